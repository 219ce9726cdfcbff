import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { Graph, LanemathError } from "lanemath";

import {
  BFLOAT16,
  BOOL,
  DOUBLE,
  echo,
  FLOAT,
  FLOAT16,
  floats,
  INT32,
  INT64,
  model,
  node,
  noise,
  ramp,
  UINT8,
} from "./support/onnx.js";
import { ROOT, SAMPLE } from "./support/recordings.js";

const refusal = (message) => ({ name: "LanemathError", message });

async function identity(type, shape = [null]) {
  const nodes = [node("Identity", ["x"], ["y"])];
  const graph = await Graph.load(
    model({ inputs: { x: [type, shape] }, outputs: { y: [type, shape] }, nodes }),
  );
  return (x) => graph.run({ x }).y;
}

test("a graph shows what its file declares, in any language", async () => {
  const name = "größe 音 🎧";
  const file = model({
    inputs: { [name]: [FLOAT, ["batch", null, 2]] },
    outputs: { ["__proto__"]: [FLOAT, null] },
    nodes: [node("Neg", [name], ["inner é"]), node("Abs", ["inner é"], ["__proto__"])],
    metadata: { [name]: '"\n' },
  });
  const graph = await Graph.load(file);
  assert.deepEqual(graph.inputs, [{ name, dtype: "float32", shape: ["batch", null, 2] }]);
  assert.deepEqual(graph.outputs, [{ name: "__proto__", dtype: "float32", shape: null }]);
  assert.deepEqual(graph.metadata, { [name]: '"\n' });
  assert.deepEqual(
    graph.describe().nodes.map(({ type }) => type),
    ["Neg", "Abs"],
  );
  const inputs = { [name]: [[[1, -2]]] };
  assert.deepEqual(Object.entries(graph.run(inputs)), [["__proto__", floats([1, 2], [1, 1, 2])]]);
  const inner = await Graph.load(file, { outputs: ["inner é"] });
  assert.deepEqual(inner.run(inputs), { "inner é": floats([-1, 2], [1, 1, 2]) });
});

