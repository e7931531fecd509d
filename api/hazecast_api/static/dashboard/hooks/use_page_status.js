// Sums up all the resources on the page: whether any is loading, has failed or has grown old.

import { isRefusal } from "../lib/errors.js";
import { useLayoutEffect, useRef, useState } from "../lib/preact.js";

/** @typedef {import("./use_resource.js").Resource<unknown>} AnyResource */

/**
 * @typedef {object} PageStatus
 * @property {boolean} isLoading
 * @property {boolean} isCurrent False after a failure, and while the data is too old to be trusted.
 * @property {unknown} error The first failure, apart from refusals, which are shown where they occur.
 * @property {number | null} loadedAtMs When the oldest data on the page came, by the device's clock.
 */

// Data that has not been loaded again for this long, as after sleep, shows as not current.
const TRUSTED_MS = 90_000;
const AGE_CHECK_MS = 1_000;

/** @type {Map<object, AnyResource>} */
const resources = new Map();
let onChange = () => {};

/**
 * Counts a resource in the page's status for as long as its component is shown.
 * @param {AnyResource} resource
 */
export function useStatusReport({ data, error, loadedAtMs }) {
  const identity = useRef(null);
  useLayoutEffect(() => {
    resources.set(identity, { data, error, loadedAtMs });
    onChange();
    return () => {
      resources.delete(identity);
      onChange();
    };
  }, [data, error, loadedAtMs]);
}

/** Returns the status of the page. Only the frame uses this. */
export function usePageStatus() {
  const [status, setStatus] = useState({ ...summarise([], Date.now()), isLoading: true });
  useLayoutEffect(() => {
    onChange = () => {
      // All reports of one drawing are awaited, because a resource that arrives may start others.
      queueMicrotask(() => {
        const latest = summarise([...resources.values()], Date.now());
        setStatus((shown) => (isSameStatus(shown, latest) ? shown : latest));
      });
    };
    const timer = setInterval(onChange, AGE_CHECK_MS);
    return () => clearInterval(timer);
  }, []);
  return status;
}

/**
 * @param {AnyResource[]} shown
 * @param {number} nowMs
 * @returns {PageStatus}
 */
function summarise(shown, nowMs) {
  const loadTimes = shown.flatMap((resource) => resource.loadedAtMs ?? []);
  const loadedAtMs = loadTimes.length > 0 ? Math.min(...loadTimes) : null;
  const isOld = loadedAtMs !== null && nowMs - loadedAtMs > TRUSTED_MS;
  const error = shown.find((resource) => resource.error && !isRefusal(resource.error))?.error;
  return {
    isLoading: shown.some((resource) => resource.data === undefined && !resource.error),
    isCurrent: !error && !isOld,
    error,
    loadedAtMs,
  };
}

/**
 * @param {PageStatus} one
 * @param {PageStatus} other
 */
function isSameStatus(one, other) {
  return (
    one.isLoading === other.isLoading &&
    one.isCurrent === other.isCurrent &&
    one.error === other.error &&
    one.loadedAtMs === other.loadedAtMs
  );
}
