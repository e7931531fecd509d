// The check that follows a node's next report from its radio to the API.

import { get, post } from "../../api.js";
import { useRemoteTask } from "../../hooks/use_remote_task.js";
import { t } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";
import { readsServerText, TaskOutput } from "./task_output.js";

/** @import { Step } from "#api" */

const MARKS = { ok: "✓", warning: "!", failed: "✗", waiting: "…" };

/**
 * The button that starts a check, and its steps.
 * @param {{address: string}} props
 */
export function NodeCheck({ address }) {
  const task = useRemoteTask(`check ${address}`, {
    begin: () => post("/v1/nodes/{address}/checks", { path: { address } }),
    poll: (id) => get("/v1/checks/{check_id}", { path: { check_id: id } }),
    isOver: (check) => check.verdict !== "waiting",
  });
  const check = task.progress?.reply;
  return html`
    <div><button disabled=${task.isRunning} onClick=${task.start}>${t("node.check")}</button></div>
    <${TaskOutput} task=${task} title=${check && t(`verdict.${check.verdict}`)}>
      ${check?.steps.map((step) => html`<${StepLine} step=${step} />`)}
    <//>
  `;
}

/** @param {{step: Step}} props */
function StepLine({ step }) {
  const { text, detail } = describeStep(step);
  const summary = `${MARKS[step.state]} ${t(`hop.${step.hop}`)}: ${text}`;
  return html`<div>${summary} ${detail && html`<small lang="en">${detail}</small>`}</div>`;
}

/**
 * Puts a step in the page's language. The server's English stays as the `detail` where it has figures
 * or a cause that the hop and the state do not tell.
 * @param {Step} step
 * @returns {{text: string, detail?: string}}
 */
function describeStep({ hop, state, text }) {
  if (hop === "station" && state === "failed") {
    // The server's remedy is a command line, and this page has a button for it.
    return { text: t("step_failed.station") };
  }
  if (readsServerText()) {
    return { text };
  }
  if (state === "failed") {
    return { text: t(`step_failed.${hop}`), detail: text };
  }
  if (hop === "station" && state === "warning") {
    return { text: t("node.maintenance_begun") };
  }
  const hasFigures = state === "warning" || hop === "radio" || hop === "values";
  return { text: t(`step.${state}`), detail: hasFigures ? text : undefined };
}
