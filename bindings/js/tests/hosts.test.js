// The package in Chromium: in a page, a Worker and an AudioWorklet, with and without a bundler.

import assert from "node:assert/strict";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { build } from "esbuild";

import { browse } from "./support/browser.js";
import { echo } from "./support/onnx.js";

const site = mkdtempSync(join(tmpdir(), "lanemath-"));
after(() => rmSync(site, { recursive: true }));
writeFileSync(join(site, "index.html"), "<!doctype html>");

const hosts = join(import.meta.dirname, "hosts");
await build({
  entryPoints: [`${hosts}/*.js`],
  outdir: join(site, "bundled"),
  bundle: true,
  minify: true,
  tsconfigRaw: {}, // ours would send the import to the sources
  format: "esm",
});

// Without a bundler, a script imports the package's one file by its path.
mkdirSync(join(site, "plain"));
cpSync(new URL(import.meta.resolve("lanemath")), join(site, "plain/lanemath.js"));
for (const name of readdirSync(hosts)) {
  const script = readFileSync(join(hosts, name), "utf8").replace('"lanemath"', '"./lanemath.js"');
  writeFileSync(join(site, "plain", name), script);
}

const open = await browse(site);

for (const way of ["plain", "bundled"]) {
  for (const host of ["here", "inWorker", "inAudioWorklet"]) {
    test(`a stream runs ${host}, ${way}`, { timeout: 60000 }, async (context) => {
      const page = await open(context);
      const result = await page.evaluate(
        async ([script, name, file]) => (await import(script))[name](file),
        [`/${way}/in_page.js`, host, [...echo([128])]],
      );
      assert.deepEqual(result, { heard: [1, 0.5, 0.25], problem: "LanemathError" });
    });
  }
}
