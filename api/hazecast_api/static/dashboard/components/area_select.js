// The choice between the whole city and its districts.

import { useDistricts } from "../hooks/use_districts.js";
import { t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";
import { chooseArea } from "../lib/route.js";
import { Select } from "./controls.js";

/**
 * A drop-down list that sets `area` in the address. A city without districts has no such list.
 * @param {{asked?: string}} props `asked` is the name in the address.
 */
export function AreaSelect({ asked = "" }) {
  const districts = useDistricts().flatMap((district) => district.area ?? []);
  districts.sort((one, other) => one.localeCompare(other));
  if (districts.length === 0 && asked === "") {
    return null;
  }
  const options = districts.map((name) => ({ value: name, text: name }));
  options.unshift({ value: "", text: t("area.whole_city") });
  // An unknown name matches no entry, so that the list is blank and the city can be chosen.
  const chosen = districts.find((name) => name.toLowerCase() === asked.toLowerCase()) ?? asked;
  return html`
    <${Select} label=${t("area.label")} options=${options} chosen=${chosen} onChoose=${chooseArea} />
  `;
}
