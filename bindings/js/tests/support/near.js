import assert from "node:assert/strict";

// `tolerance` is a share of the largest finite magnitude, or of the integers that may differ.
export function assertNear(got, want, tolerance, what = "the output") {
  assert.deepEqual(got.dims, want.dims, what);
  assert.equal(got.data.constructor, want.data.constructor, what);
  assert.equal(got.data.length, want.data.length, what);
  if (!want.data.constructor.name.startsWith("Float")) {
    const wrong = want.data.filter((value, i) => value !== got.data[i]).length;
    assert.ok(wrong <= tolerance * want.data.length, `${what} differs in ${wrong} places`);
    return;
  }
  const size = want.data.filter(Number.isFinite).reduce((a, b) => Math.max(a, Math.abs(b)), 0);
  const isNear = (a, b) => Object.is(a, b) || Math.abs(a - b) <= tolerance * size + 1e-7;
  const at = want.data.findIndex((value, i) => !isNear(got.data[i], value));
  assert.ok(at < 0, `${what} has ${got.data[at]} at ${at}; expected ${want.data[at]}, of ${size}`);
}
