import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ago,
  clockTime,
  DAY_MS,
  HOUR_MS,
  isoDate,
  MINUTE_MS,
  now,
  setCityClock,
} from "#dashboard/lib/time.js";
import { speak } from "./support.js";

const SERVER_TIME = "2020-03-01T16:05:00Z";

test("times are in the city's zone and by the server's clock", () => {
  speak("en");
  setCityClock({ timezone: "Asia/Shanghai", now: SERVER_TIME });
  assert.equal(isoDate(now()), "2020-03-02");
  assert.equal(clockTime(SERVER_TIME), "00:05");
  setCityClock({ timezone: "Asia/Kathmandu", now: SERVER_TIME });
  assert.equal(clockTime(SERVER_TIME), "21:50");
});

test("an age is rounded down, in the largest unit of which there are two", () => {
  speak("zh");
  assert.equal(ago(null), "从未");
  assert.equal(ago(MINUTE_MS, 0), "刚刚");
  assert.equal(ago(0, 2 * HOUR_MS - 1), "119分钟前");
  assert.equal(ago(0, 2 * DAY_MS - 1), "47小时前");
  assert.equal(ago(0, 2 * DAY_MS), "2天前");
});
