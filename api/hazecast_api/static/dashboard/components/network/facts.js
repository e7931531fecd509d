// The small facts that nodes and gateways both have.

import { NO_VALUE } from "../../lib/format.js";
import { t } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";

/** @import { Accounts } from "#api" */

/** @typedef {{name: string, value: string | number | null}} Fact */

/**
 * Whether a node or a gateway is online.
 * @param {{isOnline: boolean}} props
 */
export function OnlineState({ isOnline }) {
  if (isOnline) {
    return html`<span class="good state">● ${t("network.online")}</span>`;
  }
  return html`<span class="bad state">✗ ${t("network.offline")}</span>`;
}

/**
 * A grid of named values, followed by the counts of what became of the reports.
 * @param {{facts: Fact[], reports: Accounts}} props
 */
export function Facts({ facts, reports }) {
  const fates = /** @type {(keyof Accounts)[]} */ (Object.keys(reports));
  const counts = fates.map((fate) => ({ name: t(`reports.${fate}`), value: reports[fate] }));
  const entries = [...facts, ...counts].map(
    ({ name, value }) => html`<div><dt>${name}</dt><dd>${value ?? NO_VALUE}</dd></div>`,
  );
  return html`<dl class="facts">${entries}</dl>`;
}

/**
 * Returns a value with its unit, or null if it is unknown.
 * @param {number | null} value
 * @param {"volts" | "dbm" | "seconds"} unit
 */
export function withUnit(value, unit) {
  return value === null ? null : t(`unit.${unit}`, { value });
}
