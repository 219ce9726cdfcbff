// The page of `./run web`, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { browse } from "./support/browser.js";
import { FLOAT, model, node, ramp } from "./support/onnx.js";
import { ROOT } from "./support/recordings.js";

const open = await browse(join(ROOT, "build-wasm/page"));

const MARKUP = `<img src=x onerror="alert(1)">${"W".repeat(80)}`;

const choose = (page, buffer, name = "model.onnx") =>
  page.setInputFiles("#file", { name, mimeType: "application/octet-stream", buffer });
const cells = (page, table) => page.locator(`${table} :is(th, td)`).allTextContents();
const finished = (page) => page.getByText(/^A call takes [\d.]+\s[nµm]?s\.$/).waitFor();

test("the sample runs by keyboard, and nothing is sent anywhere", async (context) => {
  const page = await open(context);
  const requests = [];
  page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await finished(page);
  assert.match((await cells(page, "#inputs"))[1], /^float32\[\w+, \w+, 28\]$/);
  assert.match(await page.textContent("#steps li"), /lstm/i);
  assert.ok((await page.locator("#steps .track div").first().boundingBox()).width > 100);

  await page.keyboard.press("Tab");
  await page.keyboard.type("3\n");
  await finished(page);
  assert.equal((await cells(page, "#computed"))[1], "[3, 10]");
  const files = ["fashion_lstm.onnx", "worker.js"].map(
    (name) => `GET ${new URL(name, page.url())}`,
  );
  assert.deepEqual([...new Set(requests)].sort(), files);
});

test("a dropped file takes sizes and steering values, and its names stay text, on a phone", async (context) => {
  const page = await open(context, { viewport: { width: 320, height: 640 } });
  const dataTransfer = await page.evaluateHandle(
    ([bytes, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], name));
      return transfer;
    },
    [[...ramp(MARKUP)], MARKUP],
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await page.getByLabel("rows").fill("2");
  const count = page.locator("#values").getByLabel(MARKUP);
  await count.fill("many");
  await page.click("#run");
  await page.getByText("'many' in the values of").waitFor();
  await count.fill("7");
  await page.click("#run");
  await finished(page);
  assert.equal((await cells(page, "#computed"))[1], "[2, 7]");
  assert.deepEqual(await cells(page, "#inputs"), ["x", "float32[rows, 1]", MARKUP, "int64[]"]);
  assert.ok((await page.textContent("#facts")).endsWith(`steered by ${MARKUP}`));
  assert.equal(await page.textContent("#name"), MARKUP);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("it lists what is missing, says why a file is bad, and goes on", async (context) => {
  const page = await open(context);
  const nodes = [node("Multinomial", ["x"], ["a"]), node("Invented", ["a"], ["y"])];
  await choose(
    page,
    model({ inputs: { x: [FLOAT, [1, 2]] }, outputs: { y: [FLOAT, null] }, nodes }),
  );
  await page.getByRole("listitem").filter({ hasText: "Invented" }).waitFor();
  assert.equal(await page.locator("#missing li").count(), 2);
  assert.ok(await page.isHidden("#run"));

  await choose(page, Buffer.from("Some notes"), "notes.txt");
  await page.getByRole("alert").filter({ hasText: "notes.txt cannot be read" }).waitFor();
  assert.ok(await page.isHidden("#model"));

  await page.click("#sample");
  await finished(page);
  assert.ok(await page.isHidden("#file-problem"));
});

test("a long run leaves the page free, and can be stopped", async (context) => {
  const page = await open(context);
  const square = [FLOAT, [4096, 4096]];
  await choose(
    page,
    model({
      inputs: { x: square },
      outputs: { y: square },
      nodes: [node("MatMul", ["x", "x"], ["y"])],
    }),
  );
  await page.getByText("Running…").waitFor();
  await page.waitForTimeout(500);
  await page.click("#stop");
  assert.equal(await page.textContent("#status"), "Stopped.");
  assert.ok(await page.isHidden("#results"));
  assert.equal(await page.evaluate(() => document.activeElement.id), "run");
});
