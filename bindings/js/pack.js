// pack.js BUILD VERSION EMSCRIPTEN: makes BUILD/npm/ and BUILD/page/ around BUILD/lanemath.wasm.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";

import { build } from "esbuild";

const [folder, version, emscripten] = process.argv.slice(2);
const [npm, page] = [join(folder, "npm"), join(folder, "page")];
const bundling = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

function copy(files, to) {
  for (const [name, source] of Object.entries(files)) cpSync(source, join(to, name));
}

const deflated = join(folder, "lanemath.deflated");
writeFileSync(deflated, deflateRawSync(readFileSync(join(folder, "lanemath.wasm")), { level: 9 }));

rmSync(npm, { recursive: true, force: true });
await build({
  ...bundling,
  entryPoints: ["src/index.ts"],
  outfile: join(npm, "lanemath.js"),
  alias: { "lanemath.deflated": deflated },
  loader: { ".deflated": "binary" },
  banner: { js: `/*! Lanemath ${version}. MIT licence; see THIRD_PARTY_NOTICES.md. */` },
});
execFileSync("npx", ["tsc", "--project", "src", "--declarationDir", join(npm, "types")], {
  stdio: "inherit",
});

const manifest = {
  name: "lanemath",
  version,
  description: "Runs small and streaming ONNX models in WebAssembly",
  license: "MIT",
  type: "module",
  sideEffects: false,
  main: "./lanemath.js",
  types: "./types/index.d.ts",
  exports: { types: "./types/index.d.ts", default: "./lanemath.js" },
  engines: { node: ">=20" },
};
writeFileSync(join(npm, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
copy(
  {
    "README.md": "../../docs/javascript.md",
    LICENSE: "../../LICENSE",
    "THIRD_PARTY_NOTICES.md": "../../THIRD_PARTY_NOTICES.md",
    "licenses/emscripten.txt": join(emscripten, "LICENSE"),
    "licenses/fflate.txt": "node_modules/fflate/LICENSE",
    "licenses/musl.txt": join(emscripten, "system/lib/libc/musl/COPYRIGHT"),
    "licenses/llvm.txt": join(emscripten, "system/lib/libcxx/LICENSE.TXT"),
  },
  npm,
);

await build({
  ...bundling,
  entryPoints: ["page/main.ts", "page/worker.ts"],
  outdir: page,
  alias: { lanemath: join(npm, "lanemath.js") },
});
copy(
  {
    "index.html": "page/index.html",
    "style.css": "page/style.css",
    "fashion_lstm.onnx": "../../examples/models/fashion_lstm.onnx",
  },
  page,
);
