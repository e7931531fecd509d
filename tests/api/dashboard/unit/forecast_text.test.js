import assert from "node:assert/strict";
import { test } from "node:test";
import { chanceText, scoreSentences } from "#dashboard/lib/forecast_text.js";
import { speak } from "./support.js";

speak("en");

test("no chance is stated as never or as certain", () => {
  assert.deepEqual([0, 0.05, 0.5, 1].map(chanceText), ["<\u00a05%", "5%", "50%", ">\u00a095%"]);
});

test("a model that is worse than persistence, on few forecasts, is called so", () => {
  const hourly = { co: { "1-24": { mae: 0.3, persistence_mae: 0.2, inside_band: 0.7 } } };
  const [error, band, count] = scoreSentences({ hourly, daily: {}, runs: 199 }, "co");
  assert.match(error, /0\.30 mg\/m³ .* 0\.20 mg\/m³: 50% worse/);
  assert.match(band, /^70%/);
  assert.match(count, /only 199 forecasts/);
});
