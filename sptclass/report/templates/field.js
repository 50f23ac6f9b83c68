// A canvas that shows the field of view: the picture, the cell's outline and a scale bar.

const picture = cell.picture && Object.assign(new Image(), { src: cell.picture.url });
const pictureLoaded = picture ? picture.decode().catch(() => {}) : Promise.resolve();

class Field {
  constructor(canvas, pageWidth = 760) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.pixel = 2; // canvas pixels to a pixel of the page, so that it prints sharply
    const shape = Math.min(Math.max(cell.size[1] / cell.size[0], 0.4), 1);
    canvas.width = pageWidth * this.pixel;
    canvas.height = Math.round(canvas.width * shape);
    this.showWhole();
  }

  showWhole() {
    const { width, height } = this.canvas;
    this.scale = this.leastScale = Math.min(width / cell.size[0], height / cell.size[1]);
    this.left = (width - cell.size[0] * this.scale) / 2;
    this.top = (height - cell.size[1] * this.scale) / 2;
  }

  zoom(factor, [x, y] = [this.canvas.width / 2, this.canvas.height / 2]) {
    const scale = Math.min(this.scale * factor, 300 * this.leastScale);
    if (scale <= this.leastScale) return this.showWhole();
    this.left = x - ((x - this.left) * scale) / this.scale;
    this.top = y - ((y - this.top) * scale) / this.scale;
    this.scale = scale;
  }

  toX(x) { return this.left + x * this.scale; }
  toY(y) { return this.top + y * this.scale; }

  pointer(event) {
    const box = this.canvas.getBoundingClientRect();
    const ratio = this.canvas.width / box.width;
    return [(event.clientX - box.left) * ratio, (event.clientY - box.top) * ratio];
  }

  drawBackground() {
    const { context, canvas, scale } = this;
    context.fillStyle = "#0d1014";
    context.fillRect(0, 0, canvas.width, canvas.height);
    if (picture?.naturalWidth) {
      const [x, y, width, height] = cell.picture.box;
      context.globalAlpha = 0.5; // dimmed, so that the tracks stand out
      context.drawImage(picture, this.toX(x), this.toY(y), width * scale, height * scale);
      context.globalAlpha = 1;
    }
    for (const outline of cell.outlines) {
      context.beginPath();
      for (const [x, y] of outline) context.lineTo(this.toX(x), this.toY(y));
      context.closePath();
      this.stroke("#ffffffaa", 1);
    }
  }

  drawScaleBar() {
    const { context, canvas, pixel } = this;
    const length = roundStep(((canvas.width / 5) * lengthScale) / this.scale);
    const width = (length / lengthScale) * this.scale;
    const [x, y] = [canvas.width - 20 * pixel - width, canvas.height - 18 * pixel];
    context.fillStyle = "#0d1014cc";
    context.fillRect(x - 8 * pixel, y - 23 * pixel, width + 16 * pixel, 33 * pixel);
    context.fillStyle = "#fff";
    context.fillRect(x, y, width, 3 * pixel);
    context.font = `${14 * pixel}px sans-serif`;
    context.textAlign = "center";
    context.fillText(`${short(length)} ${lengthUnit}`, x + width / 2, y - 6 * pixel);
  }

  // Add points to the current path, but for those too near the last one to be seen.
  trace(start, stop, context = this.context, nearest = 1) {
    let [lastX, lastY] = [this.toX(xs[start]), this.toY(ys[start])];
    context.moveTo(lastX, lastY);
    for (let i = start + 1; i < stop; i++) {
      const x = this.toX(xs[i]), y = this.toY(ys[i]);
      if (Math.abs(x - lastX) + Math.abs(y - lastY) < nearest && i < stop - 1) continue;
      context.lineTo((lastX = x), (lastY = y));
    }
  }

  stroke(colour, width, context = this.context) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width * this.pixel, lineJoin: "round", lineCap: "round" });
    context.stroke();
  }
}
