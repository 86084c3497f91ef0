// Python's regions, lines and points as SVG shapes.

// Matplotlib's markers, as paths about the origin with a radius of 1.
const MARKERS = {
  d: "M0 -1.4L0.85 0L0 1.4L-0.85 0Z",
  o: "M1,0A1,1 0 0 1 -1,0A1,1 0 0 1 1,0Z",
  s: "M-.9,-.9H.9V.9H-.9Z",
  "^": "M0,-1L1,1H-1Z",
  v: "M0,1L1,-1H-1Z",
  "<": "M-1,0L1,1V-1Z",
  ">": "M1,0L-1,1V-1Z",
  D: "M0,-1.2L1.2,0 0,1.2 -1.2,0Z",
  P: "M-.3,-1H.3V-.3H1V.3H.3V1H-.3V.3H-1V-.3H-.3Z",
  X: "M-.5,-1L0,-.5 .5,-1 1,-.5 .5,0 1,.5 .5,1 0,.5 -.5,1 -1,.5 -.5,0 -1,-.5Z",
  "*": "M0,-1L.22,-.31 .95,-.31 .36,.12 .59,.81 0,.38 -.59,.81 -.36,.12 -.95,-.31 -.22,-.31Z",
  x: "M-1,-1L1,1M-1,1L1,-1",
  "+": "M-1,0H1M0,-1V1",
};
const PIXELS_PER_POINT = 4 / 3;

function paintSheet(sheet, x, y) {
  const place = ([across, up]) => [x.pixel(across).toFixed(1), y.pixel(up).toFixed(1)];
  const path = (pieces) => pieces.map((points) => `M${points.map(place).join(" ")}`).join("");
  const regions = sheet.regions.map(({ rings, color }) => {
    return shape("path", { d: path(rings), fill: color, "fill-rule": "evenodd" });
  });
  const items = sheet.items.flatMap((item) => {
    if (item.kind === "line") return paintLine(item, path(item.pieces));
    return item.points.map((point) => paintMark(item, place(point)));
  });
  const words = sheet.words.map(({ place: point, text, is_above }) => {
    const [left, top] = place(point);
    return shape("text", { x: left, y: top, dy: is_above ? -13 : 4, class: "word" }, text);
  });
  return [...regions, ...paintAxes(x, y), ...items, ...words];
}

function paintLine({ color, width, dashes }, d) {
  const thickness = width * PIXELS_PER_POINT;
  return shape("path", {
    d,
    fill: "none",
    stroke: color,
    "stroke-width": thickness,
    "stroke-dasharray": dashes.map((dash) => dash * thickness).join(" ") || "none",
  });
}

function paintMark({ marker, size, edge, fill }, centre) {
  const radius = (size * PIXELS_PER_POINT) / 2;
  return shape("path", {
    d: MARKERS[marker] ?? MARKERS.o,
    transform: `translate(${centre}) scale(${radius})`,
    fill,
    stroke: edge,
    "stroke-width": 1.3 / radius,
  });
}

function paintAxes(x, y) {
  const [left, right, bottom, top] = [x.start, x.end, y.start, y.end];
  const across = x.axis.ticks.flatMap(({ at, text }) => [
    shape("path", { d: `M${x.pixel(at)},${bottom}v4`, class: "axis" }),
    shape("text", { x: x.pixel(at), y: bottom + 17 }, text),
  ]);
  const up = y.axis.ticks.flatMap(({ at, text }) => [
    shape("path", { d: `M${left},${y.pixel(at)}h-4`, class: "axis" }),
    shape("text", { x: left - 7, y: y.pixel(at) + 4, class: "before" }, text),
  ]);
  return [
    shape("path", { d: `M${left},${top}H${right}V${bottom}H${left}Z`, class: "axis" }),
    ...across,
    ...up,
    shape("text", { x: (left + right) / 2, y: bottom + 32 }, x.axis.name),
    shape("text", { transform: `translate(10,${(top + bottom) / 2}) rotate(-90)` }, y.axis.name),
  ];
}

function legendEntries({ items, bands }) {
  const entry = (sample, text) => {
    const attributes = { viewBox: "-10 -8 20 16", "aria-hidden": "true" };
    return make("span", {}, shape("svg", attributes, sample), text);
  };
  const small = (marks) => ({ ...marks, size: Math.min(marks.size, 9) });
  const sample = (item) => {
    return item.kind === "line" ? paintLine(item, "M-10,0H10") : paintMark(small(item), [0, 0]);
  };
  const swatch = (color) => shape("path", { d: "M-7,-6H7V6H-7Z", fill: color, class: "swatch" });
  return [
    ...items.filter(({ label }) => label).map((item) => entry(sample(item), item.label)),
    ...bands.map(({ color, text }) => entry(swatch(color), text)),
  ];
}
