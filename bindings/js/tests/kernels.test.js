// The wasm level's arithmetic, against plain references in double precision.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";

import { Graph } from "lanemath";

import { assertNear } from "./support/near.js";
import { FLOAT, floats, INT8, model, node, noise } from "./support/onnx.js";
import { SAMPLE } from "./support/recordings.js";

const range = (count) => [...Array(count).keys()];
const sum = (values) => values.reduce((a, b) => a + b, 0);

function load(type, names, { attributes, weights, element = FLOAT, precision } = {}) {
  const inputs = Object.fromEntries(names.map((name) => [name, [element, null]]));
  const nodes = [node(type, [...names, ...Object.keys(weights ?? {})], ["y"], attributes)];
  return Graph.load(model({ inputs, outputs: { y: [element, null] }, nodes, weights }), {
    precision,
  });
}

const UNARY = {
  Relu: (x) => Math.max(x, 0),
  Sqrt: Math.sqrt,
  Exp: Math.exp,
  Log: Math.log,
  Tanh: Math.tanh,
  Floor: Math.floor,
  Sigmoid: (x) => 1 / (1 + Math.exp(-x)),
};

for (const [type, reference] of Object.entries(UNARY)) {
  test(`${type} at every length, with NaN and infinities`, async () => {
    const graph = await load(type, ["x"]);
    const values = [...noise([30]).data.map((x) => 4 * x), NaN, Infinity, -Infinity, 0];
    for (const length of range(values.length + 1)) {
      const x = values.slice(values.length - length);
      assertNear(graph.run({ x: floats(x) }).y, floats(x.map(reference)), 1e-6);
    }
  });
}

test("Min and Max keep a NaN from either side", async () => {
  const [a, b] = [floats([1, NaN, 3, -Infinity, NaN]), floats([2, 0, NaN, -1, NaN])];
  assert.deepEqual(
    (await load("Min", ["a", "b"])).run({ a, b }).y,
    floats([1, NaN, NaN, -Infinity, NaN]),
  );
  assert.deepEqual((await load("Max", ["a", "b"])).run({ a, b }).y, floats([2, NaN, NaN, -1, NaN]));
});

test("sums and Softmax at every length", async () => {
  const [total, softmax] = [await load("ReduceSum", ["x"]), await load("Softmax", ["x"])];
  for (let length = 1; length < 70; length++) {
    const x = floats(noise([length], length).data.map(Math.abs));
    const powers = [...x.data].map(Math.exp);
    assertNear(total.run({ x }).y, floats([sum(x.data)]), 1e-6);
    assertNear(softmax.run({ x }).y, floats(powers.map((e) => e / sum(powers))), 1e-6);
  }
});

test("Transpose of floats and of bytes", async () => {
  for (const [element, Array] of [
    [FLOAT, Float32Array],
    [INT8, Int8Array],
  ]) {
    const graph = await load("Transpose", ["x"], { element });
    for (const [rows, columns] of [
      [4, 4],
      [3, 7],
      [17, 18],
      [32, 5],
    ]) {
      const data = Array.from(range(rows * columns));
      const turned = data.map((_, i) => data[(i % rows) * columns + Math.floor(i / rows)]);
      assert.deepEqual(graph.run({ x: { data, dims: [rows, columns] } }).y, {
        data: turned,
        dims: [columns, rows],
      });
    }
  }
});

for (const [precision, tolerance] of Object.entries({ f32: 1e-5, bf16: 1e-2, int8: 3e-2 })) {
  test(`products of every tile's shape in ${precision}`, async () => {
    const depth = 131;
    for (const columns of [...range(33).slice(1), 130]) {
      const w = noise([depth, columns], columns);
      const graph = await load("MatMul", ["x"], { weights: { w }, precision });
      for (const rows of [1, 2, 3, 4, 5, 9, 25]) {
        const x = noise([rows, depth], 100 + rows);
        const dot = (r, c) =>
          sum(range(depth).map((k) => x.data[r * depth + k] * w.data[k * columns + c]));
        const want = range(rows).flatMap((r) => range(columns).map((c) => dot(r, c)));
        assertNear(graph.run({ x }).y, floats(want, [rows, columns]), tolerance);
      }
      graph.dispose();
    }
  });
}

test("the sample classifies Fashion-MNIST as PyTorch does", async () => {
  const read = (name) =>
    gunzipSync(readFileSync(`/usr/share/datasets/fashion-mnist/t10k-${name}-ubyte.gz`));
  const [pixels, labels] = [read("images-idx3").subarray(16), read("labels-idx1").subarray(8)];
  const graph = await Graph.load(readFileSync(SAMPLE));
  const images = {
    data: new Float32Array(pixels).map((x) => x / 255),
    dims: [labels.length, 28, 28],
  };
  const { data } = graph.run({ [graph.inputs[0].name]: images })[graph.outputs[0].name];
  const isRight = (label, i) =>
    data[10 * i + label] === Math.max(...data.subarray(10 * i, 10 * i + 10));
  assert.equal(labels.filter(isRight).length, 8920);
});
