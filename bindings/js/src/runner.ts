// What a Graph and a stream have in common: from named inputs to a plan, a run and the outputs.

import { Argument } from "./argument.js";
import { LanemathError, requireObject } from "./error.js";
import { Frame, type StatePorts } from "./frame.js";
import { check, library } from "./library.js";
import type { Model } from "./model.js";
import type { Plan } from "./plan.js";
import { knownType, listed } from "./ports.js";
import type { Inputs, OutputArrays, Outputs, Port } from "./types.js";

/** Frees the memory of a graph or stream that is dropped without dispose(), in the engine's time. */
export const forgotten = new FinalizationRegistry((runner: Runner) => {
  runner.dispose();
});

export class Runner {
  /** One for each of the graph's inputs. */
  protected readonly arguments: readonly Argument[];
  /** Those that a call gives, which a stream's states are not. */
  private readonly given: ReadonlyMap<string, Argument>;
  private frame: Frame | undefined;
  private isDisposed = false;

  constructor(
    readonly model: Model,
    private readonly hidden?: StatePorts,
  ) {
    this.arguments = model.inputs.map((port) => new Argument(port.declared, knownType(port.code)));
    const given = this.arguments.filter((_, index) => !hidden?.inputs.has(index));
    this.given = new Map(given.map((argument) => [argument.port.name, argument]));
  }

  get inputs(): Port[] {
    return [...this.given.values()].map(({ port }) => port);
  }

  run(inputs: Inputs, arrays?: OutputArrays): Outputs {
    const plan = this.planFor(inputs);
    if (this.frame?.plan !== plan) {
      this.dropFrame();
      this.use(plan);
      this.frame = new Frame(plan, this.hidden);
    }
    const { frame } = this;
    frame.copyIn(this.arguments);
    const result = frame.resultFor(arrays);
    check(this.execute(frame));
    frame.copyOut(result);
    return result;
  }

  /** Gives the step times their own frame, so that the usual one reads no clock. */
  runTimed(plan: Plan, runs: number, stepSeconds: number): void {
    const frame = new Frame(plan, this.hidden, stepSeconds);
    try {
      frame.copyIn(this.arguments);
      for (let run = 0; run < runs; run++) check(this.execute(frame));
    } finally {
      frame.free();
    }
  }

  planFor(inputs: Inputs): Plan {
    this.requireAlive();
    try {
      this.take(inputs);
    } catch (error) {
      if (!(error instanceof LanemathError)) throw error;
      throw new LanemathError(`${error.message}. The ${this.noun} takes ${listed(this.inputs)}`);
    }
    return this.model.planFor(this.arguments);
  }

  requireAlive(): void {
    if (this.isDisposed) throw new LanemathError(`the ${this.noun} has been disposed of`);
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.dropFrame();
    this.model.release();
  }

  protected use(_plan: Plan): void {
    // A graph keeps nothing from one plan to the next.
  }

  protected execute(frame: Frame): number {
    library.flush_plan_inputs(frame.plan.handle, frame.io);
    return library.lanemath_plan_run(frame.plan.handle, frame.io);
  }

  private get noun(): string {
    return this.hidden ? "stream" : "model";
  }

  private take(inputs: Inputs): void {
    requireObject(inputs, "the inputs", "an object of tensors, by name");
    let count = 0;
    for (const name in inputs) {
      const argument = this.given.get(name);
      if (!argument) throw new LanemathError(`unknown input '${name}'`);
      argument.take(inputs[name]);
      count++;
    }
    if (count < this.given.size) throw this.missingFrom(inputs);
  }

  private missingFrom(inputs: Inputs): LanemathError {
    const names = [...this.given.keys()].filter((name) => !Object.hasOwn(inputs, name));
    return new LanemathError(`missing input${names.length > 1 ? "s" : ""} '${names.join("', '")}'`);
  }

  private dropFrame(): void {
    this.frame?.free();
    this.frame = undefined;
  }
}
