// The package as it is installed, and the manual's examples.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { ROOT } from "./support/recordings.js";

const script = new URL(import.meta.resolve("lanemath"));

test("all that a page downloads is at most 1.5 MB, and 500 kB gzipped", (context) => {
  const bytes = readFileSync(script);
  const [size, gzipped] = [bytes.length, gzipSync(bytes).length];
  context.diagnostic(`${size} bytes, ${gzipped} gzipped`);
  assert.ok(size <= 1_500_000 && gzipped <= 500_000);
});

test("it has its notices, and needs no other package", () => {
  for (const name of [
    "LICENSE",
    "THIRD_PARTY_NOTICES.md",
    "licenses/emscripten.txt",
    "README.md",
  ]) {
    assert.ok(existsSync(new URL(name, script)), name);
  }
  assert.equal(JSON.parse(readFileSync(new URL("package.json", script))).dependencies, undefined);
});

test("a user's TypeScript sees its types", () => {
  const options = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--lib",
    "es2022",
  ];
  execFileSync("npx", ["tsc", ...options, join(import.meta.dirname, "support/user.mts")], {
    stdio: "inherit",
  });
});

// Its blocks are one program, but for those that follow `<!-- not run: WHY -->`.
test("the manual's code prints what it says", () => {
  const page = readFileSync(join(ROOT, "docs/javascript.md"), "utf8");
  const blocks = page.matchAll(/(?<!<!-- not run: .* -->\n)^```js\n([^]*?)^```/gm);
  const code = [...blocks].map(([, block]) => block).join("");
  const input = code.replaceAll("examples/", `${ROOT}/examples/`);
  const printed = execFileSync("node", ["--input-type=module"], {
    input,
    cwd: import.meta.dirname,
    encoding: "utf8",
  });
  const promised = [...code.matchAll(/\/\/ prints (.*)/g)].map(([, line]) => line);
  assert.deepEqual(printed.trimEnd().split("\n"), promised);
});
