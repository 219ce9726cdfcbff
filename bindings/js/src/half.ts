// Floats of 16 bits, for which most engines have no array. They differ in their fraction's bits.

const SIGN = 0x8000;

function biasOf(fractionBits: number): number {
  return 2 ** (14 - fractionBits) - 1;
}

function infinityOf(fractionBits: number): number {
  return SIGN - (1 << fractionBits);
}

/** Rounds to the nearest, and ties to even. */
export function toHalf(value: number, fractionBits: number): number {
  const infinity = infinityOf(fractionBits);
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  if (!Number.isFinite(value)) return Number.isNaN(value) ? SIGN - 1 : sign | infinity;
  const bias = biasOf(fractionBits);
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))), 1 - bias);
  const steps = Math.abs(value) / 2 ** (exponent - fractionBits);
  const rounded = steps + 2 ** 52 - 2 ** 52; // a sum that large has no fraction
  return sign | Math.min((exponent + bias - 1) * 2 ** fractionBits + rounded, infinity);
}

export function fromHalf(bits: number, fractionBits: number): number {
  const infinity = infinityOf(fractionBits);
  const sign = bits & SIGN ? -1 : 1;
  const magnitude = bits & ~SIGN;
  if (magnitude >= infinity) return magnitude === infinity ? sign * Infinity : NaN;
  const field = Math.max(magnitude >> fractionBits, 1);
  const steps = magnitude - ((field - 1) << fractionBits);
  return sign * steps * 2 ** (field - biasOf(fractionBits) - fractionBits);
}
