// The application: the frame, and inside it the page that the address names.

import { get } from "./api.js";
import { Footer, Header } from "./components/frame.js";
import { ErrorBoundary, Placeholder, StatusBanner } from "./components/status.js";
import { TokenDialog, TokenNotice } from "./components/token_dialog.js";
import { usePageStatus } from "./hooks/use_page_status.js";
import { useResource } from "./hooks/use_resource.js";
import { useRoute } from "./hooks/use_route.js";
import { currentLocale, t } from "./lib/i18n.js";
import { html, useLayoutEffect } from "./lib/preact.js";
import { setCityClock } from "./lib/time.js";
import { AccuracyPage } from "./pages/accuracy.js";
import { AnalysisPage } from "./pages/analysis.js";
import { NetworkPage } from "./pages/network.js";
import { OverviewPage } from "./pages/overview.js";
import { StationPage } from "./pages/station.js";

/** @import { Language } from "./lib/i18n.js" */

const PAGES = {
  overview: OverviewPage,
  station: StationPage,
  analysis: AnalysisPage,
  accuracy: AccuracyPage,
  network: NetworkPage,
};

async function loadSite() {
  const site = await get("/v1/site");
  setCityClock(site);
  return site;
}

/**
 * The whole dashboard. Each page is given the `site` and the `choices` in the address.
 * @param {{languages: Language[]}} props
 */
export function App({ languages }) {
  const { page, choices } = useRoute();
  const siteResource = useResource("site", loadSite);
  const site = siteResource.data;
  const status = usePageStatus();
  const city = site?.city || "Hazecast";

  useLayoutEffect(() => {
    document.documentElement.lang = currentLocale();
    document.title = `${city} · ${t(`page.${page}`)}`;
  }, [city, page]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [page]);

  return html`
    <${Header} city=${city} site=${site} page=${page} status=${status} languages=${languages} />
    <${StatusBanner} status=${status} />
    <main class=${status.isCurrent ? "" : "not-current"} aria-busy=${String(status.isLoading)}>
      ${site && html`<${TokenNotice} site=${site} />`}
      ${!site && html`<${Placeholder} resource=${siteResource} />`}
      <${ErrorBoundary} key=${page}>
        ${site && html`<${PAGES[page]} site=${site} choices=${choices} />`}
      <//>
    </main>
    <${Footer} site=${site} />
    <${TokenDialog} />
  `;
}
