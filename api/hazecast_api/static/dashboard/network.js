import { askForToken, get, post, token, tokenButton } from "./api.js";
import { card, h, select } from "./dom.js";
import { ago, quantityName, site } from "./format.js";
import { language, t } from "./words.js";

const POLL_MS = 1000;
const MARKS = { ok: "✓", warning: "!", failed: "✗", waiting: "…" };

// By node or gateway. These outlive a refresh of the page, so that a running check goes on showing.
const outputs = new Map();
const opened = new Set();
const chosenStations = new Map();

export default async function network() {
  if (!site.scopes.includes("network")) {
    return card(".stack", t("Network"), h("p", t("Network details need a token with the scope network or operate.")), h("", tokenButton()));
  }
  const [{ nodes }, { gateways }, { alerts }, { stations }] = await Promise.all(["nodes", "gateways", "alerts", "stations"].map((path) => get(path)));
  const toVisit = nodes.filter((node) => node.concerns.length && !node.in_maintenance);
  const others = nodes.filter((node) => !toVisit.includes(node));
  const list = (chosen) => chosen.map((node) => nodeEntry(node, stations));
  return [
    h(".row.spread", h("h1", t("{0} of {1} nodes online", nodes.filter((node) => node.online).length, nodes.length)), tokenButton()),
    h(
      ".w7.stack",
      alerts.length > 0 && card("", t("Open alerts"), h("ul.plain", alerts.map((each) => h("li.name", language === "zh" ? each.text_zh : each.text)))),
      card("", t("Visit first: {0}", toVisit.length), toVisit.length ? list(toVisit) : h("p.good", "✓ ", t("No node needs a visit."))),
      others.length > 0 && card("", t("Other nodes"), list(others)),
    ),
    h(".w5.stack", gateways.length ? gateways.map((each) => gatewayCard(each, nodes.filter((node) => node.gateway === each.id))) : card("", null, t("No gateway has reported."))),
  ];
}

const state = (isOnline) => h(isOnline ? "span.good" : "span.bad", isOnline ? `● ${t("online")}` : `✗ ${t("offline")}`);
const labelOf = (node) => node.station ?? node.name ?? node.address;
const facts = (pairs) => h("dl.facts", pairs.map(([name, value]) => h("", h("dt", name), h("dd", value ?? "–"))));
const withUnit = (value, unit) => (value === null ? null : `${value} ${unit}`);
const counts = (reports) => Object.entries(reports).map(([name, count]) => [t(`reports:${name}`), count]);
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

function output(key) {
  if (!outputs.has(key)) outputs.set(key, h("output", { "aria-live": "polite" }));
  return outputs.get(key);
}

function action(key, label, work) {
  const run = async ({ target }) => {
    if (!token()) return askForToken();
    target.disabled = true;
    try {
      await work((text) => (output(key).textContent = text));
    } catch (error) {
      output(key).textContent = `✗ ${error.message}`;
    }
    target.disabled = false;
    dispatchEvent(new Event("refresh"));
  };
  return h("button", { onclick: run }, label);
}

async function check(node, show) {
  let found = await post(`nodes/${node.address}/checks`);
  for (;;) {
    show([t(`verdict:${found.verdict}`), ...found.steps.map((step) => `${MARKS[step.state]} ${t(`hop:${step.hop}`)}: ${step.text}`)].join("\n"));
    if (found.verdict !== "waiting") return;
    await pause();
    found = await get(`checks/${found.id}`);
  }
}

async function command(gateway, request, show) {
  let found = await post(`gateways/${encodeURIComponent(gateway.id)}/commands`, request);
  for (;;) {
    const isOver = !["waiting", "running"].includes(found.state);
    show([...found.findings.map((each) => each.text), found.error ? `✗ ${found.error}` : isOver ? "" : "…"].join("\n").trim());
    if (isOver) return;
    await pause();
    found = await get(`commands/${found.id}`);
  }
}

