// Small charts as SVG. Text only ever enters the page as text nodes.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const short = (value, digits = 3) => String(+value.toPrecision(digits)).replace("-", "−");
const dot = (label) => html("span", { class: "dot", style: `background:${colourOf(label)}` });

// The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

function ticks([low, high]) {
  const step = roundStep((high - low) / 2.2);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

function rangeOf(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  return [low, high > low ? high : low + 1];
}

// Axes with their ticks and names, and the functions that place values on them.
function axes({ xRange, yRange, xLabel, yLabel, xTicks, yTicks, width = 260, height = 165 }) {
  const [left, right, top, bottom] = [yLabel ? 58 : 12, width - 14, 8, height - 34];
  const toX = (x) => left + ((x - xRange[0]) / (xRange[1] - xRange[0])) * (right - left);
  const toY = (y) => bottom - ((y - yRange[0]) / (yRange[1] - yRange[0])) * (bottom - top);
  const text = (x, y, words, anchor = "middle", more = {}) =>
    svg("text", { x, y, "text-anchor": anchor, ...more }, words);
  const chart = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (const y of yTicks ?? ticks(yRange)) {
    chart.append(svg("path", { d: `M${left} ${toY(y)}H${right}`, stroke: "#e8ebef" }));
    chart.append(text(left - 5, toY(y) + 4, short(y), "end"));
  }
  for (const x of xTicks ?? ticks(xRange)) {
    chart.append(svg("path", { d: `M${toX(x)} ${bottom}v4`, stroke: "#8a94a1" }));
    chart.append(text(toX(x), bottom + 15, short(x, 6)));
  }
  chart.append(svg("path", { d: `M${left} ${bottom}H${right}`, stroke: "#8a94a1" }));
  chart.append(text((left + right) / 2, height - 4, xLabel));
  if (yLabel) chart.append(text(-(top + bottom) / 2, 11, yLabel, "middle", { transform: "rotate(-90)" }));
  return { chart, toX, toY };
}

const polyline = (points, colour, width) =>
  svg("polyline", { points: points.join(" "), fill: "none", stroke: colour, "stroke-width": width, "stroke-linejoin": "round" });

function lineChart(lines, options) {
  const all = (axis) => lines.flatMap((line) => [...line[axis]]);
  const { chart, toX, toY } = axes({ xRange: rangeOf(all("x")), yRange: rangeOf(all("y")), ...options });
  for (const { x, y, colour } of lines) {
    chart.append(polyline([...x].map((value, i) => [toX(value), toY(y[i])]), colour, 1.7));
  }
  return chart;
}

// Equal bins over `xRange`, and a dashed line at `mark` if there is one.
function histogram(counts, colour, { mark, ...options }) {
  const yRange = options.yRange ?? rangeOf(counts);
  const { chart, toX, toY } = axes({ yRange, ...options });
  const [left, right] = options.xRange.map(toX);
  const width = (right - left) / counts.length;
  counts.forEach((count, i) => {
    const bar = { x: left + i * width + 0.4, y: toY(count), width: width - 0.8, height: toY(0) - toY(count) };
    chart.append(svg("rect", { ...bar, fill: colour }));
  });
  if (mark) {
    const d = `M${toX(mark)} ${toY(0)}V${toY(yRange[1])}`;
    chart.append(svg("path", { d, stroke: "#b3261e", "stroke-dasharray": "4 3" }));
  }
  return chart;
}

// A run of points on its own, with a ring at its start and a scale bar.
function pathChart(start, stop, colour) {
  const [x, y] = [xs, ys].map((values) => [...values.subarray(start, stop)]);
  const [xBounds, yBounds] = [x, y].map((values) => [
    values.reduce((a, b) => Math.min(a, b)),
    values.reduce((a, b) => Math.max(a, b)),
  ]);
  const extent = Math.max(xBounds[1] - xBounds[0], yBounds[1] - yBounds[0]) || 1;
  const place = (value, [low, high], centre) => centre + ((value - (low + high) / 2) / extent) * 98;
  const points = x.map((value, i) => [place(value, xBounds, 65), place(y[i], yBounds, 55)]);
  const bar = roundStep(0.6 * extent * lengthScale);
  const barWidth = (bar / lengthScale / extent) * 98;
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 130 124", role: "img" },
    polyline(points, colour, 1.1),
    svg("circle", { cx: points[0][0], cy: points[0][1], r: 2.5, fill: "#fff", stroke: "#1c2430" }),
    svg("path", { d: `M8 116h${barWidth}`, stroke: "#1c2430", "stroke-width": 2 }),
    svg("text", { x: 12 + barWidth, y: 120 }, `${short(bar)} ${lengthUnit}`),
  );
}
