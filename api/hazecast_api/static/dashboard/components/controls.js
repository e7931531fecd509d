// Lists and tabs with which a person chooses.

import { quantityName } from "../lib/format.js";
import { t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";
import { ROLES } from "../lib/provenance.js";
import { choose } from "../lib/route.js";

/** @typedef {{value: string, text: string, group?: string}} Option */
/** @typedef {{options: Option[], chosen: string, onChoose: (value: string) => void}} ChoiceProps */

/**
 * A drop-down list. Options that have a `group` follow the others, under that heading.
 * @param {ChoiceProps & {label: string}} props
 */
export function Select({ label, options, chosen, onChoose }) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onChange = (event) => onChoose(event.currentTarget.value);
  /** @param {string | undefined} group */
  function entriesOf(group) {
    const members = options.filter((option) => option.group === group);
    return members.map(({ value, text }) => html`<option key=${value} value=${value}>${text}</option>`);
  }
  const groups = [...new Set(options.flatMap((option) => option.group ?? []))];
  return html`
    <select aria-label=${label} value=${chosen} onChange=${onChange}>
      ${entriesOf(undefined)}
      ${groups.map((group) => html`<optgroup key=${group} label=${group}>${entriesOf(group)}</optgroup>`)}
    </select>
  `;
}

/**
 * A drop-down list of stations by role. With a `blank` text, its first entry is none and has the value "".
 * @param {Omit<ChoiceProps, "options"> & {stations: import("#api").StationReply[], blank?: string}} props
 */
export function StationSelect({ stations, blank, chosen, onChoose }) {
  /** @type {Option[]} */
  const options = blank ? [{ value: "", text: blank }] : [];
  for (const role of ROLES) {
    for (const station of stations.filter((candidate) => candidate.role === role)) {
      options.push({ value: station.id, text: station.name, group: t(`station_role.${role}`) });
    }
  }
  return html`
    <${Select} label=${t("common.station")} options=${options} chosen=${chosen} onChoose=${onChoose} />
  `;
}

/**
 * A row of buttons that set the choice `name` in the address.
 * @param {{name: string, options: Option[], chosen: string | number}} props
 */
export function Tabs({ name, options, chosen }) {
  /** @param {Option} option */
  const tab = ({ value, text }) => html`
    <button key=${value} aria-pressed=${value === String(chosen)} onClick=${() => choose(name, value)}>
      ${text}
    </button>
  `;
  return html`<div class="tabs">${options.map(tab)}</div>`;
}

/**
 * Tabs that choose which pollutant the charts show.
 * @param {{quantities: string[], chosen: string}} props
 */
export function QuantityTabs({ quantities, chosen }) {
  const options = quantities.map((quantity) => ({ value: quantity, text: quantityName(quantity) }));
  return html`<${Tabs} name="of" options=${options} chosen=${chosen} />`;
}

/**
 * Tabs that choose how many days the page looks back.
 * @param {{lengths: number[], chosen: number}} props
 */
export function DayTabs({ lengths, chosen }) {
  const options = lengths.map((count) => ({ value: String(count), text: t("time.days", { count }) }));
  return html`<${Tabs} name="days" options=${options} chosen=${chosen} />`;
}
