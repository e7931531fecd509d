// What an open node shows: its health, and the buttons that check it, maintain it and place it.

import { post } from "../../api.js";
import { useWriteAction } from "../../hooks/use_action.js";
import { HttpError } from "../../lib/errors.js";
import { quantityName } from "../../lib/format.js";
import { t } from "../../lib/i18n.js";
import { stationLeftEmpty } from "../../lib/nodes.js";
import { html, useLayoutEffect, useState } from "../../lib/preact.js";
import { stationName } from "../../lib/stations.js";
import { dateTime } from "../../lib/time.js";
import { StationSelect } from "../controls.js";
import { ActionOutcome } from "../status.js";
import { Facts, withUnit } from "./facts.js";
import { NodeCheck } from "./node_check.js";

/** @import { ConfirmationProblem, NodeHealth, StationReply } from "#api" */

/** @typedef {{node: NodeHealth, onChanged: (node: NodeHealth) => void}} NodeEditorProps */

/**
 * The contents of an open node.
 * @param {{listedNode: NodeHealth, nodes: NodeHealth[], stations: StationReply[]}} props
 */
export function NodeDetails({ listedNode, nodes, stations }) {
  // The reply to a change stands in until the next refresh, so that the change cannot be made twice.
  const [changedNode, setChangedNode] = useState(/** @type {NodeHealth | null} */ (null));
  useLayoutEffect(() => setChangedNode(null), [listedNode]);
  const node = changedNode ?? listedNode;

  const facts = [
    { name: quantityName("battery"), value: withUnit(node.battery_v, "volts") },
    { name: t("node.signal"), value: withUnit(node.signal_dbm, "dbm") },
    { name: t("node.interval"), value: withUnit(node.interval_s, "seconds") },
  ];
  const placement = html`
    <${Placement} node=${node} nodes=${nodes} stations=${stations} onChanged=${setChangedNode} />
  `;
  return html`
    <div class="stack">
      <${Remedy} node=${node} />
      <small>${node.address}</small>
      <${Facts} facts=${facts} reports=${node.reports} />
      <${Maintenance} node=${node} onChanged=${setChangedNode} />
      ${stations.length > 0 && placement}
      <${NodeCheck} address=${node.address} />
    </div>
  `;
}

/** @param {{node: NodeHealth}} props */
function Remedy({ node }) {
  const mostUrgent = node.concerns?.[0];
  if (!mostUrgent) {
    return null;
  }
  const flags = Object.entries(node.flags).map(
    ([quantity, flag]) => `${quantityName(quantity)}: ${t(`flag.${flag}`)}`,
  );
  return html`<p>${t(`remedy.${mostUrgent}`)} ${flags.join("; ")}</p>`;
}

/**
 * Beginning and ending have a button each, so that a second tap cannot undo the first.
 * @param {NodeEditorProps} props
 */
function Maintenance({ node, onChanged }) {
  const action = useWriteAction();

  /** @param {"begin" | "end"} step */
  function change(step) {
    action.run(async () => {
      const path = { address: node.address };
      const changed = await post("/v1/nodes/{address}/maintenance", { path, body: { action: step } });
      onChanged(changed);
      return t(changed.in_maintenance ? "node.maintenance_begun" : "node.maintenance_ended");
    });
  }

  return html`
    <div class="row">
      <button disabled=${action.isRunning || node.in_maintenance} onClick=${() => change("begin")}>
        ${t("node.begin_maintenance")}
      </button>
      <button disabled=${action.isRunning || !node.in_maintenance} onClick=${() => change("end")}>
        ${t("node.end_maintenance")}
      </button>
    </div>
    <${ActionOutcome} action=${action} />
  `;
}

/** @param {NodeEditorProps & {nodes: NodeHealth[], stations: StationReply[]}} props */
function Placement({ node, nodes, stations, onChanged }) {
  const action = useWriteAction();
  const [picked, setPicked] = useState(/** @type {string | null} */ (null));
  const [lastChange, setLastChange] = useState(/** @type {number | null} */ (null));
  const destination = picked ?? node.station ?? "";
  const isMove = destination !== "" && destination !== node.station;
  const emptiedId = isMove ? stationLeftEmpty(node, destination, nodes) : null;
  const emptiedName = emptiedId && stationName(stations, emptiedId);

  function place() {
    action.run(async () => {
      const placedNode = await placeWithConsent(node.address, destination, stations);
      if (placedNode === null) {
        return;
      }
      onChanged(placedNode);
      setLastChange(placedNode.change);
      setPicked(null);
      const placed = t("node.placed", { station: stationName(stations, destination) });
      return emptiedName ? `${placed} ${t("node.left_empty", { station: emptiedName })}` : placed;
    });
  }

  function undo() {
    action.run(async () => {
      await post("/v1/placement-changes/{change}/undo", { path: { change: Number(lastChange) } });
      setLastChange(null);
      return t("node.move_undone");
    });
  }

  const undoButton = html`<button disabled=${action.isRunning} onClick=${undo}>${t("node.undo_move")}</button>`;
  return html`
    <div class="row">
      <${StationSelect} stations=${stations} blank=${t("common.choose_station")} chosen=${destination}
        onChoose=${setPicked} />
      <button disabled=${action.isRunning || !isMove} onClick=${place}>${t("node.place")}</button>
      ${lastChange !== null && undoButton}
    </div>
    ${emptiedName && html`<p class="warn">${t("node.will_leave_empty", { station: emptiedName })}</p>`}
    <${ActionOutcome} action=${action} />
  `;
}

/**
 * Places a node from now on. If that would replace other placements, the person is asked first.
 * @param {string} address
 * @param {string} station
 * @param {StationReply[]} stations
 * @returns The node as it is now, or null if the person said no.
 */
async function placeWithConsent(address, station, stations) {
  /** @param {boolean} replace */
  const send = (replace) =>
    post("/v1/nodes/{address}/placement", { path: { address }, body: { station, replace } });
  try {
    return await send(false);
  } catch (error) {
    if (!(error instanceof HttpError && error.code === "confirmation_needed")) {
      throw error;
    }
    const { replaces } = /** @type {ConfirmationProblem} */ (error.problem);
    const lines = replaces.map((placement) => describePlacement(placement, stations));
    return confirm([t("node.replaces"), ...lines].join("\n")) ? send(true) : null;
  }
}

/**
 * @param {import("#api").ReplacedPlacement} placement
 * @param {StationReply[]} stations
 */
function describePlacement({ station, since, until }, stations) {
  const values = { station: stationName(stations, station), since: dateTime(since) };
  return until ? t("node.stay_until", { ...values, until: dateTime(until) }) : t("node.stay", values);
}
