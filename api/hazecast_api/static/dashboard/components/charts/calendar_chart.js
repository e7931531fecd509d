// The calendar of daily AQI.

import { categoryOrStatus, inkOn, NO_VALUE } from "../../lib/format.js";
import { currentLocale, t } from "../../lib/i18n.js";
import { html, useLayoutEffect, useRef } from "../../lib/preact.js";
import { isoDate, startMs } from "../../lib/time.js";
import { Chart } from "./chart.js";
import { INK, SOFT_INK } from "./series.js";

/** @typedef {import("#api").CityPeriod | import("#api").StationPeriod} Day */

// The week of 1 January 2023 begins on a Sunday, as the names of the days must for ECharts.
const YEAR_FROM_SUNDAY = 2023;

/**
 * A cell for each day, in the colour of its level. A narrow screen opens at the newest weeks.
 * @param {{days: Day[]}} props
 */
export function CalendarChart({ days }) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    scroller.current?.scrollTo(scroller.current.scrollWidth, 0);
  }, []);

  const starts = days.map(startMs);
  /** @type {import("echarts").EChartsOption} */
  const option = {
    tooltip: { formatter: "{b}" },
    // A heat map must have a visual map, although each cell brings its own colour.
    visualMap: { show: false, inRange: { opacity: 1 } },
    calendar: {
      range: [isoDate(Math.min(...starts)), isoDate(Math.max(...starts))],
      left: 36,
      right: 4,
      top: 24,
      bottom: 4,
      cellSize: "auto",
      yearLabel: { show: false },
      splitLine: { lineStyle: { color: INK, width: 1 } },
      itemStyle: { borderColor: "#fff", borderWidth: 2 },
      dayLabel: { firstDay: 1, nameMap: weekdayNames() },
      monthLabel: { nameMap: monthNames() },
    },
    series: { type: "heatmap", coordinateSystem: "calendar", data: days.map(cellOf) },
  };
  return html`
    <div ref=${scroller} class="calendar">
      <${Chart} label=${t("chart.calendar")} option=${option} isLow />
    </div>
  `;
}

/** @param {Day} day */
function cellOf(day) {
  const date = isoDate(startMs(day));
  const summary = day.aqi === null ? categoryOrStatus(day) : `AQI ${day.aqi} ${day.category}`;
  return {
    // ECharts leaves out a cell that has no number. This one is never shown.
    value: [date, day.aqi ?? -1],
    name: `${date}\n${summary}`,
    itemStyle: { color: day.colour ?? "#e9edf0" },
    label: {
      show: true,
      fontSize: 9,
      color: day.colour ? inkOn(day.colour) : SOFT_INK,
      formatter: String(day.aqi ?? NO_VALUE),
    },
  };
}

function weekdayNames() {
  const format = new Intl.DateTimeFormat(currentLocale(), { weekday: "short" });
  return Array.from({ length: 7 }, (_, day) => format.format(new Date(YEAR_FROM_SUNDAY, 0, 1 + day)));
}

function monthNames() {
  const format = new Intl.DateTimeFormat(currentLocale(), { month: "short" });
  return Array.from({ length: 12 }, (_, month) => format.format(new Date(YEAR_FROM_SUNDAY, month, 1)));
}
