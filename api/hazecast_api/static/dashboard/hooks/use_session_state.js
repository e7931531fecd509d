// State that outlasts a reload and a visit to another page, until the tab closes.

import { useState } from "../lib/preact.js";
import { readStored, writeStored } from "../lib/storage.js";

/**
 * Works like `useState`, for a value that can be written as JSON.
 * @template Value
 * @param {string} key It must not change while the component is shown.
 * @param {Value} initial
 * @returns {[Value, (value: Value) => void]}
 */
export function useSessionState(key, initial) {
  const [value, setValue] = useState(() => {
    const stored = readStored("sessionStorage", key);
    return stored === null ? initial : /** @type {Value} */ (JSON.parse(stored));
  });

  /** @param {Value} changed */
  function store(changed) {
    writeStored("sessionStorage", key, JSON.stringify(changed));
    setValue(changed);
  }

  return [value, store];
}
