// What the page asks of its worker, and what it gets back.

import type { Description, Precision, Profile } from "lanemath";

/** An input to make up. No values means noise, and a single one fills the array. */
export interface Feed {
  readonly name: string;
  readonly dims: readonly number[];
  readonly values: readonly number[];
}

export interface Computed {
  readonly name: string;
  readonly dims: readonly number[];
  readonly least: number;
  readonly most: number;
}

export interface Measurement {
  /** The seconds of a call in each batch of calls, from the quickest up. */
  readonly batches: readonly number[];
  readonly calls: number;
  readonly profile: Profile;
  readonly outputs: readonly Computed[];
}

export interface Jobs {
  inspect: { request: { file: Blob }; result: Description };
  measure: {
    request: { file: Blob; precision: Precision; feeds: readonly Feed[] };
    result: Measurement;
  };
}

export type Request = { [Job in keyof Jobs]: { job: Job } & Jobs[Job]["request"] }[keyof Jobs];
export type Reply<Result> = { result: Result } | { problem: string };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Each job has a worker of its own, so that it can be stopped, and its memory goes with it. */
export function perform<Job extends keyof Jobs>(
  job: Job,
  request: Jobs[Job]["request"],
  signal: AbortSignal,
): Promise<Jobs[Job]["result"]> {
  signal.throwIfAborted();
  const worker = new Worker("worker.js", { type: "module" });
  return new Promise<Jobs[Job]["result"]>((resolve, reject) => {
    signal.onabort = () => {
      reject(new Error("stopped"));
    };
    worker.onerror = () => {
      reject(new Error("the worker could not run; is the page still being served?"));
    };
    worker.onmessage = ({ data }: MessageEvent<Reply<Jobs[Job]["result"]>>) => {
      if ("result" in data) resolve(data.result);
      else reject(new Error(data.problem));
    };
    worker.postMessage({ job, ...request });
  }).finally(() => {
    worker.terminate();
  });
}
