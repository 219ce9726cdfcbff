import * as c from "./c_api.js";

const CODES = {
  [c.INVALID_ARGUMENT]: "invalid_argument",
  [c.UNSUPPORTED]: "unsupported",
  [c.OUT_OF_MEMORY]: "out_of_memory",
  [c.IO_ERROR]: "io_error",
  [c.BAD_FILE]: "bad_file",
  [c.INTERNAL_ERROR]: "internal_error",
} as const;

export type ErrorCode = (typeof CODES)[keyof typeof CODES];

/** What a refused call throws. The graph, its streams and their states stay as they were. */
export class LanemathError extends Error {
  override readonly name = "LanemathError";

  constructor(
    message: string,
    readonly code: ErrorCode = "invalid_argument",
  ) {
    super(message);
  }
}

export function codeOf(status: number): ErrorCode {
  return CODES[status as keyof typeof CODES];
}

/** What a value is, for a message: "a string", "an Int16Array", "undefined". */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  const kind = typeof value === "object" ? tag : typeof value;
  return `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
}

export function requireObject(value: unknown, what: string, expected: string): void {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new LanemathError(`${what} are ${kindOf(value)}; expected ${expected}`);
  }
}

/** A misspelt option would otherwise do nothing, without a word. */
export function requireOptions(options: object, known: readonly string[]): void {
  const expected = `{ ${known.join(", ")} }`;
  requireObject(options, "the options", expected);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new LanemathError(`'${unknown}' is not an option; expected ${expected}`);
  }
}
