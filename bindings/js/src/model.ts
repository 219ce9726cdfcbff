// A lanemath_graph and its latest plans, which a Graph shares with its streams.

import type { Argument } from "./argument.js";
import * as c from "./c_api.js";
import { bytesOf } from "./elements.js";
import { kindOf, LanemathError, requireOptions } from "./error.js";
import {
  jsonFrom,
  library,
  POINTER_BYTES,
  pointerFrom,
  readString,
  structFrom,
} from "./library.js";
import { Plan } from "./plan.js";
import { declared, type GraphPort, readGraphPorts } from "./ports.js";
import type { Description, LoadOptions } from "./types.js";

const MOST_PLANS = 32; // a text model meets a new length in every call

const PRECISIONS = new Map<unknown, number>([
  ["f32", c.PRECISION_F32],
  ["bf16", c.PRECISION_BF16],
  ["int8", c.PRECISION_INT8],
]);

export type FileContents = ArrayBufferLike | ArrayBufferView;

export function bytesOfFile(file: FileContents): Uint8Array {
  if (ArrayBuffer.isView(file)) return bytesOf(file);
  if (kindOf(file).endsWith("ArrayBuffer")) return new Uint8Array(file);
  throw new LanemathError(
    `the model is ${kindOf(file)}; expected a file's bytes, ` +
      `as from await (await fetch(url)).arrayBuffer() or await readFile(path)`,
  );
}

function areNames(names: unknown): boolean {
  const isName = (name: unknown) => typeof name === "string" && !/\0|\p{Surrogate}/u.test(name);
  return Array.isArray(names) && names.length > 0 && names.every(isName);
}

function open(file: Uint8Array, options: LoadOptions, describeOnly: boolean): number {
  requireOptions(options, ["precision", "outputs", "optimize"]);
  const { precision = "f32", outputs, optimize = true } = options;
  if (!PRECISIONS.has(precision)) {
    throw new LanemathError(`precision is '${precision}'; expected 'f32', 'bf16' or 'int8'`);
  }
  if (outputs !== undefined && !areNames(outputs)) {
    throw new LanemathError("outputs is not an array of one or more names");
  }
  return pointerFrom((result, blocks) => {
    const names = outputs?.map((name) => blocks.string(name));
    const struct = blocks.structs(c.GraphOptions, [
      {
        outputs: names && blocks.integers(names, POINTER_BYTES),
        output_count: names?.length,
        precision: PRECISIONS.get(precision),
        unoptimized: Number(!optimize),
        describe_only: Number(describeOnly),
      },
    ]);
    return library.lanemath_graph_from_bytes(
      blocks.bytes(file),
      BigInt(file.length),
      struct,
      result,
    );
  });
}

export class Model {
  readonly inputs: readonly GraphPort[];
  readonly outputs: readonly GraphPort[];
  readonly metadata: Readonly<Record<string, string>>;
  readonly weightBytes: number;

  private readonly handle: number;
  private readonly plans: Plan[] = []; // the latest first
  private users = 1;

  constructor(file: Uint8Array, options: LoadOptions, { describeOnly = false } = {}) {
    this.handle = open(file, options, describeOnly);
    const info = structFrom(c.GraphInfo, (to) => library.lanemath_graph_get_info(this.handle, to));
    this.inputs = readGraphPorts(info.inputs, info.input_count);
    this.outputs = readGraphPorts(info.outputs, info.output_count);
    this.metadata = Object.freeze(JSON.parse(readString(info.metadata)) as Record<string, string>);
    this.weightBytes = info.weight_bytes;
  }

  describe(): Description {
    return {
      ...(jsonFrom((json) => library.lanemath_graph_describe(this.handle, json)) as Description),
      inputs: declared(this.inputs),
      outputs: declared(this.outputs),
      metadata: this.metadata,
    };
  }

  /** The plan lasts until the next call of this. */
  planFor(inputs: readonly Argument[]): Plan {
    const { plans } = this;
    let index = 0;
    while (index < plans.length && !plans[index].holdsFor(inputs)) index++;
    if (index === plans.length) plans.push(new Plan(this.handle, inputs));
    const plan = plans[index];
    for (; index > 0; index--) plans[index] = plans[index - 1];
    plans[0] = plan;
    if (plans.length > MOST_PLANS) plans.pop()?.destroy();
    return plan;
  }

  share(): this {
    this.users++;
    return this;
  }

  release(): void {
    if (--this.users > 0) return;
    for (const plan of this.plans.splice(0)) plan.destroy();
    library.lanemath_graph_destroy(this.handle);
  }
}
