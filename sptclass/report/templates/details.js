// What is known of one clicked piece of a track.

function reasons(pieces, piece) {
  const items = (pieces.why?.[piece] || "").split("; ").filter(Boolean).map((reason) => {
    const meaning = cell.meanings[reason.split(" = ")[0]];
    return html("li", {}, html("b", {}, reason), meaning ? `: ${meaning}` : "");
  });
  return html("ul", { class: "why" }, ...items);
}

function probabilities(pieces, piece) {
  const rows = cell.classes.filter(({ name }) => pieces[`p_${name}`]).map(({ name, colour }) => {
    const percent = 100 * pieces[`p_${name}`][piece];
    const bar = html("div", { class: "bar" }, html("b", { style: `width:${percent}%;background:${colour}` }));
    return html("tr", {}, ...[name, bar, `${percent.toFixed(0)}%`].map((part) => html("td", {}, part)));
  });
  return html("table", { class: "full", id: "probabilities" }, ...rows);
}

function figures(pieces, piece) {
  const own = cell.ownFigures[cell.classes[pieces.class[piece]].name];
  const wanted = [["d_um2_s", "D", "µm²/s"], ["alpha", "α", ""], ["loc_error_um", "error", "µm"], own ?? []];
  const known = wanted.filter(([column]) => Number.isFinite(pieces[column]?.[piece]));
  const texts = known.map(([column, name, unit]) => `${name} ${short(pieces[column][piece], 2)} ${unit}`.trim());
  return html("p", {}, texts.join(" · "));
}

function msdChart(start, stop, colour) {
  const line = { ...meanSquaredDisplacement(start, stop), colour };
  const chart = lineChart([line], { xLabel: `Lag (${timeUnit})`, yLabel: `MSD (${lengthUnit}²)`, width: 290, height: 150 });
  chart.id = "msd";
  return chart;
}

function trackTimeline(pieces, track) {
  const xRange = [frames[trackStarts[track]], frames[trackStarts[track + 1] - 1] + 1];
  const options = { xRange, yRange: [0, 1], yTicks: [], xLabel: "Frame", width: 290, height: 56 };
  const { chart, toX, toY } = axes(options);
  pieces.track.forEach((owner, piece) => {
    if (owner === track) chart.append(timeBlock(pieces, piece, toX, toY(1), toY(0) - toY(1) - 1));
  });
  return chart;
}

function timeBlock(pieces, piece, toX, y, height) {
  const [left, right] = [toX(pieces.first_frame[piece]), toX(pieces.last_frame[piece] + 1)];
  const block = { x: left, y, width: Math.max(right - left - 1, 0.5), height, fill: colourOf(pieces.class[piece]) };
  return svg("rect", { ...block, "data-piece": piece });
}

function describe(pieces, { track, piece, start, stop }) {
  const span = `Frames ${frames[start]} to ${frames[stop - 1]}, ${stop - start} points`;
  const heading = (...words) => html("h3", {}, ...words);
  if (piece < 0) {
    const note = html("p", { class: "hint" }, `${span}. This part is too short to classify.`);
    return [heading(`Track ${cell.trackIds[track]}`), note, msdChart(start, stop, "#5b6675")];
  }
  const label = pieces.class[piece];
  const { name, meaning, colour } = cell.classes[label];
  const doubt = pieces.confident?.[piece] === false ? `. Not confident: ${pieces.doubt?.[piece] || "no class is clear"}` : "";
  return [
    heading(dot(label), `Track ${cell.trackIds[track]}: ${name}, ${meaning}`),
    html("p", { class: "hint" }, span + doubt),
    probabilities(pieces, piece),
    figures(pieces, piece),
    msdChart(start, stop, colour),
    trackTimeline(pieces, track),
    reasons(pieces, piece),
  ];
}
