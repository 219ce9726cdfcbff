import { Graph, type GraphStream, type Tensor } from "lanemath";

const graph = await Graph.load(new Uint8Array(), { precision: "int8" });
const stream: GraphStream = graph.stream({ state: "next" }, { initial: { state: [[0, 0]] } });
const x = { data: new Float32Array(576), dims: [1, 576] };
export const y: Tensor = stream.run({ x, sr: 16000 }, { y: new Float32Array(1) }).y;

// @ts-expect-error: there is no such precision
await Graph.load(new Uint8Array(), { precision: "f16" });
