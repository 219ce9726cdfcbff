// The page: takes a file, shows what it declares, and has a worker time it.

import type { Description, Port, Precision } from "lanemath";

import { fill, find, make, row, write } from "./elements.js";
import { messageOf, perform } from "./jobs.js";
import { drawResults } from "./results.js";
import { Settings } from "./settings.js";
import { counted, size } from "./units.js";

const SAMPLE = "fashion_lstm.onnx";

const picker = find("#file") as HTMLInputElement;
const form = find("#settings") as HTMLFormElement;
const stopButton = find("#stop");

let current: { file: File; settings: Settings } | undefined;
let latestWork = new AbortController();

/** Stops whatever came before. `work` gives the status to end with, and throws to `problem`. */
async function begin(
  status: string,
  problem: string,
  work: (signal: AbortSignal) => Promise<string>,
): Promise<void> {
  latestWork.abort();
  latestWork = new AbortController();
  const { signal } = latestWork;
  write("#status", status);
  write("#file-problem", "");
  write("#run-problem", "");
  find("#results").hidden = true;
  try {
    const outcome = await work(signal);
    if (!signal.aborted) finish(outcome);
  } catch (error) {
    if (signal.aborted) return;
    finish("");
    write(problem, messageOf(error));
  }
}

function finish(status: string): void {
  write("#status", status);
  if (document.activeElement === stopButton) find("#run").focus();
  stopButton.hidden = true;
}

function portRow({ name, dtype, shape }: Port): HTMLElement {
  return row(name, `${dtype ?? "?"}[${shape?.map((s) => s ?? "?").join(", ") ?? "…"}]`);
}

function showModel(
  file: File,
  { inputs, outputs, nodes, weights, producer, missing }: Description,
) {
  const facts = [
    size(file.size),
    counted(nodes.length, "node"),
    counted(weights.elements, "weight"),
  ];
  write("#name", file.name);
  write("#summary", [...facts, ...(producer ? [`made by ${producer}`] : [])].join(" · "));
  fill("#inputs", inputs.map(portRow));
  fill("#outputs", outputs.map(portRow));
  fill(
    "#missing-list",
    missing.map((phrase) => make("li", phrase)),
  );
  find("#missing").hidden = missing.length === 0;
  form.hidden = missing.length > 0;
  find("#model").hidden = false;
  find("#name").focus();
}

function open(name: string, fetchFile: () => Promise<File>, { runAtOnce = false } = {}): void {
  current = undefined;
  find("#model").hidden = true;
  void begin(`Reading ${name}…`, "#file-problem", async (signal) => {
    const file = await fetchFile();
    const description = await perform("inspect", { file }, signal).catch((error: unknown) => {
      throw new Error(`${name} cannot be read: ${messageOf(error)}`);
    });
    showModel(file, description);
    if (description.missing.length > 0) return "Lanemath cannot run this model.";
    current = { file, settings: new Settings(description.inputs) };
    if (runAtOnce || !current.settings.hasFreeSizes) run();
    return "Set the free sizes, then run the model.";
  });
}

function openFile(file: File | undefined): void {
  if (file) open(file.name, () => Promise.resolve(file));
}

async function fetchSample(): Promise<File> {
  const response = await fetch(SAMPLE).catch(() => undefined);
  if (!response?.ok) throw new Error("The sample could not be fetched. Is the page still served?");
  return new File([await response.blob()], SAMPLE);
}

function run(): void {
  if (!current) return;
  const { file, settings } = current;
  const precision = (find("#precision") as HTMLSelectElement).value as Precision;
  stopButton.hidden = false;
  void begin("Running…", "#run-problem", async (signal) => {
    const time = drawResults(
      await perform("measure", { file, precision, feeds: settings.read() }, signal),
    );
    find("#results").hidden = false;
    find("#headline").scrollIntoView({ block: "nearest" });
    return `A call takes ${time}.`;
  });
}

find("#choose").onclick = () => {
  picker.click();
};
picker.onchange = () => {
  openFile(picker.files?.[0]);
  picker.value = ""; // so that choosing the same file reads it again
};
find("#sample").onclick = () => {
  open("the sample", fetchSample, { runAtOnce: true });
};
form.onsubmit = (event) => {
  event.preventDefault();
  run();
};
stopButton.onclick = () => {
  latestWork.abort();
  finish("Stopped.");
};

document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => {
  document.body.classList.remove("dragging");
};
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  const files = [...(event.dataTransfer?.files ?? [])];
  openFile(files.find((file) => /\.onnx$/i.test(file.name)) ?? files.at(0));
};
