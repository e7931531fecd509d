// The commands for a gateway's radio: opening the network for joining, and scanning the mesh.

import { get, post } from "../../api.js";
import { useRemoteTask } from "../../hooks/use_remote_task.js";
import { t, translateCode } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";
import { readsServerText, TaskOutput } from "./task_output.js";

/** @import { CommandReply, Finding, Join, Scan } from "#api" */

const JOIN_MINUTES = 2;

/**
 * A button for each command. Each has its own output, so that one never wipes the other's.
 * @param {{gatewayId: string}} props
 */
export function RadioCommands({ gatewayId }) {
  const join = useRadioCommand(gatewayId, { kind: "join", minutes: JOIN_MINUTES });
  const scan = useRadioCommand(gatewayId, { kind: "scan" });
  return html`
    <div class="row">
      <button disabled=${join.isRunning} onClick=${join.start}>
        ${t("join.start", { minutes: JOIN_MINUTES })}
      </button>
      <button disabled=${scan.isRunning} onClick=${scan.start}>${t("scan.start")}</button>
    </div>
    <${CommandOutput} kind="join" task=${join} />
    <${CommandOutput} kind="scan" task=${scan} />
  `;
}

/**
 * @param {string} gatewayId
 * @param {Join | Scan} body
 */
function useRadioCommand(gatewayId, body) {
  return useRemoteTask(`${body.kind} ${gatewayId}`, {
    begin: () => post("/v1/gateways/{gateway_id}/commands", { path: { gateway_id: gatewayId }, body }),
    poll: (id) => get("/v1/commands/{command_id}", { path: { command_id: id } }),
    isOver: (command) => command.state !== "waiting" && command.state !== "running",
  });
}

/** @param {{kind: "join" | "scan", task: ReturnType<typeof useRadioCommand>}} props */
function CommandOutput({ kind, task }) {
  const command = task.progress?.reply;
  return html`
    <${TaskOutput} task=${task} title=${command && titleOf(kind, command)}>
      ${command?.findings.map((finding) => html`<${FindingLine} kind=${kind} finding=${finding} />`)}
      ${command?.error && html`<div class="bad" lang="en">✗ ${command.error}</div>`}
    <//>
  `;
}

/**
 * @param {"join" | "scan"} kind
 * @param {CommandReply} command
 */
function titleOf(kind, { state }) {
  return state === "running" || state === "done" ? t(`${kind}.${state}`) : t(`command.${state}`);
}

/** @param {{kind: "join" | "scan", finding: Finding}} props */
function FindingLine({ kind, finding }) {
  if (readsServerText()) {
    return html`<div>${finding.text}</div>`;
  }
  if (finding.kind !== "node") {
    // A note has nothing but its English text. The title above it gives the gist.
    const tone = finding.kind === "warning" ? "warn" : "";
    return html`<div><small class=${tone} lang="en">${finding.text}</small></div>`;
  }
  const { address, name, role, route, answered } = finding.data ?? {};
  const words = [address, name, role && translateCode("role", String(role)), routeText(route)];
  const node = words.filter(Boolean).join(" · ");
  return html`<div>${t(answered === false ? "scan.no_answer" : `${kind}.node`, { node })}</div>`;
}

/** @param {unknown} route The routers between a node and the coordinator, if they are known. */
function routeText(route) {
  if (!Array.isArray(route)) {
    return t("mesh.route_unknown");
  }
  return route.length === 0 ? t("mesh.direct") : t("mesh.via", { routers: route.join(" > ") });
}