function nodeEntry(node, stations) {
  const summary = h(
    "summary",
    h("b.name", labelOf(node)),
    state(node.online),
    node.in_maintenance && h("span.tag", t("in maintenance")),
    node.concerns.map((concern) => h("span.tag.warn", t(`concern:${concern}`))),
    h("small", ago(node.last_seen)),
  );
  const entry = h("details.node", { open: opened.has(node.address) }, summary);
  // Filled only when open, since each has a list of all stations.
  const fill = () => entry.open && entry.childElementCount === 1 && entry.append(nodeDetails(node, stations));
  entry.ontoggle = () => {
    opened[entry.open ? "add" : "delete"](node.address);
    fill();
  };
  fill();
  return entry;
}

function nodeDetails(node, stations) {
  const { address } = node;
  const where = select(t("Station"), stations.map((each) => [each.id, each.name]), chosenStations.get(address) ?? node.station, (id) => chosenStations.set(address, id));
  const place = async (show) => {
    const placed = await post(`nodes/${address}/placement`, { station: where.value });
    chosenStations.delete(address);
    show(`✓ ${t("It is at {0} from now on.", placed.station)}`);
  };
  const maintain = async (show) => {
    const changed = await post(`nodes/${address}/maintenance`, { action: node.in_maintenance ? "end" : "begin" });
    show(`✓ ${changed.in_maintenance ? t("Its readings do not count until you end the maintenance.") : t("Its readings count again.")}`);
  };
  const flags = Object.entries(node.flags).map(([name, flag]) => `${quantityName(name)}: ${t(`flag:${flag}`)}`);
  return h(
    ".stack",
    node.concerns.length > 0 && h("p", t(`remedy:${node.concerns[0]}`), " ", flags.join("; ")),
    h("small", address),
    facts([[t("Battery"), withUnit(node.battery_v, "V")], [t("Signal"), withUnit(node.signal_dbm, "dBm")], [t("Interval"), withUnit(node.interval_s, "s")], ...counts(node.reports)]),
    h(".row", action(address, t("Run the check"), (show) => check(node, show)), action(address, node.in_maintenance ? t("End maintenance") : t("Begin maintenance"), maintain)),
    stations.length > 0 && h(".row", where, action(address, t("Place it here"), place)),
    output(address),
  );
}

function gatewayCard(gateway, nodes) {
  const fault = gateway.port_open === false ? t("Its serial port is gone.") : gateway.radio_answers === false ? t("Its radio does not answer.") : (gateway.radio_fault ?? gateway.outbox_fault);
  const ask = (label, request) => action(gateway.id, label, (show) => command(gateway, request, show));
  return card(
    ".stack",
    null,
    h(".row", h("h2.name", { style: "margin:0" }, t("Gateway {0}", gateway.id)), state(gateway.online), h("small", ago(gateway.last_seen))),
    gateway.online && fault && h("p.bad", fault),
    facts([[t("Clock error"), withUnit(gateway.clock_skew_s, "s")], ...counts(gateway.reports)]),
    h(".row", ask(t("Open joining for 2 min"), { kind: "join", minutes: 2 }), ask(t("Scan the mesh"), { kind: "scan" })),
    output(gateway.id),
    h("h2", { style: "margin:0" }, t("Mesh")),
    mesh(nodes),
  );
}

// Each node hangs under the first router of its route. One that no chain of routes leads to stands apart.
function mesh(nodes) {
  const byParent = Map.groupBy(nodes, (node) => (node.route ? (node.route[0] ?? "coordinator") : "unknown"));
  const left = new Set(nodes);
  const branch = (children) => h("ul", children.filter((node) => left.delete(node)).map(twig));
  const twig = (node) => h("li", h("span.name", labelOf(node)), " ", state(node.online), " ", h("small", withUnit(node.signal_dbm, "dBm")), branch(byParent.get(node.address) ?? []));
  const known = h("li", h("b", t("Coordinator")), branch(byParent.get("coordinator") ?? []));
  return h("ul.mesh", known, left.size > 0 && h("li", h("b", t("Route unknown")), branch([...left])));
}
