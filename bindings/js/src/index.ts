export { type ErrorCode, LanemathError } from "./error.js";
export { Graph } from "./graph.js";
export { GraphStream } from "./stream.js";
export type * from "./types.js";
