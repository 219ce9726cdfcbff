// The arrays of one plan's runs, in the module's memory, and the copies in and out of them.

import { areEqual, type Argument } from "./argument.js";
import * as c from "./c_api.js";
import { arrayName, show } from "./elements.js";
import { kindOf, LanemathError, requireObject } from "./error.js";
import { Blocks, memory, POINTER_BYTES } from "./library.js";
import type { Plan } from "./plan.js";
import type { PlanPort } from "./ports.js";
import type { OutputArrays, Outputs, Tensor, TypedArray } from "./types.js";

/** One port's array. Its view has to be made anew after the memory has grown. */
class Slot {
  readonly address: number;
  private viewed: DataView | undefined;
  private view!: TypedArray;

  constructor(
    readonly port: PlanPort,
    readonly index: number,
    blocks: Blocks,
  ) {
    this.address = blocks.allocate(port.length * port.type.Stored.BYTES_PER_ELEMENT);
  }

  get array(): TypedArray {
    if (this.viewed !== memory) {
      this.viewed = memory;
      this.view = new this.port.type.Stored(memory.buffer, this.address, this.port.length);
    }
    return this.view;
  }
}

/** The places of the inputs and outputs that a stream keeps to itself. */
export interface StatePorts {
  readonly inputs: ReadonlySet<number>;
  readonly outputs: ReadonlySet<number>;
}

/** The caller's array for an output, if there is one. It must fit. */
function arrayFor({ name, type, dims, length }: PlanPort, arrays: OutputArrays) {
  if (!Object.hasOwn(arrays, name)) return undefined;
  const given = arrays[name] as TypedArray | Partial<Tensor> | null;
  const isBare = ArrayBuffer.isView(given);
  const data = isBare ? given : given?.data;
  if (arrayName(data) !== type.Shown.name || data?.length !== length) {
    const size = arrayName(data) === undefined ? "" : ` of ${data?.length}`;
    throw new LanemathError(
      `the array for '${name}' is ${kindOf(data ?? given)}${size}; ` +
        `expected ${type.Shown.name}(${length}), for the shape [${dims.join(", ")}]`,
    );
  }
  if (!isBare && given?.dims && !areEqual(given.dims, dims)) {
    throw new LanemathError(
      `the array for '${name}' has the dims [${given.dims.join(", ")}]; expected [${dims.join(", ")}]`,
    );
  }
  return data;
}

// Apart from its caller, every call of which would otherwise allocate for the closure.
function requireKnownNames(arrays: OutputArrays, result: Outputs): void {
  const unknown = Object.keys(arrays).find((name) => !Object.hasOwn(result, name));
  if (unknown !== undefined) {
    const names = Object.keys(result).join(", ");
    throw new LanemathError(`'${unknown}' is not an output; expected one of ${names}`);
  }
}

export class Frame {
  /** The address of its lanemath_graph_io. */
  readonly io: number;

  private readonly blocks = new Blocks();
  private readonly inputs: readonly Slot[];
  private readonly outputs: readonly Slot[];
  /** What was returned for the caller's arrays, by the first of them. */
  private readonly results = new WeakMap<object, Outputs>();

  constructor(
    readonly plan: Plan,
    states?: StatePorts,
    stepSeconds = 0,
  ) {
    const { blocks } = this;
    const slots = (ports: readonly PlanPort[], hidden?: ReadonlySet<number>) =>
      ports.flatMap((port, index) => (hidden?.has(index) ? [] : new Slot(port, index, blocks)));
    const table = (ports: readonly PlanPort[], used: readonly Slot[]) => {
      const addresses = ports.map(() => 0);
      for (const { index, address } of used) addresses[index] = address;
      return blocks.integers(addresses, POINTER_BYTES);
    };
    try {
      this.inputs = slots(plan.inputs, states?.inputs);
      this.outputs = slots(plan.outputs, states?.outputs);
      const workspaceBytes = states ? 0 : plan.info.workspace_bytes; // a stream has its own
      const io = {
        inputs: table(plan.inputs, this.inputs),
        input_count: plan.inputs.length,
        outputs: table(plan.outputs, this.outputs),
        output_count: plan.outputs.length,
        workspace: states ? 0 : blocks.allocate(workspaceBytes),
        workspace_bytes: workspaceBytes,
        step_seconds: stepSeconds,
        realtime: 1,
      };
      this.io = blocks.structs(c.GraphIo, [io]);
    } catch (error) {
      blocks.free();
      throw error;
    }
  }

  copyIn(inputs: readonly Argument[]): void {
    for (let i = 0; i < this.inputs.length; i++) {
      inputs[this.inputs[i].index].copyTo(this.inputs[i].array);
    }
  }

  /** What a run will return. It comes before the run, so that a refusal leaves the states alone. */
  resultFor(arrays: OutputArrays | undefined): Outputs {
    if (arrays === undefined) return this.newResult({});
    requireObject(arrays, "the outputs", "an object of arrays, by name");
    const first = this.outputs.length > 0 && arrayFor(this.outputs[0].port, arrays);
    const known = first && this.results.get(first);
    if (known && this.hasArrays(known, arrays)) return known;

    const result = this.newResult(arrays);
    requireKnownNames(arrays, result);
    if (first) this.results.set(first, Object.freeze(result));
    return result;
  }

  copyOut(result: Outputs): void {
    for (let i = 0; i < this.outputs.length; i++) {
      const { port, array } = this.outputs[i];
      show(array, result[port.name].data, port.type);
    }
  }

  free(): void {
    this.blocks.free();
  }

  private hasArrays(result: Outputs, arrays: OutputArrays): boolean {
    for (let i = 0; i < this.outputs.length; i++) {
      const { port } = this.outputs[i];
      if (result[port.name].data !== arrayFor(port, arrays)) return false;
    }
    return true;
  }

  private newResult(arrays: OutputArrays): Outputs {
    const entries = this.outputs.map(({ port }) => {
      const data = arrayFor(port, arrays) ?? new port.type.Shown(port.length);
      return [port.name, { data, dims: port.dims }] as const;
    });
    return Object.fromEntries(entries);
  }
}
