// Draw the two-dimensional map of the documents on a plain canvas, with zoom, tooltips and
// selection. Plotly is not used because Streamlit builds a changed Plotly chart from nothing, which
// loses the zoom and, without a GPU, takes a second. Users' text is only ever set as textContent.
//
// canvas_map.py sends this data, whose map coordinates run from 0 to 1, with y upwards:
//   groups      [{ x, y, name, colour, size, documents, texts }], one for each colour of dot
//   labels      [{ x, y, text, colour, bold }]
//   has_legend  whether the groups' names are listed
//   selects     whether the user can select documents
//   map         a string that changes when the dots move
//   subject     if given, a string that changes when the documents' indices mean other documents
//   version     a number that changes whenever anything else does
// A "point" is [left, top], in pixels from the corner of the canvas.

// These lengths are in pixels.
const MARGIN = 24;
const HOVER_DISTANCE = 7;
const CLICK_DISTANCE = 4;
const LABEL_STEP = 8;
const TOOLTIP_OFFSET = 12;

const MAX_ROUND_DOTS = 12000; // More dots than this are drawn as squares, which is quicker.
const ZOOM_STEP = 1.6;
const MAX_ZOOM = 200;
const FOLLOWED_QUANTILES = [0.15, 0.85]; // A few strays must not keep the zoom from following.
const SAVED_PIXEL_RATIO = 3;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function appendElement(tag, className, parent, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

class CanvasMap {
  constructor(parent) {
    this.root = appendElement("div", "sd-map", parent);
    this.canvas = appendElement("canvas", "", this.root);
    this.canvas.setAttribute("role", "img");
    this.canvas.ariaLabel = "A map of the documents";
    // The overlay takes the pointer's events and shows the loop, so the dots need no repainting.
    this.overlay = appendElement("canvas", "", this.root);
    this.labels = appendElement("div", "sd-map-labels", this.root);
    this.legend = appendElement("div", "sd-map-legend", this.root);
    this.tooltip = appendElement("div", "sd-map-tip", this.root);
    this.tools = appendElement("div", "sd-map-tools", this.root);

    const getCentre = () => [this.width / 2, this.height / 2];
    this.addTool("+", "Zoom in", () => this.zoom(ZOOM_STEP, getCentre()));
    this.addTool("−", "Zoom out", () => this.zoom(1 / ZOOM_STEP, getCentre()));
    this.addTool("✥", "Drag to move the map, as with Shift", ({ target }) => {
      this.isPanToolOn = !this.isPanToolOn;
      target.ariaPressed = this.isPanToolOn;
    });
    this.addTool("⌂", "Show all", () => this.resetZoom());
    this.addTool("⤓", "Save as an image", () => this.saveImage());

    this.overlay.onpointerdown = event => this.startDrag(event);
    this.overlay.onpointermove = event => (this.path ? this.drag(event) : this.showTooltip(event));
    this.overlay.onpointerup = () => this.endDrag();
    this.overlay.onpointerleave = () => (this.tooltip.hidden = true);
    this.overlay.onwheel = event => {
      if (!this.data.selects) return; // Over a map that is only shown, the wheel scrolls the page.
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), [event.offsetX, event.offsetY]);
    };
    new ResizeObserver(() => this.redraw()).observe(this.root);
  }

  addTool(icon, title, onclick) {
    const button = appendElement("button", "", this.tools, icon);
    Object.assign(button, { title, ariaLabel: title, onclick });
  }

  // Show new data, keeping the zoom. If the dots have moved, it follows those that were in view.
  update(data, sendSelection) {
    if (data.version === this.data?.version) return;
    const isAnotherMap = data.map !== this.data?.map;
    const canFollow = isAnotherMap && this.scale > 1 && data.subject === this.data.subject;
    const inView = canFollow ? this.listDots().filter(dot => this.isInView(dot)) : [];
    this.data = data;
    this.sendSelection = selection => sendSelection({ ...selection, map: data.map });
    this.tooltip.hidden = true;
    this.labels.replaceChildren();
    for (const { text, colour, bold } of data.labels)
      appendElement(bold ? "b" : "span", "", this.labels, text).style.borderColor = colour;
    this.legend.replaceChildren();
    for (const { name, colour } of data.has_legend ? data.groups : [])
      appendElement("div", "", this.legend, name).style.borderColor = colour;
    if (!isAnotherMap) return this.redraw();
    this.path = null; // A loop that is half drawn was meant for other dots.
    this.zoomToDocuments(new Set(inView.map(dot => dot.document)));
  }

  // Return the highlighted dots, each as { x, y, document }.
  listDots() {
    return this.data.groups.flatMap(({ x, y, documents }) =>
      documents.map((document, index) => ({ x: x[index], y: y[index], document })));
  }

  isInView({ x, y }) {
    const left = this.toLeft(x), top = this.toTop(y);
    return left >= 0 && left <= this.width && top >= 0 && top <= this.height;
  }

  // Show most of a set of documents, no closer than before. With none, show the whole map.
  zoomToDocuments(documents) {
    const dots = this.listDots().filter(dot => documents.has(dot.document));
    const earlierScale = this.scale;
    this.resetZoom();
    if (!dots.length) return;
    const [[left, right], [top, bottom]] = [dot => this.toLeft(dot.x), dot => this.toTop(dot.y)]
      .map(toPixel => Float64Array.from(dots, toPixel).sort())
      .map(pixels => FOLLOWED_QUANTILES.map(share => pixels[Math.floor(share * pixels.length)]));
    const fit = Math.min(this.width / (right - left), this.height / (bottom - top)) / ZOOM_STEP;
    if (fit <= 1) return;
    this.scale = Math.min(fit, earlierScale);
    this.shift = [this.width - this.scale * (left + right), this.height - this.scale * (top + bottom)]
      .map(twice => twice / 2);
  }

  resetZoom() {
    this.scale = 1;
    this.shift = [0, 0];
    this.redraw();
  }

  // Zoom by a factor, so that what lies at the point `anchor` stays there.
  zoom(factor, anchor) {
    const scale = clamp(this.scale * factor, 1, MAX_ZOOM);
    this.shift = this.shift.map(
      (shift, axis) => anchor[axis] - ((anchor[axis] - shift) * scale) / this.scale);
    this.scale = scale;
    if (scale === 1) this.resetZoom();
    else this.redraw();
  }

  // These convert map coordinates to pixels, and a point back to map coordinates.
  toLeft = x => this.shift[0] + this.scale * (MARGIN + x * (this.width - 2 * MARGIN));
  toTop = y => this.shift[1] + this.scale * (this.height - MARGIN - y * (this.height - 2 * MARGIN));
  toCoordinates = ([left, top]) => [
    (left - this.toLeft(0)) / (this.toLeft(1) - this.toLeft(0)),
    (top - this.toTop(0)) / (this.toTop(1) - this.toTop(0)),
  ];

  // Paint at the next frame, once, however often this is called before then.
  redraw() {
    this.pendingFrame ??= requestAnimationFrame(() => {
      this.pendingFrame = null;
      this.width = this.root.clientWidth;
      this.height = this.root.clientHeight;
      this.paintDots(this.canvas, devicePixelRatio);
      this.clearCanvas(this.overlay, devicePixelRatio);
      this.placeLabels();
    });
  }

  // Give a canvas the map's size, which also empties it, and return its drawing context.
  clearCanvas(canvas, pixelRatio) {
    canvas.width = this.width * pixelRatio;
    canvas.height = this.height * pixelRatio;
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(pixelRatio, pixelRatio);
    return context;
  }

  // Paint every dot on a white ground, and return the drawing context.
  paintDots(canvas, pixelRatio) {
    const context = this.clearCanvas(canvas, pixelRatio);
    const { groups } = this.data;
    const isRound = groups.reduce((sum, { x }) => sum + x.length, 0) <= MAX_ROUND_DOTS;
    context.fillStyle = "white";
    context.fillRect(0, 0, this.width, this.height);
    context.globalAlpha = 0.75;
    for (const { x, y, colour, size } of groups) {
      const radius = (size / 2) * this.scale ** 0.25; // Dots grow far more slowly than the zoom.
      context.fillStyle = colour;
      x.forEach((_, index) => {
        const left = this.toLeft(x[index]), top = this.toTop(y[index]);
        if (isRound) {
          context.beginPath();
          context.arc(left, top, radius, 0, 2 * Math.PI);
          context.fill();
        } else {
          context.fillRect(left - radius, top - radius, 1.6 * radius, 1.6 * radius);
        }
      });
    }
    context.globalAlpha = 1;
    return context;
  }

  // Move each label up or down to the nearest free place. With none near, it waits for a zoom.
  placeLabels() {
    const labels = [...this.labels.children];
    // The tools count as two labels that are already placed.
    const occupied = [0, 12].map(top => ({ left: this.tools.offsetLeft, right: this.width, top }));
    // All sizes are read before any label moves, so that the browser lays out the page only once.
    const sizes = labels.map(label => [label.offsetWidth, label.offsetHeight]);
    this.data.labels.forEach(({ x, y }, index) => {
      const [width, height] = sizes[index];
      const centre = this.toLeft(x);
      const left = clamp(centre - width / 2, 0, this.width - width);
      const isClearOf = (box, top) =>
        left >= box.right || box.left >= left + width || Math.abs(box.top - top) > height;
      const isFree = top =>
        top >= 0 && top + height <= this.height && occupied.every(box => isClearOf(box, top));
      const top = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5]
        .map(step => this.toTop(y) - height / 2 + LABEL_STEP * step)
        .find(isFree);
      const isShown = top !== undefined && centre >= 0 && centre <= this.width;
      if (isShown) occupied.push({ left, right: left + width, top });
      Object.assign(labels[index].style, {
        visibility: isShown ? "" : "hidden",
        left: `${left}px`,
        top: `${top}px`,
      });
    });
  }

  // Return the group and index of the nearest dot that has a text. With none near, both are absent.
  findNearestDot([left, top]) {
    let nearest = { distance: HOVER_DISTANCE };
    for (const group of this.data.groups)
      group.texts.forEach((_, index) => {
        const distance = Math.hypot(
          this.toLeft(group.x[index]) - left, this.toTop(group.y[index]) - top);
        if (distance <= nearest.distance) nearest = { distance, group, index };
      });
    return nearest;
  }

  showTooltip({ offsetX, offsetY }) {
    const { group, index } = this.findNearestDot([offsetX, offsetY]);
    const { tooltip } = this;
    tooltip.hidden = !group;
    if (!group) return;
    tooltip.replaceChildren();
    appendElement("b", "", tooltip, group.name);
    appendElement("div", "", tooltip, group.texts[index]);
    // In the lower half of the map it stands above the pointer.
    const lift = offsetY > this.height / 2 ? tooltip.offsetHeight + 2 * TOOLTIP_OFFSET : 0;
    tooltip.style.left = `${Math.max(Math.min(offsetX, this.width - tooltip.offsetWidth), 0)}px`;
    tooltip.style.top = `${offsetY + TOOLTIP_OFFSET - lift}px`;
  }

  // A drag either pans the map or draws a loop. `path` holds its points while it lasts.
  startDrag(event) {
    this.overlay.setPointerCapture(event.pointerId);
    this.path = [[event.offsetX, event.offsetY]];
    this.isPanning = this.isPanToolOn || event.shiftKey || !this.data.selects;
    this.tooltip.hidden = true;
  }

  drag({ offsetX, offsetY }) {
    const [lastLeft, lastTop] = this.path.at(-1);
    this.path.push([offsetX, offsetY]);
    if (this.isPanning) {
      this.shift = [this.shift[0] + offsetX - lastLeft, this.shift[1] + offsetY - lastTop];
      this.redraw();
    } else {
      const segment = new Path2D(`M${lastLeft} ${lastTop}L${offsetX} ${offsetY}`);
      this.overlay.getContext("2d").stroke(segment);
    }
  }

  // Send the loop to Python or, if the pointer hardly moved, the document that was clicked.
  endDrag() {
    const { path } = this;
    this.path = null;
    if (!path || this.isPanning) return;
    this.clearCanvas(this.overlay, devicePixelRatio);
    const [startLeft, startTop] = path[0];
    const isClick = path.every(
      ([left, top]) => Math.hypot(left - startLeft, top - startTop) < CLICK_DISTANCE);
    if (!isClick) return this.sendSelection({ loop: path.map(this.toCoordinates) });
    const { group, index } = this.findNearestDot(path[0]);
    if (group) this.sendSelection({ document: group.documents[index] });
  }

  // Download the map as a PNG. The labels and the legend are HTML, so they are painted here too.
  saveImage() {
    const canvas = document.createElement("canvas");
    const context = this.paintDots(canvas, SAVED_PIXEL_RATIO);
    const origin = this.root.getBoundingClientRect();
    for (const label of [...this.labels.children, ...this.legend.children]) {
      const style = getComputedStyle(label);
      if (style.visibility === "hidden") continue;
      const { x, y, width, height } = label.getBoundingClientRect();
      const left = x - origin.x, top = y - origin.y;
      const stripeWidth = parseFloat(style.borderLeftWidth);
      context.font = style.font;
      context.textBaseline = "middle";
      context.fillStyle = style.backgroundColor;
      context.fillRect(left, top, width, height);
      context.fillStyle = style.borderLeftColor;
      context.fillRect(left, top, stripeWidth, height);
      context.fillStyle = style.color;
      context.fillText(label.textContent, left + stripeWidth + 3, top + height / 2);
    }
    const link = document.createElement("a");
    Object.assign(link, { href: canvas.toDataURL(), download: "sd2c-map.png" }).click();
  }
}

// Streamlit calls this after every rerun. The map stays on its element, and so keeps its zoom.
export default ({ data, parentElement, setTriggerValue }) => {
  parentElement.canvasMap ??= new CanvasMap(parentElement);
  parentElement.canvasMap.update(data, selection => setTriggerValue("chosen", selection));
};
