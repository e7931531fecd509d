import assert from "node:assert/strict";
import { test } from "node:test";
import { layOutPins, overlaps } from "#dashboard/lib/pin_layout.js";

const CANVAS = {
  size: { width: 340, height: 300 },
  chip: { width: 40, height: 24 },
  nameHeight: 14,
  reserved: [{ x: 320, y: 35, width: 40, height: 70 }],
};
const pinAt = (x, y, nameWidth = 60) => ({ position: { x, y }, nameWidth });

test("a pin with room stays where its station is, with its name below", () => {
  const [{ chip, name }] = layOutPins([pinAt(100, 100)], CANVAS);
  assert.deepEqual([chip.x, chip.y, name.x, name.y], [100, 100, 100, 119]);
});

test("stations at one point all get a chip, and nothing covers anything else", () => {
  const placed = layOutPins(Array(14).fill(pinAt(290, 60)), CANVAS);
  assert.ok(placed.every(({ chip }) => chip !== null));
  const boxes = [...CANVAS.reserved, ...placed.flatMap(({ chip, name }) => [chip, name ?? []].flat())];
  for (const box of boxes) {
    assert.deepEqual(
      boxes.filter((other) => overlaps(box, other)),
      [box],
    );
  }
});

test("what has no room is left out, and so is a pin out of view", () => {
  assert.equal(layOutPins([pinAt(100, 100, 500)], CANVAS)[0].name, null);
  assert.equal(layOutPins(Array(150).fill(pinAt(100, 100)), CANVAS)[149].chip, null);
  assert.deepEqual(layOutPins([pinAt(-5, 100)], CANVAS), []);
});
