// An input's value, in any of the forms that users give it.

import { MAX_RANK } from "./c_api.js";
import { arrayName, convert, type ElementType } from "./elements.js";
import { kindOf, LanemathError } from "./error.js";
import type { Port, TypedArray } from "./types.js";

const SCALAR: readonly number[] = [];

export function areEqual(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function fixedShape({ shape }: Port): readonly number[] | undefined {
  return shape?.every((size) => typeof size === "number") ? [...shape] : undefined;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || arrayName(value) !== undefined;
}

/** It is used again for every call, so that taking a value makes no garbage. */
export class Argument {
  values: ArrayLike<unknown> = [];
  dims = SCALAR;

  private readonly fixed: readonly number[] | undefined;
  private readonly lone: unknown[] = [undefined];
  private readonly line = [0];

  constructor(
    readonly port: Port,
    readonly type: ElementType,
  ) {
    this.fixed = fixedShape(port);
  }

  take(value: unknown): this {
    if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") {
      this.lone[0] = value;
      this.values = this.lone;
      this.dims = this.fixed ?? SCALAR;
    } else if (isList(value)) {
      if (Array.isArray(value) && isList(value[0])) this.takeNested(value);
      else this.takeFlat(value);
    } else {
      this.takeTensor(value);
    }
    this.checkShape();
    return this;
  }

  copyTo(target: TypedArray): TypedArray {
    convert(this.port.name, this.values, target, this.type);
    return target;
  }

  copy(): TypedArray {
    return this.copyTo(new this.type.Stored(this.values.length));
  }

  private takeFlat(values: ArrayLike<unknown>): void {
    if (!this.fixed && this.port.shape?.length !== 1) {
      this.refuse("is a bare array, but the file does not fix its shape; expected { data, dims }");
    }
    this.values = values;
    this.line[0] = values.length;
    this.dims = this.fixed ?? this.line;
  }

  private takeNested(value: ArrayLike<unknown>): void {
    const dims = [];
    let items: unknown[] = [value];
    while (isList(items[0])) {
      const { length } = items[0];
      if (dims.push(length) > MAX_RANK) this.refuse("has arrays nested too deeply");
      items = items.flatMap((row) => {
        if (!isList(row) || row.length !== length) this.refuse("has rows of different lengths");
        // A row of 16-bit samples is no more fit for a float than the whole would be.
        if (ArrayBuffer.isView(row))
          convert(this.port.name, row, new this.type.Stored(length), this.type);
        return Array.from(row);
      });
    }
    this.values = items;
    this.dims = dims;
  }

  private takeTensor(value: unknown): void {
    const tensor = value as { data?: unknown; dims?: unknown } | null | undefined;
    if (!isList(tensor?.data) || !Array.isArray(tensor.dims)) {
      this.refuse(`is ${kindOf(value)}; expected { data, dims }, an array or a number`);
    }
    this.values = tensor.data;
    this.dims = tensor.dims as number[];
  }

  private checkShape(): void {
    const { dims, values } = this;
    const { shape } = this.port;
    let fits = shape === null || shape.length === dims.length;
    let length = 1;
    for (let axis = 0; axis < dims.length; axis++) {
      const size = dims[axis];
      if (!Number.isSafeInteger(size) || size < 0) {
        this.refuse(`has the dims [${dims.join(", ")}]; expected whole numbers from 0 up`);
      }
      fits &&= typeof shape?.[axis] !== "number" || shape[axis] === size;
      length *= size;
    }
    if (!fits) this.refuse(`has shape [${dims.join(", ")}]`);
    if (length !== values.length) {
      this.refuse(`has a length of ${values.length}, but [${dims.join(", ")}] takes ${length}`);
    }
  }

  private refuse(cause: string): never {
    throw new LanemathError(`'${this.port.name}' ${cause}`);
  }
}
