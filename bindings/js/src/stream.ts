import { forgotten } from "./runner.js";
import type { StreamRunner } from "./stream_runner.js";
import type { Input, Inputs, OutputArrays, Outputs, Port, Tensor } from "./types.js";

/** Runs a graph call after call, and keeps its states in between. `Graph.stream` makes one. */
export class GraphStream {
  /** The graph's inputs, but for the states. */
  readonly inputs: readonly Port[];
  /** The graph's outputs, but for those that feed the states. */
  readonly outputs: readonly Port[];

  readonly #runner: StreamRunner;

  /** @internal */
  constructor(runner: StreamRunner) {
    this.#runner = runner;
    this.inputs = runner.inputs;
    this.outputs = runner.outputs;
    forgotten.register(this, runner);
  }

  /**
   * As `Graph.run`. Given an array for every output, and the shapes of the call before, it makes
   * no garbage. An error keeps the states.
   */
  run(inputs: Inputs, outputs?: OutputArrays): Outputs {
    return this.#runner.run(inputs, outputs);
  }

  /** Returns every state to its initial value. */
  reset(): void {
    this.#runner.reset();
  }

  /** A copy of the state that feeds this input. */
  getState(name: string): Tensor {
    return this.#runner.getState(name);
  }

  /** Replaces the state that feeds this input. Its shape stays. */
  setState(name: string, value: Input): void {
    this.#runner.setState(name, value);
  }

  /** Frees its memory now, rather than when it is collected. */
  dispose(): void {
    this.#runner.dispose();
  }
}
