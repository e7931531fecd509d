// Warnings in force, and the proposals on which a duty officer decides.

import { get, post, storedToken } from "../api.js";
import { askForToken, useWriteAction } from "../hooks/use_action.js";
import { useResource } from "../hooks/use_resource.js";
import { percent } from "../lib/format.js";
import { alertText, t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";
import { stationName } from "../lib/stations.js";
import { dateTime } from "../lib/time.js";
import { ActionOutcome } from "./status.js";

/** @import { AlertReply, PostedDecision, PublicWarning, Site } from "#api" */

/** @typedef {{id: string, name: string}[]} StationNames */

/**
 * The warnings that are public. Whoever has the scope `warnings` can lift them.
 * @param {{warnings: PublicWarning[], stations: StationNames, site: Site}} props
 */
export function PublicWarnings({ warnings, stations, site }) {
  const canLift = storedToken() !== "" && site.scopes.includes("warnings");
  return warnings.map((warning) => {
    const title = t("warning.public", { level: t(`level.${warning.level}`) });
    const until = warning.until && t("warning.until", { time: dateTime(warning.until) });
    return html`
      <div key=${warning.id} class="warning public ${warning.level}" role="status">
        <b>⚠ ${withStation(title, warning.station, stations)}</b>
        <span class="text">${alertText(warning)} ${until}</span>
        ${canLift && html`<${Decisions} warning=${warning} decisions=${["withdraw"]} />`}
      </div>
    `;
  });
}

/**
 * What the rules have found and is not public. A warning that was lifted or dismissed stays here while
 * its episode lasts, so that a mistake can be undone. It needs the scope `warnings`.
 * @param {{stations: StationNames}} props
 */
export function Proposals({ stations }) {
  const { data } = useResource("proposals", () => get("/v1/warnings/proposals"));
  const proposals = data?.alerts.filter(isWorthListing) ?? [];
  return proposals.map(
    (proposal) => html`<${Proposal} key=${proposal.id} proposal=${proposal} stations=${stations} />`,
  );
}

/** @param {AlertReply} proposal */
function isWorthListing({ state, public_level }) {
  return state === "proposed" || state === "dismissed" || (state === "easing" && public_level === null);
}

/** @param {{proposal: AlertReply, stations: StationNames}} props */
function Proposal({ proposal, stations }) {
  const isDismissed = proposal.state === "dismissed";
  const level = t(`level.${proposal.level}`);
  const title = t(isDismissed ? "warning.dismissed" : "warning.proposed", { level });
  const sentences = [alertText(proposal)];
  if (proposal.model && typeof proposal.probability === "number") {
    sentences.push(t("warning.probability", { probability: percent(proposal.probability) }));
  }
  if (proposal.easing_since) {
    sentences.push(t("warning.easing", { time: dateTime(proposal.easing_since) }));
  }
  const decisions = isDismissed ? ["confirm"] : ["confirm", "dismiss"];
  return html`
    <div class="warning ${isDismissed ? "dismissed" : "proposal"} ${proposal.level}">
      <b>${withStation(title, proposal.subject, stations)}</b>
      <span class="text">${sentences.join(" ")}</span>
      ${!proposal.easing_since && html`<${Decisions} warning=${proposal} decisions=${decisions} />`}
    </div>
  `;
}

/** @param {{warning: PublicWarning | AlertReply, decisions: PostedDecision["decision"][]}} props */
function Decisions({ warning, decisions }) {
  const action = useWriteAction();

  /** @param {PostedDecision["decision"]} decision */
  function decide(decision) {
    if (!storedToken()) {
      askForToken();
      return;
    }
    if (confirm(t("warning.question", { decision: t(`decision.${decision}`), text: alertText(warning) }))) {
      action.run(async () => {
        // The level goes along, so that the server refuses if the proposal has changed since it was read.
        const body = { decision, level: warning.level };
        await post("/v1/warnings/{warning_id}/decision", { path: { warning_id: warning.id }, body });
      });
    }
  }

  const buttons = decisions.map(
    (decision) => html`
      <button key=${decision} disabled=${action.isRunning} onClick=${() => decide(decision)}>
        ${t(`decision.${decision}`)}
      </button>
    `,
  );
  return html`<div class="row">${buttons}<${ActionOutcome} action=${action} /></div>`;
}

/**
 * @param {string} title
 * @param {string | null} stationId Null for the city.
 * @param {StationNames} stations
 */
function withStation(title, stationId, stations) {
  return stationId === null ? title : `${title} · ${stationName(stations, stationId)}`;
}
