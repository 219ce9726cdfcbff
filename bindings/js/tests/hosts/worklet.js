import { Graph } from "lanemath";

class Model extends AudioWorkletProcessor {
  constructor({ processorOptions }) {
    super();
    this.load(Uint8Array.from(processorOptions.file));
  }

  async load(file) {
    const problem = await Graph.load(new Uint8Array(1)).catch(({ name }) => name);
    this.stream = (await Graph.load(file, { outputs: ["y", "next"] })).stream({ state: "next" });
    this.port.postMessage(problem);
  }

  process([[x]], [[y]]) {
    this.stream.run({ x }, { y });
    return true;
  }
}

registerProcessor("model", Model);
