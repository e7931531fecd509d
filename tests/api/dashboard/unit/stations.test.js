import assert from "node:assert/strict";
import { test } from "node:test";
import { rankStations } from "#dashboard/lib/stations.js";

const COMPLETE = { start: "2026-03-01T10:00+08:00", stale: false, missing: [], not_monitored: [] };

function ranks(stations, city = COMPLETE) {
  const completed = stations.map((station) => ({ ...COMPLETE, ...station }));
  return rankStations({ city, stations: completed }).map((row) => `${row.station.id} ${row.rank}`);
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
