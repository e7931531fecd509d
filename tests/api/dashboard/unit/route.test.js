import assert from "node:assert/strict";
import { test } from "node:test";
import { chosenAmong, linkTo, parseRoute } from "#dashboard/lib/route.js";

test("any id comes back from its link unchanged", () => {
  const id = "东四 a&b=c?#/+";
  const { page, choices } = parseRoute(linkTo("station", { id }));
  assert.equal(page, "station");
  assert.equal(choices.get("id"), id);
});

test("an address that names no page is the overview", () => {
  for (const hash of ["", "#/", "#/constructor"]) {
    assert.equal(parseRoute(hash).page, "overview");
  }
});

test("a choice counts only if it is offered", () => {
  assert.equal(chosenAmong(new URLSearchParams("days=30"), "days", [7, 30]), 30);
  assert.equal(chosenAmong(new URLSearchParams("days=31"), "days", [7, 30]), undefined);
});
