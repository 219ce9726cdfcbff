// Draws a measurement.

import type { Step } from "lanemath";

import { fill, find, make, row, write } from "./elements.js";
import type { Computed, Measurement } from "./jobs.js";
import { counted, duration, size } from "./units.js";

const BINS = 40;
const STEPS_SHOWN = 8;
const NODES_SHOWN = 12;

function bar(side: "width" | "height", share: number): HTMLElement {
  const element = make("div");
  element.style[side] = `${100 * share}%`;
  return element;
}

function drawHistogram(batches: readonly number[]): void {
  // A rare interruption would squeeze all the rest into one bin, so the last one takes the tail.
  const least = batches[0];
  const most = Math.max(batches[Math.floor(0.95 * batches.length)], 1.1 * least);
  const counts = new Array<number>(BINS).fill(0);
  for (const seconds of batches) {
    counts[Math.min(BINS - 1, Math.floor((BINS * (seconds - least)) / (most - least)))]++;
  }
  fill(
    "#histogram",
    counts.map((count) => bar("height", count / Math.max(...counts))),
  );
  find("#histogram").ariaLabel =
    `A call took from ${duration(least)} to ${duration(Math.max(...batches))}`;
  write("#quickest", duration(least));
  write("#batches", `spread over ${counted(batches.length, "batch", "batches")}`);
  write("#slowest", `≥\u00a0${duration(most)}`);
}

/** Reading the clock slows a run, so a step's time is its share of a call's. */
function drawSteps(steps: readonly Step[], callSeconds: number): void {
  const sum = (some: readonly Step[]) => some.reduce((total, step) => total + step.seconds, 0);
  const sorted = steps.toSorted((a, b) => b.seconds - a.seconds);
  const rest = sorted.length > STEPS_SHOWN + 1 ? sorted.splice(STEPS_SHOWN) : [];
  if (rest.length > 0) {
    sorted.push({ kind: counted(rest.length, "other step"), nodes: [], seconds: sum(rest) });
  }
  const total = sum(steps) || 1;
  const items = sorted.map(({ kind, nodes, seconds }) => {
    const share = seconds / total;
    const names = nodes.filter(Boolean).slice(0, NODES_SHOWN).join(", ");
    return make(
      "li",
      Object.assign(make("span", kind, " ", make("code", names)), { title: names }),
      make("span", `${duration(share * callSeconds)} · ${Math.round(100 * share)}%`),
      Object.assign(make("div", bar("width", share)), { className: "track" }),
    );
  });
  fill("#steps", items);
}

function rangeOf({ least, most }: Computed): string {
  if (Number.isNaN(least)) return "has NaN";
  if (least > most) return "empty";
  const [from, to] = [least, most].map((x) => (Number.isInteger(x) ? String(x) : x.toPrecision(3)));
  return from === to ? from : `${from} to ${to}`;
}

/** Gives the time of a call, in words. */
export function drawResults({ batches, calls, profile, outputs }: Measurement): string {
  const median = batches[Math.floor(batches.length / 2)];
  const facts = [
    `The median of ${counted(calls, "call")}`,
    counted(profile.steps.length, "step"),
    counted(profile.multiplyAdds, "multiply-add"),
    `${size(profile.workspaceBytes)} of working memory`,
    ...(profile.steering.length > 0 ? [`steered by ${profile.steering.join(", ")}`] : []),
  ];
  write("#time", duration(median));
  write("#facts", facts.join(" · "));
  drawHistogram(batches);
  drawSteps(profile.steps, median);
  fill(
    "#computed",
    outputs.map((o) => row(o.name, `[${o.dims.join(", ")}]`, rangeOf(o))),
  );
  return duration(median);
}
