import assert from "node:assert/strict";
import { test } from "node:test";
import { readText } from "./support.js";

// The types come from node_modules, so what the browser runs must be the same release.
const SOURCES = {
  "preact/preact.js": "preact/dist/preact.mjs",
  "preact/hooks.js": "preact/hooks/dist/hooks.mjs",
  "preact/LICENSE": "preact/LICENSE",
  "htm/htm.js": "htm/dist/htm.mjs",
  "htm/LICENSE": "htm/LICENSE",
  "echarts/echarts.min.js": "echarts/dist/echarts.min.js",
};

for (const [copy, source] of Object.entries(SOURCES)) {
  test(`vendor/${copy} is the release that package.json names`, () => {
    const expected = readText(`node_modules/${source}`)
      .replace(/^\/\/# sourceMappingURL=.*/m, "")
      .replace('from"preact"', 'from"./preact.js"');
    assert.ok(readText(`api/hazecast_api/static/vendor/${copy}`).trim() === expected.trim());
  });
}

test("the lock file names no registry", () => {
  assert.ok(!readText("package-lock.json").includes('"resolved"'));
});
