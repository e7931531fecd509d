// A gateway: its health, its radio commands and the mesh of its nodes.

import { t } from "../../lib/i18n.js";
import { meshTree, nodeLabel } from "../../lib/nodes.js";
import { html } from "../../lib/preact.js";
import { ago } from "../../lib/time.js";
import { Facts, OnlineState, withUnit } from "./facts.js";
import { RadioCommands } from "./radio_commands.js";

/** @import { GatewayHealth, NodeHealth, StationReply } from "#api" */

/**
 * The card of one gateway.
 * @param {{gateway: GatewayHealth, nodes: NodeHealth[], stations: StationReply[]}} props
 */
export function GatewayCard({ gateway, nodes, stations }) {
  const fault = gateway.online ? faultOf(gateway) : null;
  const facts = [{ name: t("gateway.clock_error"), value: withUnit(gateway.clock_skew_s, "seconds") }];
  return html`
    <section class="card stack">
      <div class="row">
        <h2>${t("gateway.title", { id: gateway.id })}</h2>
        <${OnlineState} isOnline=${gateway.online} />
        <small>${ago(gateway.last_seen)}</small>
      </div>
      ${fault && html`<p class="bad">${fault}</p>`}
      <${Facts} facts=${facts} reports=${gateway.reports} />
      <${RadioCommands} gatewayId=${gateway.id} />
      <h2>${t("mesh.title")}</h2>
      <${Mesh} nodes=${nodes.filter((node) => node.gateway === gateway.id)} stations=${stations} />
    </section>
  `;
}

/** @param {GatewayHealth} gateway */
function faultOf(gateway) {
  if (gateway.port_open === false) {
    return t("gateway.port_gone");
  }
  if (gateway.radio_answers === false) {
    return t("gateway.radio_silent");
  }
  return gateway.radio_fault ?? gateway.outbox_fault;
}

/** @param {{nodes: NodeHealth[], stations: StationReply[]}} props */
function Mesh({ nodes, stations }) {
  const { routed, unrouted } = meshTree(nodes);
  const apart = html`
    <li><b>${t("mesh.route_unknown")}</b><${Branches} branches=${unrouted} stations=${stations} /></li>
  `;
  return html`
    <ul class="mesh">
      <li><b>${t("role.coordinator")}</b><${Branches} branches=${routed} stations=${stations} /></li>
      ${unrouted.length > 0 && apart}
    </ul>
  `;
}

/**
 * @param {{branches: import("../../lib/nodes.js").MeshBranch[], stations: StationReply[]}} props
 * @returns {import("../../lib/preact.js").Children}
 */
function Branches({ branches, stations }) {
  const items = branches.map(
    ({ node, children }) => html`
      <li key=${node.address}>
        ${nodeLabel(node, stations)} <${OnlineState} isOnline=${node.online} />${" "}
        <small class="state">${withUnit(node.signal_dbm, "dbm")}</small>
        <${Branches} branches=${children} stations=${stations} />
      </li>
    `,
  );
  return html`<ul>${items}</ul>`;
}
