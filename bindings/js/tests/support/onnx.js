// Writes small ONNX files. The numbers are those of the fields in onnx.proto.

export const [FLOAT, UINT8, INT8, INT32, INT64, BOOL, FLOAT16, DOUBLE, BFLOAT16] = [
  1, 2, 3, 6, 7, 9, 10, 11, 16,
];

const TYPE_OF_ARRAY = { Float32Array: FLOAT, BigInt64Array: INT64, Int8Array: INT8 };

function varint(value) {
  const rest = BigInt.asUintN(64, BigInt(value));
  return rest < 128n ? [Number(rest)] : [Number(rest & 127n) | 128, ...varint(rest >> 7n)];
}

// Each entry is a field's number, and an integer, a string, bytes, or an array of those.
function message(fields) {
  const parts = Object.entries(fields).flatMap(([field, values]) =>
    [values ?? []].flat().flatMap((value) => {
      if (typeof value === "number") return Buffer.from([...varint(field * 8), ...varint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes];
    }),
  );
  return Buffer.concat(parts);
}

// A free size is a name or null, and a shape may be null too.
function port([name, [type, shape]]) {
  const dim = (size) => message({ [typeof size === "number" ? 1 : 2]: size });
  return message({
    1: name,
    2: message({ 1: message({ 1: type, 2: shape && message({ 1: shape.map(dim) }) }) }),
  });
}

function weight([name, { data, dims }]) {
  return message({
    1: dims,
    2: TYPE_OF_ARRAY[data.constructor.name],
    8: name,
    9: new Uint8Array(data.buffer),
  });
}

// Attributes are integers, or arrays of them.
export function node(type, inputs, outputs, attributes = {}, name = type) {
  const attribute = ([key, value]) =>
    message(Array.isArray(value) ? { 1: key, 8: value, 20: 7 } : { 1: key, 3: value, 20: 2 });
  return message({
    1: inputs,
    2: outputs,
    3: name,
    4: type,
    5: Object.entries(attributes).map(attribute),
  });
}

export function model({ inputs, outputs, nodes, weights = {}, metadata = {}, producer = "tests" }) {
  const graph = message({
    1: nodes,
    5: Object.entries(weights).map(weight),
    11: Object.entries(inputs).map(port),
    12: Object.entries(outputs).map(port),
  });
  const properties = Object.entries(metadata).map(([key, value]) => message({ 1: key, 2: value }));
  return message({ 1: 8, 2: producer, 7: graph, 8: message({ 2: 17 }), 14: properties });
}

export function floats(values, dims = [values.length]) {
  return { data: Float32Array.from(values), dims };
}

// The same numbers from -1 to 1 in every run.
export function noise(dims, seed = 1) {
  const next = () => (seed = (seed * 48271) % 2147483647) / 2 ** 30 - 1;
  next();
  return { data: new Float32Array(dims.reduce((a, b) => a * b, 1)).map(next), dims };
}

// y = x + state, and next = y * decay.
export function echo(shape, decay = 0.5) {
  const type = [FLOAT, shape];
  return model({
    inputs: { x: type, state: type },
    outputs: { y: type, next: type },
    weights: { decay: floats([decay], []) },
    nodes: [node("Add", ["x", "state"], ["y"]), node("Mul", ["y", "decay"], ["next"])],
  });
}

// y is the numbers from 0 up to `count`, which thus steers a shape, plus x.
export function ramp(count = "count") {
  const integer = (value) => ({ data: BigInt64Array.of(value), dims: [] });
  return model({
    inputs: { x: [FLOAT, ["rows", 1]], [count]: [INT64, []] },
    outputs: { y: [FLOAT, ["rows", null]] },
    weights: { zero: integer(0n), one: integer(1n) },
    nodes: [
      node("Range", ["zero", count, "one"], ["range"]),
      node("Cast", ["range"], ["floats"], { to: FLOAT }),
      node("Add", ["x", "floats"], ["y"]),
    ],
  });
}
