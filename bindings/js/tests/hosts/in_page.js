// Each gives what the model makes of an impulse in its first three calls, and a bad file's error.

import { Graph } from "lanemath";

export async function here(file) {
  const problem = await Graph.load(new Uint8Array(1)).catch(({ name }) => name);
  const stream = (await Graph.load(Uint8Array.from(file))).stream({ state: "next" });
  const heard = [1, 0, 0].map(
    (level) => stream.run({ x: new Float32Array(128).fill(level) }).y.data[0],
  );
  return { heard, problem };
}

export function inWorker(file) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage(file);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  });
}

export async function inAudioWorklet(file) {
  const context = new OfflineAudioContext(1, 3 * 128, 48000);
  await context.audioWorklet.addModule(new URL("worklet.js", import.meta.url));
  const node = new AudioWorkletNode(context, "model", { processorOptions: { file } });
  const problem = await new Promise((resolve, reject) => {
    node.port.onmessage = ({ data }) => resolve(data);
    node.onprocessorerror = reject;
  });

  const buffer = context.createBuffer(1, 3 * 128, 48000);
  buffer.getChannelData(0).fill(1, 0, 128);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(node).connect(context.destination);
  source.start();
  const samples = (await context.startRendering()).getChannelData(0);
  return { heard: [samples[0], samples[128], samples[256]], problem };
}
