"use strict";
// The cell's data, unpacked. A piece is a segment or a stretch: a run of one track's points.

const byId = (id) => document.getElementById(id);

function unpack(key, value) {
  if (!value?.packed) return value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return value.packed === "<f4" ? new Float32Array(bytes.buffer) : new Int32Array(bytes.buffer);
}

const cell = JSON.parse(byId("drawing").textContent, unpack);
const { x: xs, y: ys, frame: frames, trackStarts } = cell;
const UNCLASSIFIED = cell.classes.length;
const colourOf = (label) => cell.classes[label]?.colour ?? "#f2f2f2";
const lengthUnit = cell.umPerUnit ? "µm" : cell.unit === "px" ? "px" : "units";
const lengthScale = cell.umPerUnit ?? 1;
const timeUnit = cell.secondsPerFrame ? "s" : "frames";
const timeScale = cell.secondsPerFrame ?? 1;

// The first index from `low` up to `high` whose value is at least `wanted`.
function firstAtLeast(values, wanted, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

const trackOfPoint = (point) => firstAtLeast(trackStarts, point + 1) - 1;

// Give the pieces their ranges of points, and every point its piece and its class.
function locate(pieces) {
  const count = pieces.track.length;
  pieces.start = new Int32Array(count);
  pieces.stop = new Int32Array(count);
  pieces.ofPoint = new Int32Array(xs.length).fill(-1);
  pieces.labelOfPoint = new Uint8Array(xs.length).fill(UNCLASSIFIED);
  pieces.track.forEach((track, piece) => {
    const at = (frame) => firstAtLeast(frames, frame, trackStarts[track], trackStarts[track + 1]);
    const [start, stop] = [at(pieces.first_frame[piece]), at(pieces.last_frame[piece] + 1)];
    [pieces.start[piece], pieces.stop[piece]] = [start, stop];
    pieces.ofPoint.fill(piece, start, stop);
    pieces.labelOfPoint.fill(pieces.class[piece], start, stop);
  });
}
for (const pieces of [cell.segments, cell.states]) if (pieces) locate(pieces);

// The pieces of each track that has any.
function piecesByTrack(pieces) {
  const found = new Map();
  pieces.track.forEach((track, piece) => found.get(track)?.push(piece) ?? found.set(track, [piece]));
  return found;
}

// Lags come from frame numbers, so a gap is no one-frame step and a lag with no pair is left out.
function meanSquaredDisplacement(start, stop) {
  const longest = Math.min(Math.max((frames[stop - 1] - frames[start]) >> 2, 4), 100);
  const sums = new Float64Array(longest + 1);
  const counts = new Int32Array(longest + 1);
  for (let i = start; i < stop; i++) {
    for (let j = i + 1; j < stop && frames[j] - frames[i] <= longest; j++) {
      sums[frames[j] - frames[i]] += (xs[j] - xs[i]) ** 2 + (ys[j] - ys[i]) ** 2;
      counts[frames[j] - frames[i]]++;
    }
  }
  const lags = [...counts.keys()].filter((lag) => counts[lag]);
  return {
    x: lags.map((lag) => lag * timeScale),
    y: lags.map((lag) => (sums[lag] / counts[lag]) * lengthScale ** 2),
  };
}
