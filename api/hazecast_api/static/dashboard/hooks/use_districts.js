// The districts of the city.

import { get } from "../api.js";
import { useResource } from "./use_resource.js";

/** Returns the districts with their current figures, in the order of their ranks. Until loaded, none. */
export function useDistricts() {
  return useResource("areas", () => get("/v1/areas")).data?.districts ?? [];
}
