import assert from "node:assert/strict";
import { test } from "node:test";
import { rankStations, warningsFor } from "#dashboard/lib/stations.js";

const COMPLETE = { start: "2026-03-01T10:00+08:00", stale: false, missing: [], not_monitored: [] };
const REFERENCE = { role: "assessment", index_basis: "reference" };
const SENSOR = { role: "supplementary", index_basis: "raw" };

function ranks(stations, city = COMPLETE) {
  const completed = stations.map((station) => ({ ...COMPLETE, ...REFERENCE, ...station }));
  const rows = rankStations({ city, stations: completed }).flatMap((group) => group.rows);
  return rows.map((row) => `${row.station.id} ${row.rank}`);
}

test("the worst air ranks first, and a silent station is left out", () => {
  const stations = [
    { id: "clean", aqi: 20 },
    { id: "silent", aqi: 300, stale: true },
    { id: "dirty", aqi: 180, not_monitored: ["so2"] },
  ];
  assert.deepEqual(ranks(stations), ["dirty 1", "clean 2"]);
});

test("an older, incomplete or withheld index follows without a rank", () => {
  const stations = [
    { id: "withheld", aqi: null },
    { id: "older", aqi: 300, start: "2026-03-01T09:00+08:00" },
    { id: "partial", aqi: 120, missing: ["pm25"] },
    { id: "newer", aqi: 50, start: "2026-03-01T11:00+08:00" },
  ];
  assert.deepEqual(ranks(stations), ["newer 1", "older null", "partial null", "withheld null"]);
});

test("a station without PM2.5 ranks only where no station has it", () => {
  const gasesOnly = { id: "gases", aqi: 20, not_monitored: ["pm25"] };
  assert.deepEqual(ranks([gasesOnly]), ["gases null"]);
  assert.deepEqual(ranks([gasesOnly], { ...COMPLETE, not_monitored: ["pm25"] }), ["gases 1"]);
});

test("sensors are ranked apart from references, and an outside station not at all", () => {
  const stations = [
    { id: "cheap", aqi: 300, ...SENSOR },
    { id: "calibrated", aqi: 90, role: "assessment", index_basis: "calibrated" },
    { id: "beyond", aqi: 400, role: "outside" },
    { id: "road", aqi: 120, role: "traffic" },
    { id: "hall", aqi: 120 },
  ];
  assert.deepEqual(ranks(stations), ["road 1", "hall 1", "cheap 1", "calibrated 2", "beyond null"]);
});

test("a sensor is compared with the other sensors where the city's references are late or lack PM2.5", () => {
  const newer = { ...SENSOR, start: "2026-03-01T11:00+08:00" };
  const stations = [
    { id: "older", aqi: 300, ...SENSOR },
    { id: "newer", aqi: 100, ...newer },
    { id: "gases", aqi: 20, ...newer, not_monitored: ["pm25"] },
  ];
  const city = { ...COMPLETE, not_monitored: ["pm25"] };
  assert.deepEqual(ranks(stations, city), ["newer 1", "older null", "gases null"]);
});

test("a district has the city's warnings, its own and those of its stations", () => {
  const warnings = [
    { id: "city", station: null, district: null },
    { id: "west", station: null, district: "West" },
    { id: "east", station: null, district: "East" },
    { id: "farm", station: "farm", district: null },
    { id: "ferry", station: "ferry", district: null },
  ];
  const ids = (district) => warningsFor(warnings, district, [{ id: "farm" }]).map((warning) => warning.id);
  assert.deepEqual(ids("West"), ["city", "west", "farm"]);
  assert.deepEqual(ids(null), ["city", "farm"]);
});
