// Whole models with ONNX Runtime's answers. They are not part of the project.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { unzipSync } from "fflate";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const SAMPLE = join(ROOT, "examples/models/fashion_lstm.onnx");
export const RECORDINGS = resolve(
  ROOT,
  process.env.LANEMATH_RECORDINGS ?? "../shared/conformance",
  "graphs",
);

const ARRAYS = {
  f4: Float32Array,
  f8: Float64Array,
  i1: Int8Array,
  u1: Uint8Array,
  b1: Uint8Array,
  i4: Int32Array,
  i8: BigInt64Array,
};

function readNpy(bytes) {
  const start = 10 + bytes[8] + 256 * bytes[9];
  const header = Buffer.from(bytes.subarray(10, start)).toString();
  const [, type, shape] = /'descr': '.(\w+)', 'fortran_order': False, 'shape': \((.*)\)/.exec(
    header,
  );
  return {
    data: new ARRAYS[type](bytes.slice(start).buffer),
    dims: (shape.match(/\d+/g) ?? []).map(Number),
  };
}

// rounds[round][call] is { in, out }. Only a round's first call has the states among its inputs.
function readRounds(path) {
  const rounds = [];
  for (const [key, bytes] of Object.entries(unzipSync(readFileSync(path)))) {
    const [, round, side, call, name] = /^(\d+)\|(\w+)\|(\d+)\|(.*)\.npy$/.exec(key);
    ((rounds[round] ??= [])[call] ??= { in: {}, out: {} })[side][name] = readNpy(bytes);
  }
  return rounds;
}

export function recordedCases() {
  return (existsSync(RECORDINGS) ? readdirSync(RECORDINGS).sort() : []).map((name) => ({
    state: {},
    tolerance: 1e-4,
    ...JSON.parse(readFileSync(join(RECORDINGS, name, "case.json"))),
    name,
    file: () => readFileSync(join(RECORDINGS, name, "model.onnx")),
    rounds: () => readRounds(join(RECORDINGS, name, "answers.npz")),
  }));
}

// The inputs that the outputs of a call feed.
export function carried(state, outputs) {
  return Object.fromEntries(
    Object.entries(state).map(([input, output]) => [input, outputs[output]]),
  );
}

export function without(tensors, names) {
  return Object.fromEntries(Object.entries(tensors).filter(([name]) => !names.includes(name)));
}
