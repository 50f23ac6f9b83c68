// The tracks over the cell: filtering by class, zooming and clicking.

const POINTS_AT_ONCE = 30000; // then the browser may draw and answer the user
const CLICK_REACH = 14; // page pixels

const viewer = {
  field: new Field(byId("tracks")),
  pieces: cell.states ?? cell.segments,
  shown: new Array(UNCLASSIFIED + 1).fill(true),
  selected: null,
  drawing: 0,

  // Runs of one track's points that have one class. Each goes on to the next run's first point.
  *runs(label) {
    const labels = this.pieces.labelOfPoint;
    for (let track = 0; track < cell.trackIds.length; track++) {
      const end = trackStarts[track + 1];
      for (let start = trackStarts[track], stop; start < end; start = stop) {
        for (stop = start + 1; stop < end && labels[stop] === labels[start]; ) stop++;
        if (labels[start] === label) yield [start, Math.min(stop + 1, end)];
      }
    }
  },

  // Classes take turns, so that in a crowded field none hides the others.
  *strokes() {
    const labels = cell.classes.map((_, label) => label).filter((label) => this.shown[label]);
    if (this.shown[UNCLASSIFIED]) for (const run of this.runs(UNCLASSIFIED)) yield [UNCLASSIFIED, run];
    const turns = labels.flatMap((label) => {
      const runs = [...this.runs(label)];
      return runs.map((run, i) => [label, run, i / runs.length]);
    });
    yield* turns.sort((a, b) => a[2] - b[2]);
  },

  async draw() {
    const { field } = this;
    const drawing = ++this.drawing;
    const width = Math.min((xs.length > 2e5 ? 0.5 : xs.length > 2e4 ? 0.9 : 1.2) * (field.scale / field.leastScale) ** 0.3, 2);
    field.canvas.dataset.drawn = "";
    field.drawBackground();
    this.drawSelection();
    let budget = POINTS_AT_ONCE;
    for (const [label, [start, stop]] of this.strokes()) {
      field.context.beginPath();
      field.trace(start, stop, field.context, xs.length > 2e5 ? 4 : 1);
      field.stroke(colourOf(label) + (label === UNCLASSIFIED && this.pieces.track.length ? "48" : ""), width);
      if ((budget -= stop - start) > 0) continue;
      await new Promise((resume) => setTimeout(resume));
      if (drawing !== this.drawing) return;
      budget = POINTS_AT_ONCE;
    }
    field.drawScaleBar();
    field.canvas.dataset.drawn = "yes";
  },

  drawSelection() {
    const { field, selected } = this;
    const layer = Object.assign(byId("highlight"), { width: field.canvas.width, height: field.canvas.height });
    if (!selected) return;
    const context = layer.getContext("2d");
    context.beginPath();
    field.trace(selected.start, selected.stop, context);
    field.stroke("#fff", 4, context);
    field.stroke(selected.piece < 0 ? "#5b6675" : colourOf(this.pieces.class[selected.piece]), 1.6, context);
  },

  selectPoint(point) {
    const { ofPoint } = this.pieces;
    const [track, piece] = [trackOfPoint(point), ofPoint[point]];
    let [start, stop] = [point, point + 1];
    while (start > trackStarts[track] && ofPoint[start - 1] === piece) start--;
    while (stop < trackStarts[track + 1] && ofPoint[stop] === piece) stop++;
    this.selected = { track, piece, start, stop };
    byId("details").replaceChildren(...describe(this.pieces, this.selected));
    this.drawSelection();
  },

  selectNear([x, y]) {
    const { field, shown } = this;
    const labels = this.pieces.labelOfPoint;
    let [best, least] = [-1, (CLICK_REACH * field.pixel) ** 2];
    for (let i = 0; i < xs.length; i++) {
      const distance = (field.toX(xs[i]) - x) ** 2 + (field.toY(ys[i]) - y) ** 2;
      if (distance < least && shown[labels[i]]) [best, least] = [i, distance];
    }
    if (best >= 0) this.selectPoint(best);
  },

  // The next piece, in either direction, of a class that is shown.
  step(direction) {
    const count = this.pieces.track.length;
    const from = Math.max(this.selected?.piece ?? 0, 0);
    for (let n = 1; n <= count; n++) {
      const piece = (from + direction * n + count) % count;
      if (this.shown[this.pieces.class[piece]]) return this.selectPoint(this.pieces.start[piece]);
    }
  },

  usePieces(mode) {
    this.pieces = cell[(byId("mode").value = mode)];
    if (this.selected) this.selectPoint(this.selected.start);
    this.draw();
  },

  // Show a piece that was clicked elsewhere on the page.
  reveal(mode, piece) {
    this.usePieces(mode);
    this.selectPoint(this.pieces.start[piece]);
    this.field.canvas.scrollIntoView({ behavior: "smooth", block: "center" });
  },
};

function addFilters() {
  [...cell.classes, { name: "too short", meaning: "not classified" }].forEach(({ name, meaning }, label) => {
    const box = html("input", { type: "checkbox", checked: "", value: name });
    box.onchange = () => {
      viewer.shown[label] = box.checked;
      viewer.draw();
    };
    const mark = label === UNCLASSIFIED ? html("span", { class: "dot", style: "background:#d5d9de" }) : dot(label);
    byId("filters").append(html("label", { class: "chip", title: meaning }, box, mark, name));
  });
}

function addGestures({ field }) {
  const { canvas } = field;
  let held = null;
  canvas.onpointerdown = (event) => {
    held = { at: field.pointer(event), moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!held) return;
    const at = field.pointer(event);
    const [dx, dy] = [at[0] - held.at[0], at[1] - held.at[1]];
    if (!held.moved && Math.hypot(dx, dy) < 4 * field.pixel) return;
    [field.left, field.top, held] = [field.left + dx, field.top + dy, { at, moved: true }];
    viewer.draw();
  };
  canvas.onpointerup = (event) => {
    if (held && !held.moved) viewer.selectNear(field.pointer(event));
    held = null;
  };
  canvas.onpointercancel = () => (held = null);
  canvas.ondblclick = (event) => zoom(2, field.pointer(event));
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), field.pointer(event));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

function zoom(factor, centre) {
  viewer.field.zoom(factor, centre);
  viewer.draw();
}

function addButtons() {
  byId("zoom-in").onclick = () => zoom(2);
  byId("zoom-out").onclick = () => zoom(0.5);
  byId("reset").onclick = () => zoom(0);
  byId("previous").onclick = () => viewer.step(-1);
  byId("next").onclick = () => viewer.step(1);
  byId("save").onclick = () => html("a", { href: viewer.field.canvas.toDataURL(), download: "tracks.png" }).click();
  byId("mode").hidden = !cell.states;
  byId("mode").onchange = (event) => viewer.usePieces(event.target.value);
  byId("track-id").oninput = (event) => {
    const track = cell.trackIds.indexOf(event.target.value.trim());
    if (track >= 0) viewer.selectPoint(trackStarts[track]);
  };
}

addFilters();
addGestures(viewer);
addButtons();
const firstTypical = cell.classes.map(({ name }) => cell.typical[name]).find(Boolean);
if (xs.length) viewer.selectPoint(firstTypical ? cell.segments.start[firstTypical.piece] : 0);
pictureLoaded.then(() => viewer.draw());
