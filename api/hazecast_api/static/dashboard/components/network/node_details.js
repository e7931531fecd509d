// What an open node shows: its health, and the buttons that check it, maintain it and place it.

import { post } from "../../api.js";
import { useWriteAction } from "../../hooks/use_action.js";
import { quantityName } from "../../lib/format.js";
import { t } from "../../lib/i18n.js";
import { stationLeftEmpty } from "../../lib/nodes.js";
import { html, useLayoutEffect, useState } from "../../lib/preact.js";
import { stationName } from "../../lib/stations.js";
import { StationSelect } from "../controls.js";
import { ActionOutcome } from "../status.js";
import { Facts, withUnit } from "./facts.js";
import { NodeCheck } from "./node_check.js";

/** @import { NodeHealth, StationReply } from "#api" */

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
  const destination = picked ?? node.station ?? "";
  const isMove = destination !== "" && destination !== node.station;
  const emptiedId = isMove ? stationLeftEmpty(node, destination, nodes) : null;
  const emptiedName = emptiedId && stationName(stations, emptiedId);

  function place() {
    action.run(async () => {
      const path = { address: node.address };
      onChanged(await post("/v1/nodes/{address}/placement", { path, body: { station: destination } }));
      setPicked(null);
      const placed = t("node.placed", { station: stationName(stations, destination) });
      return emptiedName ? `${placed} ${t("node.left_empty", { station: emptiedName })}` : placed;
    });
  }

  return html`
    <div class="row">
      <${StationSelect} stations=${stations} blank=${t("common.choose_station")} chosen=${destination}
        onChoose=${setPicked} />
      <button disabled=${action.isRunning || !isMove} onClick=${place}>${t("node.place")}</button>
    </div>
    ${emptiedName && html`<p class="warn">${t("node.will_leave_empty", { station: emptiedName })}</p>`}
    <${ActionOutcome} action=${action} />
  `;
}
