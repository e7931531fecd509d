// The libraries that are loaded by a script element, and so are global.

declare const L: typeof import("leaflet");
declare const echarts: typeof import("echarts");
