// The WebAssembly module and its memory. All the graphs of a thread share one instance.

import { inflateSync } from "fflate";
import deflated from "lanemath.deflated";

import * as c from "./c_api.js";
import { codeOf, LanemathError } from "./error.js";
import { forThisEngine } from "./relaxed.js";
import { decode, encode } from "./text.js";

export const POINTER_BYTES = 4;
const MOST_BYTES = 2 ** 31; // the module's memory can grow no further

interface Exports extends c.Functions {
  memory: WebAssembly.Memory;
  malloc: (bytes: number) => number;
  free: (address: number) => void;
  flush_plan_inputs: (plan: number, io: number) => void;
  flush_stream_inputs: (stream: number, io: number) => void;
  _initialize: () => void;
}

interface Layout<Name extends string> {
  readonly fields: Readonly<Record<Name, { readonly offset: number; readonly bytes: number }>>;
  readonly bytes: number;
}

let loading: Promise<void> | undefined;

/** These two are set by loadLibrary(). The view is replaced whenever the memory grows. */
export let library: Exports;
export let memory: DataView;

function viewMemory(): void {
  memory = new DataView(library.memory.buffer);
}

// An AudioWorklet has only the coarser clock.
const clock = "performance" in globalThis ? performance : Date;

const imports = {
  env: { emscripten_notify_memory_growth: viewMemory },
  wasi_snapshot_preview1: {
    clock_time_get(_clock: number, _precision: bigint, result: number) {
      memory.setBigUint64(result, BigInt(Math.round(clock.now() * 1e6)), true);
      return 0;
    },
    // The C++ library looks for a locale in the environment, which is empty.
    environ_sizes_get(count: number, bytes: number) {
      memory.setUint32(count, 0, true);
      memory.setUint32(bytes, 0, true);
      return 0;
    },
    environ_get: () => 0,
    fd_close: () => 0, // it links what closes a file, but nothing that opens one
  },
};

async function instantiate(): Promise<void> {
  const binary = inflateSync(deflated);
  const { instance } = await WebAssembly.instantiate(forThisEngine(binary), imports);
  library = instance.exports as unknown as Exports;
  viewMemory();
  library._initialize();
}

export function loadLibrary(): Promise<void> {
  return (loading ??= instantiate());
}

export function check(status: number): void {
  if (status !== c.OK) {
    const message = readString(library.lanemath_last_error());
    throw new LanemathError(message.replace(/^lanemath_\w+: /, ""), codeOf(status));
  }
}

export function bytesAt(address: number, count?: number): Uint8Array {
  return new Uint8Array(memory.buffer, address, count);
}

export function readString(address: number): string {
  const rest = bytesAt(address);
  return decode(rest.subarray(0, rest.indexOf(0)));
}

function readInteger(address: number, bytes: number): number {
  return bytes === 8 ? Number(memory.getBigInt64(address, true)) : memory.getInt32(address, true);
}

function writeInteger(address: number, bytes: number, value: number): void {
  if (bytes === 8) memory.setBigInt64(address, BigInt(value), true);
  else memory.setInt32(address, value, true);
}

export function readIntegers(address: number, count: number, bytes: number): number[] {
  return Array.from({ length: count }, (_, i) => readInteger(address + i * bytes, bytes));
}

function fieldsOf<Name extends string>(layout: Layout<Name>) {
  return Object.entries(layout.fields) as [Name, Layout<Name>["fields"][Name]][];
}

export function readStruct<Name extends string>(layout: Layout<Name>, address: number) {
  const values = fieldsOf(layout).map(([name, { offset, bytes }]) => [
    name,
    readInteger(address + offset, bytes),
  ]);
  return Object.fromEntries(values) as Record<Name, number>;
}

export function readStructs<Name extends string>(
  layout: Layout<Name>,
  address: number,
  count: number,
) {
  return Array.from({ length: count }, (_, i) => readStruct(layout, address + i * layout.bytes));
}

/** Blocks of the module's memory that are freed together. Each method gives a block's address. */
export class Blocks {
  private readonly addresses: number[] = [];

  allocate(bytes: number): number {
    const address = bytes < MOST_BYTES ? library.malloc(bytes) : 0;
    if (address === 0) {
      throw new LanemathError(`out of memory: ${bytes} more bytes do not fit`, "out_of_memory");
    }
    this.addresses.push(address);
    return address;
  }

  bytes(bytes: ArrayLike<number>): number {
    const address = this.allocate(bytes.length);
    bytesAt(address).set(bytes);
    return address;
  }

  string(text: string): number {
    return this.bytes([...encode(text), 0]);
  }

  integers(values: readonly number[], bytes: number): number {
    const address = this.allocate(values.length * bytes);
    values.forEach((value, i) => {
      writeInteger(address + i * bytes, bytes, value);
    });
    return address;
  }

  /** Fields that are left out are zero, apart from struct_size. */
  structs<Name extends string>(
    layout: Layout<Name>,
    structs: readonly Partial<Record<NoInfer<Name>, number>>[],
  ): number {
    const address = this.allocate(structs.length * layout.bytes);
    structs.forEach((struct, i) => {
      for (const [name, { offset, bytes }] of fieldsOf(layout)) {
        const value = name === "struct_size" ? layout.bytes : (struct[name] ?? 0);
        writeInteger(address + i * layout.bytes + offset, bytes, value);
      }
    });
    return address;
  }

  free(): void {
    for (const address of this.addresses.splice(0)) library.free(address);
  }
}

export function withBlocks<Result>(use: (blocks: Blocks) => Result): Result {
  const blocks = new Blocks();
  try {
    return use(blocks);
  } finally {
    blocks.free();
  }
}

/** The pointer that a function gives through its last argument. */
export function pointerFrom(call: (result: number, blocks: Blocks) => number): number {
  return withBlocks((blocks) => {
    const result = blocks.allocate(POINTER_BYTES);
    check(call(result, blocks));
    return readInteger(result, POINTER_BYTES);
  });
}

/** The struct that a function fills. */
export function structFrom<Name extends string>(
  layout: Layout<Name>,
  call: (result: number) => number,
): Record<Name, number> {
  return withBlocks((blocks) => {
    const result = blocks.structs(layout, [{}]);
    check(call(result));
    return readStruct(layout, result);
  });
}

export function jsonFrom(call: (result: number) => number): unknown {
  return JSON.parse(readString(pointerFrom(call)));
}
