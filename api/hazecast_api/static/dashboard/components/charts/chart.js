// A chart drawn by ECharts, which only the pages that plot load. Tooltips are drawn as text, never as HTML.

import { ConnectionError } from "../../lib/errors.js";
import { html, useLayoutEffect, useRef, useState } from "../../lib/preact.js";

/** @import { ECharts, EChartsOption } from "echarts" */

/**
 * @typedef {object} LegendEntry
 * @property {string} name That of the series which it shows and hides.
 * @property {string} colour
 * @property {"solid" | "dashed" | "dotted" | "band" | "bar" | "triangle"} mark
 */

/** @type {Promise<unknown> | null} */
let loading = null;

/** Loads ECharts. A page awaits this with its data, before it shows a Chart. */
export function loadCharts() {
  if (loading === null) {
    loading = new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = "static/vendor/echarts/echarts.min.js";
      script.onload = resolve;
      script.onerror = () => {
        loading = null;
        script.remove();
        reject(new ConnectionError({ timedOut: false }));
      };
      document.head.append(script);
    });
  }
  return loading;
}

/**
 * A chart and its legend. New data keeps the zoom and the series that the person has hidden.
 * @param {{label: string, option: EChartsOption, legend?: LegendEntry[], isLow?: boolean}} props
 */
export function Chart({ label, option, legend = [], isLow = false }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const chart = useRef(/** @type {ECharts | null} */ (null));
  const [visibility, setVisibility] = useState(/** @type {Record<string, boolean>} */ ({}));

  useLayoutEffect(() => {
    const created = echarts.init(element.current);
    const resizer = new ResizeObserver(() => created.resize());
    resizer.observe(created.getDom());
    chart.current = created;
    return () => {
      resizer.disconnect();
      created.dispose();
    };
  }, []);
  // Most refreshes change nothing, and then the chart is left alone, with any tooltip that is open.
  useLayoutEffect(() => {
    if (chart.current) {
      draw(chart.current, option, visibility);
    }
  }, [JSON.stringify(option), visibility]);

  /** @param {LegendEntry} entry */
  function legendButton({ name, colour, mark }) {
    const isVisible = visibility[name] ?? true;
    const toggle = () => setVisibility({ ...visibility, [name]: !isVisible });
    return html`
      <button aria-pressed=${isVisible} onClick=${toggle}>
        <i class=${mark} style=${{ color: colour }} />${name}
      </button>
    `;
  }

  return html`
    <div>
      <div class="chart-legend">${legend.map(legendButton)}</div>
      <div ref=${element} class="chart ${isLow ? "low" : ""}" role="img" aria-label=${label} />
    </div>
  `;
}

/**
 * @param {ECharts} chart
 * @param {EChartsOption} option
 * @param {Record<string, boolean>} visibility By the name of a series.
 */
function draw(chart, option, visibility) {
  const complete = {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(chart.getDom()).fontFamily },
    ...option,
    tooltip: { renderMode: "richText", confine: true, ...option.tooltip },
    // The legend is made of buttons, because that of ECharts cannot wrap without covering the plot.
    legend: { show: false, selected: visibility },
    dataZoom: option.dataZoom && { ...option.dataZoom, ...keptZoom(chart, option) },
  };
  chart.setOption(complete, { notMerge: true });
}

/**
 * Returns the range that the person has zoomed to, as positions on the new axis. It follows the labels,
 * so the same hours stay in view when the axis moves on.
 * @param {ECharts} chart
 * @param {EChartsOption} option
 */
function keptZoom(chart, option) {
  /** @typedef {{start: number, end: number, startValue: number, endValue: number}} Zoom */
  const shown = /** @type {{dataZoom?: Zoom[], xAxis: {data: string[]}[]} | undefined} */ (chart.getOption());
  const zoom = shown?.dataZoom?.[0];
  if (!zoom || (zoom.start === 0 && zoom.end === 100)) {
    return {};
  }
  const oldLabels = shown.xAxis[0]?.data ?? [];
  const newLabels = /** @type {{data: string[]}} */ (option.xAxis).data;
  const first = newLabels.indexOf(oldLabels[zoom.startValue] ?? "");
  const last = newLabels.indexOf(oldLabels[zoom.endValue] ?? "");
  return { startValue: Math.max(first, 0), endValue: last < 0 ? newLabels.length - 1 : last };
}
