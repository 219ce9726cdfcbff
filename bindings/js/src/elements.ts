// The types of elements, and how values as users have them become a model's.

import * as c from "./c_api.js";
import { kindOf, LanemathError } from "./error.js";
import { fromHalf, toHalf } from "./half.js";
import type { DType, TypedArray } from "./types.js";

interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, address: number, length: number): TypedArray;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

export interface ElementType {
  readonly name: DType;
  readonly code: number;
  /** The array that the library reads and writes, and the one that users get. */
  readonly Stored: ArrayClass;
  readonly Shown: ArrayClass;
  readonly isFloat: boolean;
  readonly isBig: boolean; // its arrays hold BigInts
  /**
   * An integer's least value, and the first that is too great. They are there in both forms, since
   * comparing a BigInt with a number makes garbage.
   */
  readonly range: readonly [number, number, bigint, bigint];
  /** Of a 16-bit float, and otherwise 0. */
  readonly fractionBits: number;
}

function plain(name: DType, code: number, Stored: ArrayClass, least = 0, limit = 0): ElementType {
  const range = [least, limit, BigInt(least), BigInt(limit)] as const;
  const [isFloat, isBig] = [limit === 0, limit > 2 ** 32];
  return { name, code, Stored, Shown: Stored, isFloat, isBig, range, fractionBits: 0 };
}

function half(name: DType, code: number, fractionBits: number): ElementType {
  return { ...plain(name, code, Uint16Array), Shown: Float32Array, fractionBits };
}

const TYPES = [
  plain("bool", c.BOOL, Uint8Array, 0, 2),
  plain("int8", c.INT8, Int8Array, -(2 ** 7), 2 ** 7),
  plain("uint8", c.UINT8, Uint8Array, 0, 2 ** 8),
  plain("int16", c.INT16, Int16Array, -(2 ** 15), 2 ** 15),
  plain("uint16", c.UINT16, Uint16Array, 0, 2 ** 16),
  plain("int32", c.INT32, Int32Array, -(2 ** 31), 2 ** 31),
  plain("uint32", c.UINT32, Uint32Array, 0, 2 ** 32),
  plain("int64", c.INT64, BigInt64Array, -(2 ** 63), 2 ** 63),
  plain("uint64", c.UINT64, BigUint64Array, 0, 2 ** 64),
  plain("float32", c.FLOAT32, Float32Array),
  plain("float64", c.FLOAT64, Float64Array),
  half("float16", c.FLOAT16, 10),
  half("bfloat16", c.BFLOAT16, 7),
];

export function typeOf(code: number): ElementType | undefined {
  return TYPES.find((type) => type.code === code);
}

/** Such as "Float32Array", also for an array of another realm. Undefined for anything else. */
export function arrayName(value: unknown): string | undefined {
  const isTyped = ArrayBuffer.isView(value) && "length" in value;
  return isTyped ? (value as TypedArray)[Symbol.toStringTag] : undefined;
}

// Making a BigInt from a number would leave garbage, so a sample rate goes in by its halves.
const wide = new BigInt64Array(1);
const wideHalves = new Int32Array(wide.buffer);

function store(value: number | bigint, target: TypedArray, index: number, type: ElementType): void {
  if (!type.isBig) {
    target[index] = type.fractionBits ? toHalf(Number(value), type.fractionBits) : Number(value);
    return;
  }
  if (typeof value === "bigint") {
    wide[0] = value;
  } else {
    wideHalves[0] = value;
    wideHalves[1] = value === wideHalves[0] ? value >> 31 : Math.floor(value / 2 ** 32);
  }
  (target as BigInt64Array).set(wide, index);
}

function holds(type: ElementType, integer: number | bigint): boolean {
  if (type.isFloat) {
    const number = Number(integer);
    if (type.fractionBits) {
      return fromHalf(toHalf(number, type.fractionBits), type.fractionBits) == integer;
    }
    return (type.code === c.FLOAT32 ? Math.fround(number) : number) == integer;
  }
  const { range } = type;
  if (typeof integer === "bigint") return integer >= range[2] && integer < range[3];
  return Number.isSafeInteger(integer) && integer >= range[0] && integer < range[1];
}

/** Floats convert to any float, and integers to any type that holds every one of them. */
export function convert(
  name: string,
  values: ArrayLike<unknown>,
  target: TypedArray,
  type: ElementType,
): void {
  const source = arrayName(values);
  const { isFloat } = type;
  const hasFloats = source === undefined ? isFloat : source.startsWith("Float");
  if (hasFloats && !isFloat) {
    throw new LanemathError(
      `'${name}' is ${kindOf(values)}, which does not convert to ${type.name}`,
    );
  }
  if (
    isFloat &&
    source !== undefined &&
    !hasFloats &&
    (values as TypedArray).BYTES_PER_ELEMENT <= 2
  ) {
    throw new LanemathError(
      `'${name}' is ${kindOf(values)}, like unscaled samples or pixels; ` +
        `scale it as the model expects, into a Float32Array`,
    );
  }
  if (source === type.Stored.name && type.code !== c.BOOL) {
    (target as Float32Array).set(values as Float32Array);
    return;
  }
  for (let i = 0; i < values.length; i++) {
    const given = values[i];
    const value = typeof given === "boolean" ? Number(given) : given;
    if (typeof value !== "number" && typeof value !== "bigint") {
      throw new LanemathError(`'${name}' holds ${kindOf(value)}; expected numbers`);
    }
    if (!(hasFloats && typeof value === "number") && !holds(type, value)) {
      throw new LanemathError(`'${name}' holds ${value}, which ${type.name} cannot`);
    }
    store(value, target, i, type);
  }
}

/** Copies from a Stored array to a Shown one. */
export function show(stored: TypedArray, shown: TypedArray, type: ElementType): TypedArray {
  if (type.fractionBits) {
    for (let i = 0; i < stored.length; i++) {
      shown[i] = fromHalf(stored[i] as number, type.fractionBits);
    }
  } else {
    (shown as Float32Array).set(stored as Float32Array);
  }
  return shown;
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}
