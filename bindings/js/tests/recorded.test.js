import assert from "node:assert/strict";
import { test } from "node:test";

import { Graph } from "lanemath";

import { assertNear } from "./support/near.js";
import { carried, recordedCases, RECORDINGS, without } from "./support/recordings.js";

// Node then runs what an engine without relaxed SIMD does, whichever it is. Chromium runs the other.
WebAssembly.validate = () => false;

const cases = recordedCases();
if (cases.length === 0)
  console.log(`Skipped: the recorded graphs, since there is no ${RECORDINGS}`);

function replay(graph, calls, state, tolerance) {
  const [states, sources] = [Object.keys(state), Object.values(state)];
  const initial = Object.fromEntries(states.map((name) => [name, calls[0].in[name]]));
  const stream = graph.stream(state, { initial });
  let fed = initial;
  for (const [number, call] of calls.entries()) {
    const got = graph.run({ ...call.in, ...fed });
    for (const [name, want] of Object.entries(call.out)) {
      assertNear(got[name], want, tolerance, `${name} in call ${number}`);
    }
    assert.deepEqual(stream.run(without(call.in, states)), without(got, sources));
    fed = carried(state, got);
  }
  stream.dispose();
}

async function runOnZeros(file, inputs) {
  const graph = await Graph.load(file);
  const zeros = ({ shape }) => ({
    data: Array(shape.reduce((a, b) => a * b, 1)).fill(0),
    dims: shape,
  });
  graph.run(
    Object.fromEntries(Object.entries(inputs).map(([name, about]) => [name, zeros(about)])),
  );
}

for (const { name, file, rounds, inputs, state, tolerance, refused } of cases) {
  test(name, async () => {
    if (refused) {
      await assert.rejects(runOnZeros(file(), inputs), {
        name: "LanemathError",
        message: new RegExp(refused),
      });
      return;
    }
    const graph = await Graph.load(file());
    for (const calls of rounds()) replay(graph, calls, state, tolerance);
    graph.dispose();
  });
}
