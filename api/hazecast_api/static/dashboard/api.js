// The public API, which is all that the dashboard knows of the system.

import { h } from "./dom.js";
import { language, t } from "./words.js";

const TIMEOUT_MS = 30_000;

export class Problem extends Error {
  constructor(body) {
    super(body.detail);
    Object.assign(this, { status: body.status, code: body.code });
  }
}

// For this tab only, so that a token does not stay behind on a wall screen.
export const token = () => sessionStorage.getItem("token");

async function call(path, options = {}) {
  const headers = { ...options.headers, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const reply = await fetch(`v1/${path}`, { ...options, headers, cache: "no-cache", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!reply.ok) throw new Problem(await reply.json());
  return reply;
}

const withQuery = (path, query) => `${path}?${new URLSearchParams({ lang: language, ...query })}`;

export const get = async (path, query) => (await call(withQuery(path, query))).json();

export async function post(path, body = {}) {
  return (await call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })).json();
}

// By fetch and not by a link, which could not carry the token.
export async function download(path, query, name) {
  const href = URL.createObjectURL(await (await call(withQuery(path, query))).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

export function askForToken() {
  const field = h("input", { type: "password", autocomplete: "off", "aria-label": t("Token"), pattern: "\\s*[\\w\\-]*\\s*" });
  const keep = () => {
    sessionStorage.setItem("token", field.value.trim());
    dispatchEvent(new Event("refresh"));
  };
  const form = h(
    "form.stack",
    { method: "dialog", onsubmit: keep },
    h("h2", t("Token")),
    h("p.soft", t("Paste a token from `hazecast token create`. It is kept until this tab closes. Leave it empty to sign out.")),
    field,
    h("button.primary", t("Use this token")),
  );
  const dialog = h("dialog", { onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

export const tokenButton = () => h("button", { onclick: askForToken }, token() ? t("Change token") : t("Enter a token"));
