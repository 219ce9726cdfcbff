// A graph's inputs and outputs, as the library gives them.

import * as c from "./c_api.js";
import { type ElementType, typeOf } from "./elements.js";
import { LanemathError } from "./error.js";
import { POINTER_BYTES, readIntegers, readString, readStructs } from "./library.js";
import type { Port } from "./types.js";

const MOST_PORTS_SHOWN = 32;

export interface GraphPort {
  readonly declared: Port;
  readonly code: number; // of its type
  readonly nameAddress: number;
}

export interface PlanPort {
  readonly name: string;
  readonly type: ElementType;
  readonly dims: readonly number[];
  readonly length: number;
  readonly steers: boolean;
}

export function readGraphPorts(address: number, count: number): GraphPort[] {
  return readStructs(c.Port, address, count).map((port) => {
    const names = readIntegers(port.axis_names, port.rank, POINTER_BYTES);
    const sizes = readIntegers(port.shape, port.rank, 8).map((size, axis) =>
      size >= 0 ? size : readString(names[axis]) || null,
    );
    const declared = Object.freeze({
      name: readString(port.name),
      dtype: typeOf(port.dtype)?.name ?? null,
      shape: port.rank >= 0 ? Object.freeze(sizes) : null,
    });
    return { declared, code: port.dtype, nameAddress: port.name };
  });
}

export function readPlanPorts(address: number, count: number): PlanPort[] {
  return readStructs(c.Port, address, count).map((port) => {
    const type = knownType(port.dtype);
    return {
      name: readString(port.name),
      type,
      dims: Object.freeze(readIntegers(port.shape, port.rank, 8)),
      length: port.bytes / type.Stored.BYTES_PER_ELEMENT,
      steers: port.steers !== 0,
    };
  });
}

export function knownType(code: number): ElementType {
  const type = typeOf(code);
  if (!type) throw new LanemathError(`the type ${code} is unknown`, "internal_error");
  return type;
}

export function declared(ports: readonly GraphPort[]): readonly Port[] {
  return Object.freeze(ports.map((port) => port.declared));
}

export function portText({ name, dtype, shape }: Port): string {
  return `${name}: ${dtype ?? "?"}[${shape?.map((size) => size ?? "?").join(", ") ?? "..."}]`;
}

export function listed(ports: readonly Port[]): string {
  const shown = ports.slice(0, MOST_PORTS_SHOWN).map(portText).join(", ") || "nothing";
  const others = ports.length - MOST_PORTS_SHOWN;
  return others > 0 ? `${shown} and ${others} more` : shown;
}

/** The place of the port that has this name. `role` is such as "an input". */
export function indexOf(name: string, ports: readonly Port[], role: string): number {
  const index = ports.findIndex((port) => port.name === name);
  if (index < 0)
    throw new LanemathError(`'${name}' is not ${role}; expected one of ${listed(ports)}`);
  return index;
}
