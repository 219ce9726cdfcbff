// The form in which a visitor says what the file leaves open.

import type { Port } from "lanemath";

import { fill, find, make } from "./elements.js";
import type { Feed } from "./jobs.js";

const MOST_STEERING_ELEMENTS = 16; // as graph.h says
const SAMPLE_RATE = /^(sr|sampl(e|ing)_?rate)$/i;

function labelled(input: HTMLInputElement, name: string, remark = ""): HTMLElement {
  return make("label", make("span", make("code", name), remark), input);
}

function numbersIn({ value }: HTMLInputElement, name: string, mustBeWhole: boolean): number[] {
  return (value.match(/[^\s,;[\]]+/g) ?? []).map((word) => {
    const number = word === "true" || word === "false" ? Number(word === "true") : Number(word);
    if (mustBeWhole ? Number.isSafeInteger(number) : !Number.isNaN(number)) return number;
    throw new Error(`'${word}' in ${name} is not a ${mustBeWhole ? "whole " : ""}number`);
  });
}

export class Settings {
  private readonly sizeFields: HTMLElement[] = [];
  private readonly valueFields: HTMLElement[] = [];
  /** Sizes of one name share a field. */
  private readonly namedSizes = new Map<string, HTMLInputElement>();
  private readonly readers: (() => Feed)[];

  constructor(inputs: readonly Port[]) {
    this.readers = inputs.map((port) => {
      const [dims, values] = [this.askForDims(port), this.askForValues(port)];
      return () => ({ name: port.name, dims: dims(), values: values() });
    });
    for (const [id, fields] of [
      ["#sizes", this.sizeFields],
      ["#values", this.valueFields],
    ] as const) {
      fill(`${id} .fields`, fields);
      find(id).hidden = fields.length === 0;
    }
  }

  get hasFreeSizes(): boolean {
    return this.sizeFields.length > 0;
  }

  read(): Feed[] {
    return this.readers.map((read) => read());
  }

  private askForDims({ name, shape }: Port): () => number[] {
    if (shape === null) {
      const input = Object.assign(make("input"), { value: "1" });
      this.sizeFields.push(labelled(input, name, ", its whole shape"));
      return () => numbersIn(input, `the shape of '${name}'`, true);
    }
    const sizes = shape.map((size, axis) => {
      if (typeof size === "number") return size;
      return size === null ? this.askForSize(name, `, axis ${axis}`) : this.askForNamedSize(size);
    });
    return () => sizes.map((size) => (typeof size === "number" ? size : size.valueAsNumber));
  }

  private askForNamedSize(name: string): HTMLInputElement {
    const input = this.namedSizes.get(name) ?? this.askForSize(name);
    this.namedSizes.set(name, input);
    return input;
  }

  private askForSize(name: string, remark?: string): HTMLInputElement {
    const input = Object.assign(make("input"), {
      type: "number",
      min: "1",
      value: "1",
      required: true,
    });
    this.sizeFields.push(labelled(input, name, remark));
    return input;
  }

  /** Integers always need a value, since noise would be out of range as an index or a length. */
  private askForValues({ name, dtype, shape }: Port): () => number[] {
    const isFloat = dtype?.includes("float") ?? false;
    const length = shape?.reduce<number>((a, b) => a * (typeof b === "number" ? b : Infinity), 1);
    if (isFloat && (length ?? Infinity) > MOST_STEERING_ELEMENTS) return () => [];

    const first = SAMPLE_RATE.test(name) ? "16000" : isFloat ? "" : "1";
    const input = Object.assign(make("input"), { value: first, required: !isFloat });
    if (isFloat) input.placeholder = "noise";
    this.valueFields.push(labelled(input, name));
    return () => {
      const values = numbersIn(input, `the values of '${name}'`, !isFloat);
      if (values.length === 0 && !isFloat) throw new Error(`'${name}' needs a value`);
      return values;
    };
  }
}