test("a file is an ArrayBuffer or a view of part of one", async () => {
  const bytes = Uint8Array.from([9, ...echo([1]), 9]);
  for (const file of [bytes.slice(1, -1).buffer, new DataView(bytes.buffer, 1, bytes.length - 2)]) {
    assert.deepEqual((await Graph.load(file)).run({ x: 1, state: 2 }).y, floats([3]));
  }
  await assert.rejects(Graph.load("model.onnx"), refusal(/is a string; expected a file's bytes/));
});

test("wrong options are refused", async () => {
  const load = (options) => Graph.load(echo([1]), options);
  await assert.rejects(load({ precission: "f32" }), refusal(/'precission' is not an option/));
  await assert.rejects(load({ precision: "f16" }), refusal(/precision is 'f16'/));
  await assert.rejects(load("int8"), refusal(/options are a string/));
  for (const outputs of ["y", [], ["y\0"]])
    await assert.rejects(load({ outputs }), refusal(/outputs is not/));
  await assert.rejects(load({ outputs: ["z"] }), refusal(/'z'/));
});

test("all that is missing is listed, by load and by inspect", async () => {
  const nodes = [node("Multinomial", ["x"], ["a"]), node("Invented", ["a"], ["y"])];
  const file = model({ inputs: { x: [FLOAT, [1, 2]] }, outputs: { y: [FLOAT, null] }, nodes });
  await assert.rejects(Graph.load(file), {
    code: "unsupported",
    message: /(?=.*Multinomial).*Invented/s,
  });
  const { missing, inputs, producer } = await Graph.inspect(file);
  assert.equal(missing.length, 2);
  assert.deepEqual([inputs[0].shape, producer], [[1, 2], "tests"]);
});

test("damaged files throw our errors, and the module goes on working", async () => {
  const good = await Graph.load(echo([1]));
  const checkpoint = readFileSync(`${ROOT}/examples/models/fashion_lstm.pt`);
  for (const file of [
    new Uint8Array(),
    Buffer.from("<!doctype html>"),
    checkpoint,
    readFileSync(SAMPLE).subarray(0, 999),
  ]) {
    await assert.rejects(Graph.load(file), LanemathError);
  }
  const file = ramp();
  let refused = 0;
  for (let bit = 0; bit < 8 * file.length; bit++) {
    const damaged = Uint8Array.from(file);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    try {
      const graph = await Graph.load(damaged);
      graph.run({ x: [[1]], count: 3 });
      graph.dispose();
    } catch (error) {
      assert.ok(
        error instanceof LanemathError && error.code !== "internal_error",
        `bit ${bit}: ${error}`,
      );
      refused++;
    }
  }
  assert.ok(refused > file.length);
  assert.deepEqual(good.run({ x: 1, state: 2 }).y, floats([3]));
});

test("an input takes every form that users have", async () => {
  const run = await identity(FLOAT, [1, 2]);
  const foreign = runInNewContext("new Float32Array([1, 2])");
  const part = Float32Array.of(0, 1, 2, 3).subarray(1, 3);
  for (const x of [
    [1, 2],
    [[1, 2]],
    [part],
    part,
    foreign,
    Float64Array.of(1, 2),
    Int32Array.of(1, 2),
    [1n, 2n],
    floats([1, 2], [1, 2]),
  ]) {
    assert.deepEqual(run(x), floats([1, 2], [1, 2]));
  }
  assert.deepEqual((await identity(FLOAT, []))(0.1), floats([0.1], []));
  assert.deepEqual((await identity(DOUBLE))([0.1]).data, Float64Array.of(0.1));
  assert.deepEqual((await identity(BOOL))([true, false, 1]).data, Uint8Array.of(1, 0, 1));
  assert.deepEqual((await identity(UINT8))(BigInt64Array.of(255n)).data, Uint8Array.of(255));
  const wide = [-1, 2 ** 31, -(2 ** 40) - 1, Number.MAX_SAFE_INTEGER, 2n ** 63n - 1n];
  assert.deepEqual((await identity(INT64))(wide).data, BigInt64Array.from(wide, BigInt));
});

test("16-bit floats round to the nearest, and come out as float32", async () => {
  const [half, brain] = [await identity(FLOAT16), await identity(BFLOAT16)];
  const kept = [-0, 1, -65504, 2 ** -14, 3 * 2 ** -24, Infinity, NaN];
  assert.deepEqual(half(kept), floats(kept));
  assert.deepEqual(
    half([2049, 2051, 65520, 2 ** -25, 1 - 2 ** -53]),
    floats([2048, 2052, Infinity, 0, 1]),
  );
  assert.deepEqual(brain([257, 259, -(2 ** 100), 1e39]), floats([256, 260, -(2 ** 100), Infinity]));
});

test("values that would change are refused", async () => {
  const [float, int, bool] = [
    await identity(FLOAT, null),
    await identity(INT32),
    await identity(BOOL),
  ];
  const tensor = (data) => ({ data, dims: [data.length] });
  assert.throws(
    () => float(tensor(Int16Array.of(1))),
    refusal(/an Int16Array, like unscaled samples/),
  );
  assert.throws(() => float([Uint8ClampedArray.of(1)]), refusal(/like unscaled samples or pixels/));
  assert.throws(
    () => float(tensor(Int32Array.of(2 ** 24 + 1))),
    refusal(/holds 16777217, which float32/),
  );
  assert.throws(() => float(tensor([1, "2"])), refusal(/holds a string/));
  assert.throws(() => float(tensor(Array(2))), refusal(/holds undefined/));
  assert.throws(() => int(Float32Array.of(1)), refusal(/does not convert to int32/));
  for (const x of [1.5, 2 ** 31, NaN, -(2n ** 40n)])
    assert.throws(() => int([x]), refusal(/int32 cannot/));
  assert.throws(() => bool(Uint8Array.of(2)), refusal(/holds 2, which bool cannot/));
});

test("a wrong name or shape shows what the model takes", async () => {
  const graph = await Graph.load(echo(["n", 2]));
  const state = [[0, 0]];
  const cases = [
    [{ state }, "missing input 'x'"],
    [{ x: state, state, z: 1 }, "unknown input 'z'"],
    [{ x: [[1, 2, 3]], state }, "'x' has shape [1, 3]"],
    [{ x: floats([1, 2]), state }, "'x' has shape [2]"],
    [{ x: floats([1, 2], [2, 2]), state }, "'x' has a length of 2, but [2, 2] takes 4"],
    [{ x: floats([1, 2], [-1, 2]), state }, "expected whole numbers"],
    [{ x: [1, 2], state }, "the file does not fix its shape"],
    [{ x: [[1, 2], [3]], state }, "rows of different lengths"],
    [{ x: null, state }, "'x' is null"],
    [new Map(), "the inputs are a Map"],
  ];
  for (const [inputs, cause] of cases) {
    const takes = "The model takes x: float32[n, 2], state: float32[n, 2]";
    assert.throws(
      () => graph.run(inputs),
      ({ message }) => message.includes(cause) && message.endsWith(takes),
    );
  }
});

test("other shapes and steering values get other plans, more than are kept", async () => {
  const graph = await Graph.load(ramp());
  for (const count of [3, 4, 3, ...Array(80).keys(), 3, 79]) {
    const want = [...Array(count).keys()];
    assert.deepEqual(graph.run({ x: [[0]], count }).y, floats(want, [1, count]));
    assert.deepEqual(graph.run({ x: [[0], [0]], count }).y, floats([...want, ...want], [2, count]));
  }
});

test("outputs go to the caller's arrays, which must fit", async () => {
  const graph = await Graph.load(echo([2]));
  const inputs = { x: [1, 2], state: [1, 2] };
  const [y, next, other] = [new Float32Array(2), new Float32Array(2), new Float32Array(2)];
  const first = graph.run(inputs, { y, next: { data: next, dims: [2] } });
  assert.ok(first.y.data === y && first.next.data === next);
  assert.deepEqual(first, { y: floats([2, 4]), next: floats([1, 2]) });
  assert.equal(graph.run(inputs, { y, next: other }).next.data, other);
  assert.equal(first.next.data, next);
  assert.notEqual(graph.run(inputs, { y }).next.data, graph.run(inputs, { y }).next.data);
  assert.throws(
    () => graph.run(inputs, { y: new Float32Array(3) }),
    refusal(/of 3; expected Float32Array\(2\)/),
  );
  assert.throws(() => graph.run(inputs, { y: new Float64Array(2) }), refusal(/is a Float64Array/));
  assert.throws(
    () => graph.run(inputs, { y: { data: y, dims: [1, 2] } }),
    refusal(/dims \[1, 2\]/),
  );
  assert.throws(() => graph.run(inputs, { z: y }), refusal(/'z' is not an output/));
});

test("a graph goes on after the memory has grown, or run out", async () => {
  const [small, large] = [await Graph.load(echo([1])), await Graph.load(ramp())];
  const before = small.run({ x: 1, state: 2 });
  assert.equal(large.run({ x: noise([4096, 1]), count: 4096 }).y.data.length, 2 ** 24);
  for (const rows of [2 ** 15, 2 ** 16, 2 ** 17]) {
    assert.throws(() => large.run({ x: noise([rows, 1]), count: 2 ** 14 }), LanemathError);
  }
  assert.deepEqual(small.run({ x: 1, state: 2 }), before);
});

test("dispose gives the memory back", async () => {
  const weights = { w: { data: new Float32Array(2 ** 22), dims: [2 ** 22] } };
  const file = model({
    inputs: { x: [FLOAT, [1]] },
    outputs: { y: [FLOAT, null] },
    weights,
    nodes: [node("Add", ["x", "w"], ["y"])],
  });
  const y = new Float32Array(2 ** 22);
  // Together, the weights alone would be more than the module's 2 GiB.
  for (let i = 0; i < 130; i++) {
    const graph = await Graph.load(file);
    const stream = graph.stream({});
    stream.run({ x: i }, { y });
    graph.dispose();
    graph.dispose();
    stream.dispose();
    assert.equal(y.at(-1), i);
    assert.throws(() => graph.run({ x: 1 }), refusal(/disposed/));
  }
});

test("a profile has the steps' times, and the inputs that steer", async () => {
  const graph = await Graph.load(ramp());
  const { steps, steering } = graph.profile({ x: noise([64, 1]), count: 1000 }, 10);
  assert.deepEqual(steering, ["count"]);
  assert.ok(steps.find(({ nodes }) => nodes.includes("Add")).seconds > 0);
  assert.throws(() => graph.profile({}, 0), refusal(/runs is 0/));
});
