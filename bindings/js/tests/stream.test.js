import assert from "node:assert/strict";
import { test } from "node:test";
import { GCProfiler, getHeapSpaceStatistics } from "node:v8";

import { Graph } from "lanemath";

import { echo, FLOAT, floats, INT64, model, node, noise, ramp } from "./support/onnx.js";

const refusal = (message) => ({ name: "LanemathError", message });

test("a stream carries its state, which can be read, set and reset at any time", async () => {
  const first = Float32Array.of(4, 8);
  const stream = (await Graph.load(echo([2]))).stream(
    { state: "next" },
    { initial: { state: first } },
  );
  first.fill(NaN);
  assert.deepEqual(
    [stream.inputs[0].name, stream.outputs[0].name, stream.outputs.length],
    ["x", "y", 1],
  );
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(stream.getState("state"), floats([4, 8]));
    stream.setState("state", [1, 2]);
    assert.deepEqual(stream.getState("state"), floats([1, 2]));
    assert.deepEqual(stream.run({ x: [1, 2] }), { y: floats([2, 4]) });
    assert.deepEqual(stream.run({ x: [0, 0] }), { y: floats([1, 2]) });
    assert.deepEqual(stream.getState("state"), floats([0.5, 1]));
    stream.reset();
  }
});

test("a state starts as zeros, if the file fixes its shape", async () => {
  assert.deepEqual(
    (await Graph.load(echo([1]))).stream({ state: "next" }).run({ x: 1 }).y,
    floats([1]),
  );
  const graph = await Graph.load(echo(["n"]));
  assert.throws(
    () => graph.stream({ state: "next" }),
    refusal(/state: float32\[n\]; give its first value/),
  );
  assert.deepEqual(
    graph.stream({ state: "next" }, { initial: { state: [1, 2] } }).run({ x: [1, 1] }).y,
    floats([2, 3]),
  );
});

test("wrong names are refused", async () => {
  const graph = await Graph.load(echo([1]));
  assert.throws(() => graph.stream({ next: "state" }), refusal(/'next' is not an input/));
  assert.throws(() => graph.stream({ state: "z" }), refusal(/'z' is not an output/));
  assert.throws(
    () => graph.stream({ state: "next" }, { state: 1 }),
    refusal(/expected { initial }/),
  );
  assert.throws(
    () => graph.stream({ state: "next" }, { initial: { x: 1 } }),
    refusal(/'x' is not a state/),
  );
  const stream = graph.stream({ state: "next" });
  assert.throws(
    () => stream.run({ x: 1, state: 1 }),
    refusal(/'state'. The stream takes x: float32\[1\]$/),
  );
  assert.throws(() => stream.getState("next"), refusal(/'next' is not a state/));
});

test("a stream follows its inputs' shapes, outlives its graph, and keeps its state through errors", async () => {
  const file = model({
    inputs: { ids: [INT64, ["n"]], total: [FLOAT, [1]] },
    outputs: { y: [FLOAT, ["n"]], next: [FLOAT, [1]] },
    weights: { table: floats([1, 10]) },
    nodes: [
      node("Gather", ["table", "ids"], ["y"]),
      node("ReduceSum", ["y"], ["sum"]),
      node("Add", ["sum", "total"], ["next"]),
    ],
  });
  const graph = await Graph.load(file);
  const stream = graph.stream({ total: "next" });
  graph.dispose();
  stream.run({ ids: [0] });
  assert.throws(() => stream.run({ ids: [0, 2] }), refusal(/Gather/));
  assert.throws(
    () => stream.run({ ids: [0] }, { y: new Float32Array(2) }),
    refusal(/array for 'y'/),
  );
  assert.throws(
    () => stream.setState("total", [1, 2]),
    refusal(/The state is total: float32\[1\]/),
  );
  stream.run({ ids: [1, 1, 0] });
  assert.deepEqual(stream.getState("total"), floats([22]));
  stream.dispose();
  assert.throws(() => stream.run({ ids: [0] }), refusal(/stream has been disposed/));
});

const CALLS = 10000; // so that less than a byte each is left for the measuring itself
const MOST_TRIES = 100; // the engine optimizes in the background, which takes long on a busy machine

// Whether some batch of calls takes nothing in the young generation.
function becomesFreeOfGarbage(call, tries = MOST_TRIES) {
  const used = () =>
    getHeapSpaceStatistics().find((s) => s.space_name === "new_space").space_used_size;
  while (tries-- > 0) {
    const profiler = new GCProfiler();
    profiler.start();
    const before = used();
    for (let i = 0; i < CALLS; i++) call(i);
    const after = used();
    if (profiler.stop().statistics.length === 0 && after - before < CALLS) return true;
  }
  return false;
}

test("a call that is given its output arrays makes no garbage", async () => {
  const stream = (await Graph.load(echo([64]))).stream({ state: "next" });
  const inputs = { x: noise([64]) };
  const turns = [{ y: new Float32Array(64) }, { y: noise([64]) }];
  assert.ok(becomesFreeOfGarbage((i) => stream.run(inputs, turns[i & 1])));
  assert.ok(!becomesFreeOfGarbage(() => stream.run(inputs), 2));

  const steered = (await Graph.load(ramp())).stream({});
  for (const count of [64, 64n, BigInt64Array.of(64n), 64]) {
    const steering = { x: floats([1], [1, 1]), count };
    const outputs = { y: new Float32Array(64) };
    assert.ok(
      becomesFreeOfGarbage(() => steered.run(steering, outputs)),
      typeof count,
    );
  }
});

// Denormals would be slow on many CPUs, and a decay of over a half never rounds the last one away.
test("in silence a state decays to zero", async () => {
  const graph = await Graph.load(echo([5], 0.9));
  const stream = graph.stream({ state: "next" });
  let state = floats([1, -1, 1, -1, 1]);
  stream.setState("state", state);
  const x = new Float32Array(5);
  for (let call = 0; call < 1000; call++) {
    const byHand = graph.run({ x, state });
    assert.deepEqual(stream.run({ x }).y, byHand.y);
    state = byHand.next;
  }
  assert.deepEqual(stream.getState("state").data.map(Math.abs), x);
});
