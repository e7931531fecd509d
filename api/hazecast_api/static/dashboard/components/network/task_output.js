// The frame around what a check or a radio command has reported so far.

import { currentLanguage, t } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";
import { dateTime } from "../../lib/time.js";
import { ErrorText } from "../status.js";

/**
 * The title and start of a task, its lines, and why it cannot be followed, if so.
 * @param {object} props
 * @param {import("../../hooks/use_remote_task.js").RemoteTask<unknown>} props.task
 * @param {string} props.title
 * @param {import("../../lib/preact.js").Children} props.children
 */
export function TaskOutput({ task, title, children }) {
  const { progress, error, isRunning } = task;
  if (progress === null && !error) {
    return null;
  }
  const startedAt = progress && t("task.started", { time: dateTime(progress.startedAtMs) });
  return html`
    <output aria-live="polite">
      ${progress && html`<div><b>${title}</b> <small>${startedAt}</small></div>`}
      ${children}
      ${error && html`<${ErrorText} error=${error} />`}
      ${error && isRunning && html`<small>${t("task.still_following")}</small>`}
    </output>
  `;
}

/** Tells whether the page is in English, the only language in which gateways and checks report. */
export function readsServerText() {
  return currentLanguage().code === "en";
}
