// Shows why the dashboard did not start. It is a classic script that imports nothing, so it still runs
// when a module cannot be fetched or parsed.

/** @param {string} cause */
function showStartupError(cause) {
  const banner = document.getElementById("startup-error");
  const hasStarted = document.querySelector("#app main") !== null;
  if (banner?.lastElementChild && !hasStarted) {
    banner.lastElementChild.textContent = cause;
    banner.hidden = false;
  }
}

// The error of a script that fails to load does not bubble, so it is caught on its way down.
addEventListener(
  "error",
  (event) => {
    const script = event.target;
    showStartupError(script instanceof HTMLScriptElement ? `Not loaded: ${script.src}` : event.message);
  },
  { capture: true },
);
addEventListener("unhandledrejection", (event) => showStartupError(String(event.reason)));
