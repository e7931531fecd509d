import assert from "node:assert/strict";
import { test } from "node:test";
import { amount, inkOn, rounded } from "#dashboard/lib/format.js";

test("a missing value is a dash, and zero is zero", () => {
  assert.deepEqual([amount(null, "pm25"), amount(undefined, "pm25"), amount(0, "pm25")], ["–", "–", "0"]);
  assert.deepEqual([rounded(null), rounded(0)], ["–", "0"]);
});

test("only CO and small values keep decimals", () => {
  assert.deepEqual([amount(1.26, "co"), amount(1.26, "so2")], ["1.3", "1"]);
  assert.deepEqual([rounded(1.256), rounded(12.56), rounded(-12.56)], ["1.26", "13", "-13"]);
});

test("text is black on yellow and white on purple", () => {
  assert.deepEqual([inkOn("#ffff00"), inkOn("#99004c")], ["#000", "#fff"]);
});
