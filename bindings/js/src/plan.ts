// A lanemath_plan, and the inputs that it holds for.

import { type Argument, areEqual } from "./argument.js";
import * as c from "./c_api.js";
import { bytesOf } from "./elements.js";
import { library, pointerFrom, structFrom } from "./library.js";
import { type PlanPort, readPlanPorts } from "./ports.js";
import type { TypedArray } from "./types.js";

/** An input that steers a shape: the bytes that it must have, and room to convert it for comparing. */
interface Steering {
  readonly index: number;
  readonly expected: Uint8Array;
  readonly room: TypedArray;
  readonly roomBytes: Uint8Array;
}

export class Plan {
  readonly handle: number;
  readonly info: Record<keyof typeof c.PlanInfo.fields, number>;
  readonly inputs: readonly PlanPort[];
  readonly outputs: readonly PlanPort[];
  private readonly steering: readonly Steering[];

  constructor(graph: number, inputs: readonly Argument[]) {
    this.handle = pointerFrom((result, blocks) => {
      const tensors = inputs.map((input) => ({
        data: blocks.bytes(bytesOf(input.copy())),
        dtype: input.type.code,
        rank: input.dims.length,
        shape: blocks.integers(input.dims, 8),
      }));
      const table = blocks.structs(c.Tensor, tensors);
      return library.lanemath_plan_create(graph, table, BigInt(inputs.length), result);
    });
    this.info = structFrom(c.PlanInfo, (info) => library.lanemath_plan_get_info(this.handle, info));
    this.inputs = readPlanPorts(this.info.inputs, this.info.input_count);
    this.outputs = readPlanPorts(this.info.outputs, this.info.output_count);
    this.steering = inputs.flatMap((input, index) => {
      if (!this.inputs[index].steers) return [];
      const room = input.copy();
      return { index, expected: bytesOf(room).slice(), room, roomBytes: bytesOf(room) };
    });
  }

  holdsFor(inputs: readonly Argument[]): boolean {
    for (let i = 0; i < inputs.length; i++) {
      if (!areEqual(inputs[i].dims, this.inputs[i].dims)) return false;
    }
    for (let i = 0; i < this.steering.length; i++) {
      const { index, expected, room, roomBytes } = this.steering[i];
      inputs[index].copyTo(room);
      if (!areEqual(roomBytes, expected)) return false;
    }
    return true;
  }

  destroy(): void {
    library.lanemath_plan_destroy(this.handle);
  }
}
