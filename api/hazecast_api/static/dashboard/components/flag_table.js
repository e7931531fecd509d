// The table of a station's flagged hours and gaps.

import { flagsAndGaps } from "../lib/flag_runs.js";
import { quantityName, rounded } from "../lib/format.js";
import { t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";
import { dateTime } from "../lib/time.js";
import { Table } from "./layout.js";

/** @import { FlagRun } from "../lib/flag_runs.js" */

/**
 * One row for each run of hours, the newest first.
 * @param {{hours: import("#api").StationPeriod[]}} props
 */
export function FlagTable({ hours }) {
  const runs = flagsAndGaps(hours);
  if (runs.length === 0) {
    return html`<p class="good">✓ ${t("flags.none")}</p>`;
  }
  /** @type {import("./layout.js").Column<FlagRun>[]} */
  const columns = [
    { title: t("flags.from"), cell: (run) => dateTime(run.startMs) },
    { title: t("flags.duration"), cell: (run) => t("time.hours_short", { hours: run.hourCount }) },
    { title: t("flags.quantity"), cell: (run) => quantityName(run.quantity ?? "all") },
    { title: t("flags.reason"), cell: (run) => t(`flag.${run.reason}`) },
    { title: t("flags.value"), cell: effectOf },
  ];
  /** @param {FlagRun} run */
  const keyOf = (run) => `${run.startMs} ${run.quantity}`;
  return html`<div class="scroll flags"><${Table} columns=${columns} rows=${runs} keyOf=${keyOf} /></div>`;
}

/**
 * Says what became of the values of a run, and from what to what they reached.
 * @param {FlagRun} run
 */
function effectOf({ reason, isKept, values }) {
  if (reason === "gap") {
    return "";
  }
  const effect = t(isKept ? "flags.kept" : "flags.left_out");
  if (values.length === 0) {
    return effect;
  }
  const lowest = rounded(Math.min(...values));
  const highest = rounded(Math.max(...values));
  return lowest === highest ? `${effect} (${lowest})` : `${effect} (${lowest}–${highest})`;
}
