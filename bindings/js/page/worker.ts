// Loads and times a model, away from the page's thread.

import { Graph, type Port, type Tensor } from "lanemath";

import {
  type Computed,
  type Feed,
  type Jobs,
  type Measurement,
  messageOf,
  type Request,
} from "./jobs.js";

const WARM_UP_MS = 300; // for the engine to optimize the code that runs most
const BATCH_MS = 10; // a browser's clock may tick only once in a millisecond
const TIMING_MS = 1000;
const LEAST_BATCHES = 3;
const MOST_ELEMENTS = 2 ** 27; // of an input: a slip of the finger should not take all the memory

function tensorFor({ name, dims, values }: Feed, { dtype }: Port): Tensor {
  const length = dims.reduce((a, b) => a * b, 1);
  if (length > MOST_ELEMENTS) {
    throw new Error(`'${name}' would have ${length} elements; this page allows ${MOST_ELEMENTS}`);
  }
  if (values.length > 1 && values.length !== length) {
    throw new Error(`'${name}' has ${length} elements, but ${values.length} values were given`);
  }
  const valueAt = (i: number) => values.at(i % values.length) ?? Math.random() - 0.5;
  if (dtype?.includes("float")) {
    return { data: new Float32Array(length).map((_, i) => valueAt(i)), dims };
  }
  return { data: new BigInt64Array(length).map((_, i) => BigInt(valueAt(i))), dims };
}

/** Calls `run` at least once, and until the time is up. Gives the calls and the seconds of one. */
function repeatFor(milliseconds: number, run: () => void, callsAtOnce = 1): [number, number] {
  const start = performance.now();
  for (let calls = callsAtOnce; ; calls += callsAtOnce) {
    for (let call = 0; call < callsAtOnce; call++) run();
    const elapsed = performance.now() - start;
    if (elapsed >= milliseconds) return [calls, elapsed / 1000 / calls];
  }
}

function summarize([name, { data, dims }]: [string, Tensor]): Computed {
  let [least, most] = [Infinity, -Infinity];
  for (const value of data) {
    least = Math.min(least, Number(value));
    most = Math.max(most, Number(value));
  }
  return { name, dims, least, most };
}

async function measure({
  file,
  precision,
  feeds,
}: Jobs["measure"]["request"]): Promise<Measurement> {
  const graph = await Graph.load(await file.arrayBuffer(), { precision });
  const inputs = Object.fromEntries(
    feeds.map((feed, i) => [feed.name, tensorFor(feed, graph.inputs[i])]),
  );
  const outputs = graph.run(inputs);
  const run = () => graph.run(inputs, outputs);

  const [, guess] = repeatFor(WARM_UP_MS, run);
  const callsInAMillisecond = Math.ceil(1e-3 / guess);
  const batches = [];
  let calls = 0;
  const end = performance.now() + TIMING_MS;
  while (performance.now() < end || batches.length < LEAST_BATCHES) {
    const [count, seconds] = repeatFor(BATCH_MS, run, callsInAMillisecond);
    calls += count;
    batches.push(seconds);
  }
  return {
    batches: batches.sort((a, b) => a - b),
    calls,
    profile: graph.profile(inputs, Math.ceil(calls / 2)),
    outputs: Object.entries(outputs).map(summarize),
  };
}

async function answer(request: Request) {
  return request.job === "measure"
    ? measure(request)
    : Graph.inspect(await request.file.arrayBuffer());
}

onmessage = async ({ data }: MessageEvent<Request>) => {
  try {
    postMessage({ result: await answer(data) });
  } catch (error) {
    postMessage({ problem: messageOf(error) });
  }
};
