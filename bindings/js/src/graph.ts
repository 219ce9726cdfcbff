import { LanemathError, requireOptions } from "./error.js";
import { jsonFrom, library, loadLibrary, memory, withBlocks } from "./library.js";
import { bytesOfFile, type FileContents, Model } from "./model.js";
import { declared } from "./ports.js";
import { forgotten, Runner } from "./runner.js";
import { GraphStream } from "./stream.js";
import { StreamRunner } from "./stream_runner.js";
import type {
  Description,
  Inputs,
  LoadOptions,
  OutputArrays,
  Outputs,
  Port,
  Precision,
  Profile,
  Step,
  StreamOptions,
} from "./types.js";

/** A whole ONNX model. Only loading is asynchronous. */
export class Graph {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** The file's metadata_props. */
  readonly metadata: Readonly<Record<string, string>>;
  /** The memory that the weights take. */
  readonly weightBytes: number;

  readonly #runner: Runner;

  private constructor(
    model: Model,
    readonly precision: Precision,
  ) {
    this.#runner = new Runner(model);
    this.inputs = declared(model.inputs);
    this.outputs = declared(model.outputs);
    this.metadata = model.metadata;
    this.weightBytes = model.weightBytes;
    forgotten.register(this, this.#runner);
  }

  /** Loads an ONNX file's contents. All that Lanemath cannot run is refused here, in one message. */
  static async load(file: FileContents, options: LoadOptions = {}): Promise<Graph> {
    await loadLibrary();
    return new Graph(new Model(bytesOfFile(file), options), options.precision ?? "f32");
  }

  /** Describes a file without loading its weights, even one that Lanemath cannot run. */
  static async inspect(file: FileContents): Promise<Description> {
    await loadLibrary();
    const model = new Model(bytesOfFile(file), {}, { describeOnly: true });
    try {
      return model.describe();
    } finally {
      model.release();
    }
  }

  /** Gives a tensor for each output. Its array is new, unless `outputs` has one for it. */
  run(inputs: Inputs, outputs?: OutputArrays): Outputs {
    return this.#runner.run(inputs, outputs);
  }

  /** `states` maps an input to the output that feeds it in the next call. */
  stream(states: Readonly<Record<string, string>>, options: StreamOptions = {}): GraphStream {
    this.#runner.requireAlive();
    requireOptions(options, ["initial"]);
    return new GraphStream(new StreamRunner(this.#runner.model, states, options.initial ?? {}));
  }

  /** Times each step of a run. A browser's clock is coarse, so give it a second's worth of runs. */
  profile(inputs: Inputs, runs = 100): Profile {
    if (!Number.isSafeInteger(runs) || runs < 1) {
      throw new LanemathError(`runs is ${runs}; expected a whole number from 1 up`);
    }
    const plan = this.#runner.planFor(inputs);
    const steps = jsonFrom((json) => library.lanemath_plan_describe(plan.handle, json)) as Step[];
    const totals = withBlocks((blocks) => {
      const address = blocks.bytes(new Uint8Array(steps.length * Float64Array.BYTES_PER_ELEMENT));
      this.#runner.runTimed(plan, runs, address);
      return new Float64Array(memory.buffer, address, steps.length).slice();
    });
    return {
      steps: steps.map(({ kind, nodes }, i) => ({ kind, nodes, seconds: totals[i] / runs })),
      steering: plan.inputs.filter((port) => port.steers).map((port) => port.name),
      multiplyAdds: plan.info.multiply_adds,
      weightBytes: plan.info.weight_bytes,
      workspaceBytes: plan.info.workspace_bytes,
    };
  }

  describe(): Description {
    this.#runner.requireAlive();
    return this.#runner.model.describe();
  }

  /** Frees its memory now, rather than when it is collected. Its streams go on working. */
  dispose(): void {
    this.#runner.dispose();
  }
}
