// The module is compiled with relaxed SIMD's multiply-add, and an engine without it refuses the whole.
// A second module would double the download, so for such an engine each one is spelled out here.

type Bytes = Uint8Array<ArrayBuffer>;

const HEADER_BYTES = 8;
const [TYPE_SECTION, FUNCTION_SECTION, CODE_SECTION] = [1, 3, 10];
const [V128, LOCAL_GET, LOCAL_SET] = [0x7b, 0x20, 0x21];
const MULTIPLY = [0xfd, 0xe6, 0x01];
const ADD = [0xfd, 0xe4, 0x01];
/** These bytes must be in no constant of the code. The tests run the module as it is spelled out. */
const MULTIPLY_ADD = [0xfd, 0x85, 0x02];

/** (module (func (param v128) (result v128) (f32x4.relaxed_madd (local.get 0) ...))) */
// prettier-ignore
const PROBE = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0,
  TYPE_SECTION, 6, 1, 0x60, 1, V128, 1, V128,
  FUNCTION_SECTION, 2, 1, 0,
  CODE_SECTION, 13, 1, 11, 0, LOCAL_GET, 0, LOCAL_GET, 0, LOCAL_GET, 0, ...MULTIPLY_ADD, 0x0b,
);

/** Numbers are unsigned LEB128. */
class Reader {
  at = 0;

  constructor(readonly bytes: Bytes) {}

  number(): number {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /** So many bytes as the number before them says. */
  block(): Bytes {
    const size = this.number();
    return this.bytes.subarray(this.at, (this.at += size));
  }

  list<Item>(read: () => Item): Item[] {
    return Array.from({ length: this.number() }, read);
  }
}

function number(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...number(value >>> 7)];
}

function joined(parts: readonly ArrayLike<number>[]): Bytes {
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

function splitAtMultiplyAdds(code: Bytes): Bytes[] {
  const [first, second, third] = MULTIPLY_ADD;
  const pieces = [];
  let start = 0;
  for (let at = code.indexOf(first); at >= 0; at = code.indexOf(first, at + 1)) {
    if (code[at + 1] === second && code[at + 2] === third) {
      pieces.push(code.subarray(start, at));
      start = at + MULTIPLY_ADD.length;
    }
  }
  return [...pieces, code.subarray(start)];
}

/** The addend is on top of the stack, and waits in a new local while the others are multiplied. */
function spellOutBody(body: Bytes, parameters: number): Bytes {
  const reader = new Reader(body);
  const groups = reader.list(() => [reader.number(), reader.number()]); // of locals: count, type
  const [first, ...others] = splitAtMultiplyAdds(body.subarray(reader.at));
  if (others.length === 0) return body;
  const local = number(groups.reduce((sum, [count]) => sum + count, parameters));
  const spelling = [LOCAL_SET, ...local, ...MULTIPLY, LOCAL_GET, ...local, ...ADD];
  const locals = [groups.length + 1, ...groups.flat(), 1, V128].flatMap(number);
  return joined([locals, first, ...others.flatMap((piece) => [spelling, piece])]);
}

function spellOut(module: Bytes): Bytes {
  const file = new Reader(module.subarray(HEADER_BYTES));
  const parts: ArrayLike<number>[] = [module.subarray(0, HEADER_BYTES)];
  let parametersByType: number[] = [];
  let types: number[] = [];
  while (file.at < file.bytes.length) {
    const id = file.number();
    let contents = file.block();
    const section = new Reader(contents);
    if (id === TYPE_SECTION) {
      parametersByType = section.list(() => {
        const [, parameters] = [section.number(), section.block(), section.block()];
        return parameters.length;
      });
    } else if (id === FUNCTION_SECTION) {
      types = section.list(() => section.number());
    } else if (id === CODE_SECTION) {
      const bodies = section
        .list(() => section.block())
        .map((body, i) => spellOutBody(body, parametersByType[types[i]]));
      contents = joined([number(bodies.length), ...bodies.flatMap((b) => [number(b.length), b])]);
    }
    parts.push([id, ...number(contents.length)], contents);
  }
  return joined(parts);
}

export function forThisEngine(module: Bytes): Bytes {
  return WebAssembly.validate(PROBE) ? module : spellOut(module);
}
