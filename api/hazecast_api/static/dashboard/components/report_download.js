// Choosing and downloading the report of a day, a month or a year.

import { downloadReport } from "../api.js";
import { useAction } from "../hooks/use_action.js";
import { t } from "../lib/i18n.js";
import { html, useState } from "../lib/preact.js";
import { DAY_MS, isoDate, now } from "../lib/time.js";
import { Select } from "./controls.js";
import { ActionOutcome } from "./status.js";

/**
 * A date, whether the report is of its day, month or year, and a button for each format.
 * @param {{subject: {stationId?: string, area?: string}, isReady: boolean}} props Without a station or a
 *   district, the report is the city's. The buttons wait until the subject is known to exist.
 */
export function ReportDownload({ subject: { stationId, area }, isReady }) {
  const yesterday = isoDate(now() - DAY_MS);
  // The field is left to the browser after this first value, so that a half-typed date stays.
  const [firstDate] = useState(yesterday);
  const [date, setDate] = useState(firstDate);
  const [kind, setKind] = useState(/** @type {keyof typeof periods} */ ("day"));
  const action = useAction();

  const [year, month] = date.split("-");
  const periods = { day: date, month: date && `${year}-${month}`, year: year ?? "" };
  const options = /** @type {const} */ (["day", "month", "year"]).map((value) => ({
    value,
    text: t(`report.${value}`, { period: periods[value] }),
  }));

  /** @param {"html" | "xlsx"} format */
  function download(format) {
    action.run(() => downloadReport({ period: periods[kind], format, station: stationId, area }));
  }

  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = (event) => setDate(event.currentTarget.value);
  const isDisabled = !isReady || date === "" || action.isRunning;
  return html`
    <div class="row">
      ${t("report.title")}
      <input type="date" aria-label=${t("report.date")} defaultValue=${firstDate} max=${yesterday}
        onInput=${onInput} />
      <${Select} label=${t("report.period")} options=${options} chosen=${kind} onChoose=${setKind} />
      <button disabled=${isDisabled} onClick=${() => download("html")}>${t("report.html")}</button>
      <button disabled=${isDisabled} onClick=${() => download("xlsx")}>${t("report.xlsx")}</button>
      <${ActionOutcome} action=${action} />
    </div>
  `;
}
