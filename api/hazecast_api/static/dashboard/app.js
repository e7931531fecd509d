// The frame around the pages: navigation, refreshing, and making a lost connection unmistakable.

import { Problem, get, tokenButton } from "./api.js";
import { card, h } from "./dom.js";
import { clockTime, dateTime, now, setSite, site } from "./format.js";
import { language, switchLanguage, t } from "./words.js";
import accuracy from "./accuracy.js";
import analysis from "./analysis.js";
import network from "./network.js";
import overview from "./overview.js";
import station from "./station.js";

const PAGES = { "": [overview, "Overview"], station: [station, "Station"], analysis: [analysis, "Analysis"], accuracy: [accuracy, "Accuracy"], network: [network, "Network"] };
const REFRESH_MS = 30_000;
const RETRY_MS = 5_000;
// A screen that has not been drawn for this long, as after sleep, shows as not current until it is.
const TRUSTED_MS = 90_000;

const [top, offline, page, notice] = ["top", "offline", "page", "notice"].map((id) => document.getElementById(id));
let turn = 0;
let timer;
let drawnAtMs;
let drawnAtServer;

async function refresh() {
  const mine = ++turn;
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const name = Object.hasOwn(PAGES, path) ? path : "";
  clearTimeout(timer);
  let content;
  try {
    setSite(await get("site"));
    content = await PAGES[name][0](new URLSearchParams(query));
  } catch (error) {
    if (error instanceof Problem && error.status < 429) content = card(".stack", null, h("p", error.message), error.status < 404 && h("", tokenButton()));
    else if (!(error instanceof Problem) && !(error instanceof DOMException) && !/fetch|load|network|JSON/i.test(error.message)) console.error(error);
  }
  if (mine !== turn) return;
  timer = setTimeout(refreshUnlessInUse, content ? REFRESH_MS : RETRY_MS);
  drawFrame(name, Boolean(content));
  if (content) draw(content);
  showConnection(Boolean(content));
}

// Drawing anew would close a list under the user's finger.
function refreshUnlessInUse() {
  if (document.activeElement?.tagName === "SELECT" && Date.now() - drawnAtMs < TRUSTED_MS - REFRESH_MS) timer = setTimeout(refreshUnlessInUse, RETRY_MS);
  else refresh();
}

function draw(content) {
  const mounting = () => page.querySelectorAll("[data-mounts]");
  const scrolled = [...page.querySelectorAll(".scroll")].map((each) => each.scrollTop);
  mounting().forEach((each) => each.unmount());
  page.replaceChildren(...h("", content).childNodes);
  mounting().forEach((each) => each.mount());
  page.querySelectorAll(".scroll").forEach((each, at) => (each.scrollTop = scrolled[at] ?? 0));
  page.setAttribute("aria-busy", "false");
  [drawnAtMs, drawnAtServer] = [Date.now(), now()];
}

function drawFrame(name, isFresh) {
  const link = ([path, [, label]]) => h("a", { href: `#/${path}`, "aria-current": path === name && "page" }, t(label));
  document.title = `${site.city || "Hazecast"} · ${t(PAGES[name][1])}`;
  top.replaceChildren(
    h(".brand.name", site.city || "Hazecast"),
    h("nav", Object.entries(PAGES).map(link)),
    h(
      ".tools",
      site.simulated && h("span.simulated", t("Simulated data")),
      isFresh && site.timezone && h("time", t("Updated {0}", clockTime(now()))),
      h("button", { onclick: switchLanguage, lang: language === "zh" ? "en" : "zh" }, language === "zh" ? "English" : "中文"),
    ),
  );
  notice.replaceChildren(site.notice ? `${t(site.notice)} ` : "", site.timezone ? `${t("Times are in {0}.", site.timezone)} ` : "", h("a", { href: "docs" }, "API"));
}

function showConnection(isCurrent) {
  offline.hidden = isCurrent;
  offline.textContent = isCurrent ? "" : drawnAtMs ? t("No connection. What you see is from {0}, and is not current.", dateTime(drawnAtServer)) : t("No connection to the server. Trying again.");
  document.body.classList.toggle("offline", !isCurrent);
}

document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
for (const event of ["hashchange", "refresh", "online"]) addEventListener(event, refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => Date.now() - drawnAtMs > TRUSTED_MS && showConnection(false), 1000);
refresh();
