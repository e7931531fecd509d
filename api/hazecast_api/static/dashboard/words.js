// Texts are written in English where they are used. Those chosen by a code from the API are listed here.

import CHINESE from "./chinese.js";

const asked = new URLSearchParams(location.search).get("lang") ?? localStorage.getItem("language") ?? navigator.language;
export const language = asked.startsWith("zh") ? "zh" : "en";

// Each with its English and its Chinese.
const CODES = {
  status: {
    unavailable: ["No data", "无数据"],
    withheld: ["Withheld: a pollutant is missing", "缺项，不发布指数"],
    complete: ["Complete", "完整"],
    limited: ["Some pollutants not monitored", "部分项目未监测"],
    partial: ["A pollutant is missing", "缺项"],
  },
  level: { yellow: ["Yellow", "黄色"], orange: ["Orange", "橙色"], red: ["Red", "红色"] },
  basis: { reference: ["Reference instrument", "标准仪器"], calibrated: ["Calibrated sensor", "已校准传感器"], raw: ["Uncalibrated sensor", "未校准传感器"] },
  ahead: { 0: ["Today", "当天"], 1: ["Tomorrow", "次日"], 2: ["In 2 days", "2天后"], 3: ["In 3 days", "3天后"] },
  quantity: {
    temperature: ["Temperature", "温度"],
    humidity: ["Humidity", "湿度"],
    dew_point: ["Dew point", "露点"],
    pressure: ["Pressure", "气压"],
    wind_speed: ["Wind speed", "风速"],
    wind_direction: ["Wind direction", "风向"],
    precipitation: ["Precipitation", "降水"],
    battery: ["Battery", "电池"],
  },
  flag: {
    gap: ["no readings", "无读数"],
    incomplete: ["too few readings", "有效读数不足"],
    out_of_range: ["out of range", "超出量程"],
    sentinel: ["a code for no reading", "缺测标记值"],
    saturated: ["sensor saturated", "传感器饱和"],
    source: ["invalid at its source", "数据源标记无效"],
    conflict: ["two different values", "数值冲突"],
    maintenance: ["maintenance", "维护中"],
    outlier: ["stray readings", "离群读数"],
    stuck: ["stuck", "恒值"],
    spike: ["isolated spike", "孤立尖峰"],
    pm25_above_pm10: ["PM2.5 far above PM10", "PM2.5明显高于PM10"],
    neighbours: ["unlike its neighbours", "与周边站点不符"],
    tenfold: ["off by a large factor", "量级错误"],
    operator: ["ruled out by an operator", "人工判定无效"],
    cleared: ["cleared by an operator", "人工判定有效"],
  },
  concern: {
    silent: ["silent", "无数据"],
    undecodable: ["not decoded", "无法解码"],
    bad_values: ["bad values", "读数异常"],
    low_battery: ["low battery", "电量低"],
    drift: ["drifting", "漂移"],
    losses: ["losing reports", "丢包"],
    weak_signal: ["weak signal", "信号弱"],
    not_placed: ["not placed", "未绑定站点"],
    gateway_offline: ["gateway offline", "网关离线"],
  },
  remedy: {
    silent: ["Check its power and its sensor's cable.", "请检查供电和传感器连线。"],
    undecodable: ["Set its payload format with `hazecast node set`.", "请用 hazecast node set 设置数据格式。"],
    bad_values: ["Clean or replace its sensor.", "请清洁或更换传感器。"],
    low_battery: ["Replace its battery.", "请更换电池。"],
    drift: ["Clean it, or calibrate it again.", "请清洁或重新校准。"],
    losses: ["Raise its antenna, or add a router.", "请升高天线或增加路由节点。"],
    weak_signal: ["Raise its antenna, or add a router.", "请升高天线或增加路由节点。"],
    not_placed: ["Place it at a station.", "请绑定到站点。"],
    gateway_offline: ["Mend its gateway first.", "请先修复网关。"],
  },
  reports: {
    received: ["Received", "已接收"],
    lost_on_air: ["Lost on air", "空中丢失"],
    duplicate: ["Duplicates", "重复"],
    waiting: ["Waiting", "待上传"],
    dropped: ["Dropped", "已丢弃"],
    undecodable: ["Not decoded", "未解码"],
    stored: ["Stored", "已入库"],
  },
  verdict: { passed: ["PASSED", "检查通过"], failed: ["FAILED", "检查未通过"], waiting: ["Checking", "正在检查"] },
  hop: {
    gateway: ["Gateway", "网关"],
    radio: ["Radio", "无线"],
    report: ["Report", "上报"],
    payload: ["Payload", "解码"],
    values: ["Values", "数值"],
    store: ["Store", "入库"],
    station: ["Station", "站点"],
    api: ["API", "接口"],
  },
  compass: { points: ["N NE E SE S SW W NW", "北 东北 东 东南 南 西南 西 西北"] },
};

export function t(text, ...values) {
  const [group, code] = text.split(":");
  const coded = CODES[group]?.[code]?.[language === "zh" ? 1 : 0];
  return (coded ?? (language === "zh" ? CHINESE[text] : null) ?? text).replace(/\{(\d)\}/g, (_, at) => values[at]);
}

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  history.replaceState(null, "", location.pathname + location.hash);
  location.reload();
}
