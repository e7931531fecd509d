// The Network page: open alerts, the nodes to visit, and the gateways with their meshes.

import { get } from "../api.js";
import { Card } from "../components/layout.js";
import { GatewayCard } from "../components/network/gateway_card.js";
import { NodeList } from "../components/network/node_list.js";
import { Placeholder } from "../components/status.js";
import { TokenButton } from "../components/token_dialog.js";
import { useResource } from "../hooks/use_resource.js";
import { alertText, t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";

/**
 * The page. Reading it needs the scope `network`, and its buttons need `operate`.
 * @param {import("../lib/route.js").PageProps} props
 */
export function NetworkPage({ site }) {
  if (site.scopes.includes("network")) {
    return html`<${Network} />`;
  }
  return html`
    <${Card} title=${t("page.network")}>
      <p>${t("network.needs_token")}</p>
      <div><${TokenButton} /></div>
    <//>
  `;
}

async function loadNetwork() {
  const [{ nodes }, { gateways }, { alerts }, { stations }] = await Promise.all([
    get("/v1/nodes"),
    get("/v1/gateways"),
    get("/v1/alerts"),
    get("/v1/stations", { query: { include: "outside" } }),
  ]);
  return { nodes, gateways, alerts, stations };
}

function Network() {
  const network = useResource("network", loadNetwork);
  if (!network.data) {
    return html`<${Placeholder} resource=${network} />`;
  }
  const { nodes, gateways, alerts, stations } = network.data;
  const online = nodes.filter((node) => node.online).length;
  const gatewayCards = gateways.map(
    (gateway) => html`
      <${GatewayCard} key=${gateway.id} gateway=${gateway} nodes=${nodes} stations=${stations} />
    `,
  );
  return html`
    <div class="row spread">
      <h1>${t("network.nodes_online", { online, total: nodes.length })}</h1>
      <${TokenButton} />
    </div>
    <div class="stack span-7">
      ${alerts.length > 0 && html`<${OpenAlerts} alerts=${alerts} />`}
      <${NodeList} nodes=${nodes} stations=${stations} />
    </div>
    <div class="stack span-5">
      ${gateways.length > 0 ? gatewayCards : html`<${Card}>${t("network.no_gateway")}<//>`}
    </div>
  `;
}

/** @param {{alerts: import("#api").AlertReply[]}} props */
function OpenAlerts({ alerts }) {
  return html`
    <${Card} title=${t("network.alerts")}>
      <ul class="plain">${alerts.map((alert) => html`<li key=${alert.id}>${alertText(alert)}</li>`)}</ul>
    <//>
  `;
}
