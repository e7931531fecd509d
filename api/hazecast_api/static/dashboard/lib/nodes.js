// Naming and arranging the nodes of the radio network.

import { stationName } from "./stations.js";

/** @import { NodeHealth, StationReply } from "#api" */

/** @typedef {{node: NodeHealth, isToVisit: boolean}} ListedNode */
/** @typedef {{node: NodeHealth, children: MeshBranch[]}} MeshBranch */

/**
 * Returns what people call a node: the name of its station, or else its own name or its address.
 * @param {NodeHealth} node
 * @param {StationReply[]} stations
 */
export function nodeLabel(node, stations) {
  return node.station === null ? (node.name ?? node.address) : stationName(stations, node.station);
}

/**
 * Tells whether something is wrong with a node and nobody is working on it.
 * @param {NodeHealth} node
 */
export function needsVisit(node) {
  return Boolean(node.concerns?.length) && !node.in_maintenance;
}

/**
 * Orders the nodes for the list. While someone has a node open, the order stays as it was and that
 * node stays under its heading, so that no button moves from under a finger.
 * @param {NodeHealth[]} nodes In the API's order, the most urgent first.
 * @param {ListedNode[]} previous The list as it is shown now.
 * @param {string[]} openAddresses
 * @returns {ListedNode[]}
 */
export function arrangeNodes(nodes, previous, openAddresses) {
  const listed = nodes.map((node) => ({ node, isToVisit: needsVisit(node) }));
  if (!nodes.some((node) => openAddresses.includes(node.address))) {
    return listed;
  }
  const positions = new Map(previous.map((entry, position) => [entry.node.address, position]));
  /** @param {ListedNode} entry */
  const positionOf = (entry) => positions.get(entry.node.address) ?? previous.length;
  for (const entry of listed) {
    const shown = previous[positionOf(entry)];
    if (shown && openAddresses.includes(entry.node.address)) {
      entry.isToVisit = shown.isToVisit;
    }
  }
  return listed.sort((one, other) => positionOf(one) - positionOf(other));
}

/**
 * Returns the station that would be left without a node if this node moved to another, or null.
 * @param {NodeHealth} node
 * @param {string} destination A station's id.
 * @param {NodeHealth[]} nodes
 */
export function stationLeftEmpty(node, destination, nodes) {
  const hasCompany = nodes.some((other) => other.station === node.station && other.address !== node.address);
  return hasCompany || destination === node.station ? null : node.station;
}

/**
 * Hangs each node under the first router of its route. Those that no chain of routes from the
 * coordinator leads to are `unrouted`.
 * @param {NodeHealth[]} nodes
 */
export function meshTree(nodes) {
  const coordinator = "coordinator";
  /** @type {Map<string, NodeHealth[]>} */
  const childrenOf = new Map();
  for (const node of nodes) {
    if (node.route) {
      const parent = node.route[0] ?? coordinator;
      childrenOf.set(parent, [...(childrenOf.get(parent) ?? []), node]);
    }
  }

  const placed = new Set();
  /**
   * Stale routes can form a loop, so each node is placed only once.
   * @param {NodeHealth[]} candidates
   * @returns {MeshBranch[]}
   */
  function branches(candidates) {
    const unplaced = candidates.filter((node) => !placed.has(node));
    for (const node of unplaced) {
      placed.add(node);
    }
    return unplaced.map((node) => ({ node, children: branches(childrenOf.get(node.address) ?? []) }));
  }

  const routed = branches(childrenOf.get(coordinator) ?? []);
  return { routed, unrouted: branches(nodes) };
}
