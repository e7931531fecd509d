// The list of nodes, with those to visit first.

import { useSessionState } from "../../hooks/use_session_state.js";
import { t } from "../../lib/i18n.js";
import { arrangeNodes, needsVisit, nodeLabel } from "../../lib/nodes.js";
import { html, useRef } from "../../lib/preact.js";
import { ago } from "../../lib/time.js";
import { OnlineState } from "./facts.js";
import { NodeDetails } from "./node_details.js";

/** @import { NodeHealth, StationReply } from "#api" */
/** @import { ListedNode } from "../../lib/nodes.js" */

/**
 * The card of all nodes. Those that are open stay open through a reload.
 * @param {{nodes: NodeHealth[], stations: StationReply[]}} props
 */
export function NodeList({ nodes, stations }) {
  const [openAddresses, setOpenAddresses] = useSessionState("open nodes", /** @type {string[]} */ ([]));
  const shown = useRef(/** @type {ListedNode[]} */ ([]));
  shown.current = arrangeNodes(nodes, shown.current, openAddresses);

  /** @param {ListedNode} listed */
  function entry({ node }) {
    const isOpen = openAddresses.includes(node.address);
    /** @param {{currentTarget: HTMLDetailsElement}} event */
    function onToggle(event) {
      if (event.currentTarget.open !== isOpen) {
        const others = openAddresses.filter((address) => address !== node.address);
        setOpenAddresses(isOpen ? others : [...others, node.address]);
      }
    }
    // The details are drawn only when open, because each has a list of all stations.
    return html`
      <details key=${node.address} class="node" open=${isOpen} onToggle=${onToggle}>
        <${NodeSummary} node=${node} stations=${stations} />
        ${isOpen && html`<${NodeDetails} listedNode=${node} nodes=${nodes} stations=${stations} />`}
      </details>
    `;
  }

  const visitCount = nodes.filter(needsVisit).length;
  const toVisit = shown.current.filter((listed) => listed.isToVisit);
  const others = shown.current.filter((listed) => !listed.isToVisit);
  // All nodes are in one list, so that one which changes its heading keeps its element and the focus.
  const entries = toVisit.map(entry);
  if (others.length > 0) {
    entries.push(html`<h2 key="others">${t("network.other_nodes")}</h2>`, ...others.map(entry));
  }
  return html`
    <section class="card nodes">
      <h2>${t("network.visit_first", { count: visitCount })}</h2>
      ${visitCount === 0 && html`<p class="good">✓ ${t("network.no_visits")}</p>`}
      ${entries}
    </section>
  `;
}

/** @param {{node: NodeHealth, stations: StationReply[]}} props */
function NodeSummary({ node, stations }) {
  return html`
    <summary>
      <b>${nodeLabel(node, stations)}</b>
      ${node.station !== null && node.name && html`<small>${node.name}</small>`}
      <${OnlineState} isOnline=${node.online} />
      ${node.in_maintenance && html`<span class="tag">${t("node.in_maintenance")}</span>`}
      ${node.concerns?.map((concern) => html`<span class="tag warn">${t(`concern.${concern}`)}</span>`)}
      <small class="state">${ago(node.last_seen)}</small>
    </summary>
  `;
}
