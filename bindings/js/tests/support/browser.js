import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

const PATIENCE_MS = 120_000; // CI runs other stages beside this one
const MEDIA = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

// Serves a folder with no special headers, until the tests end. Gives a function that opens a page.
export async function browse(folder) {
  const server = createServer(async ({ url }, response) => {
    const { pathname } = new URL(url, "http://localhost");
    const body = await readFile(join(folder, pathname)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, {
      "Content-Type": MEDIA[extname(pathname)] ?? "application/octet-stream",
    });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  after(async () => {
    await browser.close();
    server.close();
  });

  return async (context, options) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    context.after(() => page.close());
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
    return page;
  };
}
