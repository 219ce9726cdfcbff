const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** In the largest of the units, each 1000 times the one before, that leaves at least 1. */
function scaled(amount: number, units: readonly string[]): string {
  const rounded = Number(amount.toPrecision(3));
  const unit = Math.max(
    0,
    units.findLastIndex((_, i) => rounded >= 1000 ** i),
  );
  return `${threeDigits.format(rounded / 1000 ** unit)}\u00a0${units[unit]}`;
}

export function duration(seconds: number): string {
  return scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]);
}

export function size(bytes: number): string {
  return scaled(bytes, ["bytes", "kB", "MB", "GB"]);
}

export function counted(count: number, one: string, several = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
}
