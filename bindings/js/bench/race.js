// `./run bench wasm [FILTER]` races Lanemath and onnxruntime-web on one thread, in this process.
// They take turns, and each one's time is its best batch of calls.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";

import { Graph } from "lanemath";
import * as ort from "onnxruntime-web";

import { noise } from "../tests/support/onnx.js";
import { recordedCases, SAMPLE, without } from "../tests/support/recordings.js";

const WARM_UP_MS = 400; // for the engine to optimize both
const BATCH_MS = 2; // short, so that some are not interrupted even on a busy machine
const ROUNDS = 100;

ort.env.wasm.numThreads = 1;
ort.env.logLevel = "fatal";

const sample = {
  name: "the sample",
  isOwn: true,
  state: {},
  file: () => readFileSync(SAMPLE),
  rounds: () => [[{ in: { images: noise([1, 28, 28]) } }]],
};

function feedBack(pairs, outputs, inputs) {
  for (const [input, output] of pairs) inputs[input] = outputs[output];
}

// Each contender makes so many calls, and carries the states from one to the next.
async function contenders(file, first, state) {
  const pairs = Object.entries(state);
  const graph = await Graph.load(file);
  const inputs = { ...first };

  const initial = Object.fromEntries(pairs.map(([name]) => [name, first[name]]));
  const stream = graph.stream(state, { initial });
  const fresh = without(first, Object.keys(state));
  const arrays = stream.run(fresh);

  const session = await ort.InferenceSession.create(file, { logSeverityLevel: 4 });
  const tensor = ({ name, dtype }) => [
    name,
    new ort.Tensor(dtype, first[name].data, first[name].dims),
  ];
  const feeds = Object.fromEntries(graph.inputs.map(tensor));

  return {
    async theirs(calls) {
      while (calls-- > 0) feedBack(pairs, await session.run(feeds), feeds);
    },
    run(calls) {
      while (calls-- > 0) feedBack(pairs, graph.run(inputs), inputs);
    },
    stream(calls) {
      while (calls-- > 0) stream.run(fresh, arrays);
    },
  };
}

async function millisecondsEach(contender, calls) {
  const start = performance.now();
  await contender(calls);
  return (performance.now() - start) / calls;
}

async function callsInABatch(contender) {
  let calls = 1;
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;) {
    calls = Math.ceil(BATCH_MS / (await millisecondsEach(contender, calls)));
  }
  return calls;
}

async function race({ file, rounds, state }) {
  const entries = [];
  for (const [name, contender] of Object.entries(
    await contenders(file(), rounds()[0][0].in, state),
  )) {
    entries.push({ name, contender, calls: await callsInABatch(contender), best: Infinity });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const entry of entries) {
      entry.best = Math.min(entry.best, await millisecondsEach(entry.contender, entry.calls));
    }
  }
  return Object.fromEntries(entries.map(({ name, best }) => [name, 1000 * best]));
}

function summarize(title, results) {
  for (const way of results.length > 0 ? ["run", "stream"] : []) {
    const ratios = results.map((times) => times.theirs / times[way]);
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    const least = Math.min(...ratios);
    console.log(
      `${title} (${ratios.length}), ${way}: geometric mean ${mean.toFixed(2)}, least ${least.toFixed(2)}`,
    );
  }
}

const filter = new RegExp(process.argv[2] ?? "");
const cases = [sample, ...recordedCases()].filter(
  ({ name, refused }) => !refused && filter.test(name),
);

console.log(
  `${cpus()[0].model}, Node ${process.versions.node}, onnxruntime-web ${ort.env.versions.web}`,
);
console.log(
  "`run` makes new arrays, as theirs does; `stream` keeps its states and is given its arrays.\n",
);
console.log("| Model | onnxruntime-web, µs | run, µs | ratio | stream, µs | ratio |");
console.log("|---|--:|--:|--:|--:|--:|");
const results = { light: [], heavy: [] };
for (const about of cases) {
  const times = await race(about).catch((error) => {
    if (!error.message.includes("OrtRun")) throw error;
  });
  if (!times) {
    console.log(`| ${about.name} | cannot run it | | | | |`);
    continue;
  }
  const ours = [times.run, times.stream].flatMap((time) => [
    time.toFixed(1),
    (times.theirs / time).toFixed(2),
  ]);
  console.log(
    `| ${about.name}${about.heavy ? " (heavy)" : ""} | ${[times.theirs.toFixed(1), ...ours].join(" | ")} |`,
  );
  if (!about.isOwn) results[about.heavy ? "heavy" : "light"].push(times);
}
console.log();
summarize("Not heavy", results.light);
summarize("Heavy", results.heavy);
