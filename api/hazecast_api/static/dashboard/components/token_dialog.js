// Entering, checking and changing the token.

import { isTokenAccepted, storedToken, storeToken } from "../api.js";
import { askForToken, useAction } from "../hooks/use_action.js";
import { refreshAll, useResource } from "../hooks/use_resource.js";
import { describeError } from "../lib/errors.js";
import { t } from "../lib/i18n.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";

// Anything else is no token, and could not be sent in a header.
const TOKEN_PATTERN = /^[\w-]+$/;

/** The button that opens the dialog. */
export function TokenButton() {
  return html`<button onClick=${askForToken}>${t(storedToken() ? "token.change" : "token.enter")}</button>`;
}

/**
 * Says so when the stored token no longer works, as after it was revoked.
 * @param {{site: import("#api").Site}} props
 */
export function TokenNotice({ site }) {
  const token = storedToken();
  const showsItsScopes = site.scopes.some((scope) => scope !== "read");
  const { data: isAccepted } = useResource(`${token} ${showsItsScopes}`, async () => {
    return token === "" || showsItsScopes || isTokenAccepted(token);
  });
  if (isAccepted !== false) {
    return null;
  }
  return html`<div class="card row"><span class="bad">${t("token.revoked")}</span><${TokenButton} /></div>`;
}

/** The dialog, which `askForToken` opens. It is no <dialog> element, which Safari got only in 2022. */
export function TokenDialog() {
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    const open = () => setOpen(true);
    addEventListener("askfortoken", open);
    return () => removeEventListener("askfortoken", open);
  }, []);
  return isOpen && html`<div class="backdrop"><${TokenForm} onClose=${() => setOpen(false)} /></div>`;
}

/** @param {{onClose: () => void}} props */
function TokenForm({ onClose }) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const action = useAction();
  useModalKeys(form, onClose);

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const token = form.current?.querySelector("input")?.value.trim() ?? "";
    action.run(async () => {
      if (token !== "" && !(TOKEN_PATTERN.test(token) && (await isTokenAccepted(token)))) {
        return t("token.refused");
      }
      // The form is gone if the person cancelled while the token was being checked.
      if (form.current) {
        storeToken(token);
        onClose();
        refreshAll();
      }
    });
  }

  const complaint = action.error ? describeError(action.error).summary : action.message;
  return html`
    <form ref=${form} class="card stack" role="dialog" aria-modal="true" aria-labelledby="token-title"
      onSubmit=${submit}>
      <h2 id="token-title">${t("token.title")}</h2>
      <p class="soft">${t("token.help")}</p>
      <input type="password" autocomplete="off" aria-label=${t("token.title")} />
      ${complaint && html`<p class="bad" role="alert">${complaint}</p>`}
      <div class="row">
        <button class="primary">${t(action.isRunning ? "token.checking" : "token.use")}</button>
        <button type="button" onClick=${onClose}>${t("common.cancel")}</button>
      </div>
    </form>
  `;
}

/**
 * Keeps the focus inside a form while it is shown, and closes it on Escape.
 * @param {{current: HTMLFormElement | null}} form
 * @param {() => void} onClose
 */
function useModalKeys(form, onClose) {
  useLayoutEffect(() => {
    const opener = document.activeElement;
    /** @type {HTMLElement[]} */
    const controls = Array.from(form.current?.querySelectorAll("input, button") ?? []);
    controls[0]?.focus();

    /** @param {KeyboardEvent} event */
    function onKeyDown(event) {
      if (event.key === "Escape") {
        onClose();
      } else if (event.key === "Tab") {
        event.preventDefault();
        const focused = controls.findIndex((control) => control.matches(":focus"));
        const step = event.shiftKey ? -1 : 1;
        controls[(focused + step + controls.length) % controls.length]?.focus();
      }
    }

    addEventListener("keydown", onKeyDown);
    return () => {
      removeEventListener("keydown", onKeyDown);
      if (opener instanceof HTMLElement) {
        opener.focus();
      }
    };
  }, []);
}
