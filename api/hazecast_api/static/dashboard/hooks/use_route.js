// Follows the address.

import { useLayoutEffect, useState } from "../lib/preact.js";
import { parseRoute } from "../lib/route.js";

/** Returns the page and the choices that the address names, and draws again when they change. */
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return parseRoute(hash);
}
