// The charts below the viewer: typical segments, quality, and what happens along the tracks.

const GREY_BLUE = "#7d93ab";
const RIPLEY_STEPS = 40;
const TIMELINE_ROWS = 80;
const HELD_CLASSES = ["OU", "CTRW", "immobile"];

function typicalRow(label, { piece, angles, ripley }, tallest) {
  const { name, meaning, colour } = cell.classes[label];
  const { start, stop, track } = cell.segments;
  const link = html("a", { href: "#tracks" }, `track ${cell.trackIds[track[piece]]}`);
  link.onclick = (event) => {
    event.preventDefault();
    viewer.reveal("segments", piece);
  };
  const curve = [0, ...ripley.subarray(0, RIPLEY_STEPS)];
  return html(
    "div",
    { class: "typical" },
    pathChart(start[piece], stop[piece], colour),
    histogram(angles, colour, {
      xRange: [-180, 180], yRange: [0, tallest], xTicks: [-180, -90, 0, 90, 180],
      xLabel: "Turning angle (°)", yLabel: "Density", height: 125,
    }),
    lineChart([{ x: [...curve.keys()], y: curve, colour }], {
      yRange: [0, 1], yTicks: [0, 0.5, 1], xLabel: "Distance (mean steps)", yLabel: "Ripley", height: 125,
    }),
    html("div", {}, html("h3", {}, dot(label), `${name}, ${meaning} · `, link), reasons(cell.segments, piece)),
  );
}

function addTypical() {
  const tallest = Math.max(0.01, ...Object.values(cell.typical).flatMap(({ angles }) => [...angles]));
  cell.classes.forEach(({ name }, label) => {
    if (cell.typical[name]) byId("typical").append(typicalRow(label, cell.typical[name], tallest));
  });
}

function addQuality({ firstFrame, framesPerPoint, spots, drift, steps, longestStep, linkDistance, fractions }) {
  const add = (chart, caption) => byId("quality").append(html("figure", {}, chart, html("figcaption", {}, caption)));
  const x = [...spots.keys()].map((i) => firstFrame + i * framesPerPoint);
  const overTime = { xRange: [x[0], x.at(-1)], xLabel: "Frame" };
  if (x.length > 1) {
    add(lineChart([{ x, y: spots, colour: GREY_BLUE }], { ...overTime, yLabel: "Spots" }), "Spots over time. A steady fall is bleaching.");
  }
  if (steps) {
    const options = { xRange: [0, longestStep], mark: linkDistance, xLabel: "Step (px)", yLabel: "Steps" };
    add(histogram(steps, GREY_BLUE, options), linkDistance ? "Steps should die out before the dashed link distance." : "Steps from one frame to the next.");
  }
  if (fractions) {
    const options = { xRange: [-0.5, 0.5], xTicks: [-0.5, 0, 0.5], xLabel: "Place within a pixel", yLabel: "Positions" };
    add(histogram(fractions, GREY_BLUE, options), "Flat is good; a peak is pixel locking.");
  }
  if (drift) {
    const lines = [{ x, y: drift[0], colour: "#1c2430" }, { x, y: drift[1], colour: GREY_BLUE }];
    add(lineChart(lines, { ...overTime, yLabel: "Drift (px)" }), "The drift that was removed: x dark, y light.");
  }
}

function addTimeline(states) {
  const all = [...piecesByTrack(states).values()];
  const firstFrame = (pieces) => states.first_frame[pieces[0]];
  const lastFrame = (pieces) => states.last_frame[pieces.at(-1)] + 1;
  const duration = (pieces) => lastFrame(pieces) - firstFrame(pieces);
  const rows = all.sort((a, b) => duration(b) - duration(a)).slice(0, TIMELINE_ROWS);
  rows.sort((a, b) => firstFrame(a) - firstFrame(b) || states.class[a[0]] - states.class[b[0]]);
  const { chart, toX, toY } = axes({
    xRange: [firstFrame(rows[0]), Math.max(...rows.map(lastFrame))], yRange: [rows.length, 0], yTicks: [],
    xLabel: "Frame", width: 520, height: Math.min(42 + 14 * rows.length, 520),
  });
  rows.forEach((pieces, row) => {
    for (const piece of pieces) {
      const block = timeBlock(states, piece, toX, toY(row), 0.8 * (toY(1) - toY(0)));
      block.append(svg("title", {}, `Track ${cell.trackIds[states.track[piece]]}: ${cell.classes[states.class[piece]].name}`));
      block.onclick = () => viewer.reveal("states", piece);
      chart.append(block);
    }
  });
  byId("timeline").append(chart);
  const which = all.length > rows.length ? `each of the ${rows.length} longest tracks; the others' timelines show when clicked above` : "each track";
  byId("timeline-note").textContent = `A row for ${which}.`;
}

// The centre of a run of points, and their root mean squared distance from it.
function territory(start, stop) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const [x, y] = [xs.subarray(start, stop), ys.subarray(start, stop)];
  const [centreX, centreY] = [mean(x), mean(y)];
  return [centreX, centreY, Math.sqrt(mean(x.map((value, i) => (value - centreX) ** 2 + (y[i] - centreY) ** 2)))];
}

function drawMap(states) {
  const field = new Field(byId("map"), 530);
  const { context } = field;
  field.drawBackground();
  states.class.forEach((label, piece) => {
    if (!HELD_CLASSES.includes(cell.classes[label].name)) return;
    const [x, y, radius] = territory(states.start[piece], states.stop[piece]);
    context.beginPath();
    context.arc(field.toX(x), field.toY(y), Math.max(radius * field.scale, 3 * field.pixel), 0, 2 * Math.PI);
    context.fillStyle = `${colourOf(label)}66`;
    context.fill();
    field.stroke(colourOf(label), 1.2);
  });
  field.drawScaleBar();
}

addTypical();
addQuality(cell.quality);
if (cell.states?.track.length) {
  addTimeline(cell.states);
  pictureLoaded.then(() => drawMap(cell.states));
}
