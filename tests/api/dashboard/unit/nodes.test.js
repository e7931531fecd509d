import assert from "node:assert/strict";
import { test } from "node:test";
import { arrangeNodes, meshTree, stationLeftEmpty } from "#dashboard/lib/nodes.js";

const describeList = (listed) => listed.map(({ node, isToVisit }) => `${node.address} ${isToVisit}`);
const describeTree = (branches) =>
  branches.map(({ node, children }) => `${node.address}(${describeTree(children)})`).join(" ");

test("the list keeps its order, and an open node its heading, only while a node is open", () => {
  const shown = arrangeNodes([{ address: "A", concerns: ["silent"] }, { address: "B" }], [], []);
  const later = [
    { address: "C", concerns: ["drift"] },
    { address: "B", concerns: ["drift"] },
    { address: "A" },
  ];
  assert.deepEqual(describeList(arrangeNodes(later, shown, ["A"])), ["A true", "B true", "C true"]);
  assert.deepEqual(describeList(arrangeNodes(later, shown, [])), ["C true", "B true", "A false"]);
});

test("a move empties a station only if no other node is there", () => {
  const node = { address: "A", station: "park" };
  assert.equal(stationLeftEmpty(node, "school", [node]), "park");
  assert.equal(stationLeftEmpty(node, "park", [node]), null);
  assert.equal(stationLeftEmpty(node, "school", [node, { address: "B", station: "park" }]), null);
});

test("each node is in the mesh once, even if routes form a loop", () => {
  const routes = { A: [], B: ["A"], C: ["B", "A"], D: null, E: ["F"], F: ["E"] };
  const { routed, unrouted } = meshTree(
    Object.entries(routes).map(([address, route]) => ({ address, route })),
  );
  assert.equal(describeTree(routed), "A(B(C()))");
  assert.equal(describeTree(unrouted), "D() E() F()");
});
