// The flat map on a plain canvas. Streamlit builds a changed Plotly chart from nothing, which
// loses the zoom and, without a GPU, takes a second. Users' text is only ever set as textContent.
const MARGIN = 24, NEAR = 7, FEW_ENOUGH_FOR_CIRCLES = 12000;

const element = (name, kind, parent, text = "") =>
  parent.appendChild(Object.assign(document.createElement(name), { className: kind, textContent: text }));

class Dots {
  constructor(parent) {
    this.root = element("div", "sd-map", parent);
    [this.canvas, this.pen] = [element("canvas", "", this.root), element("canvas", "", this.root)];
    this.canvas.setAttribute("role", "img");
    this.canvas.ariaLabel = "A map of the documents";
    [this.labels, this.legend, this.tip, this.tools] = ["labels", "legend", "tip", "tools"].map(
      kind => element("div", `sd-map-${kind}`, this.root));
    const middle = () => [this.width / 2, this.height / 2];
    this.tool("+", "Zoom in", () => this.zoom(1.6, middle()));
    this.tool("−", "Zoom out", () => this.zoom(1 / 1.6, middle()));
    this.tool("✥", "Drag to move the map, as with Shift", ({ target }) => {
      target.ariaPressed = this.moves = !this.moves;
    });
    this.tool("⌂", "Show all", () => this.showAll());
    this.tool("⤓", "Save as an image", () => this.save());
    this.pen.onpointerdown = event => this.press(event);
    this.pen.onpointermove = event => (this.path ? this.drag(event) : this.hover(event));
    this.pen.onpointerup = () => this.release();
    this.pen.onpointerleave = () => (this.tip.hidden = true);
    this.pen.onwheel = event => {
      if (!this.data.selects) return; // there the wheel scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), [event.offsetX, event.offsetY]);
    };
    new ResizeObserver(() => this.redraw()).observe(this.root);
  }

  tool(sign, title, onclick) {
    Object.assign(element("button", "", this.tools, sign), { title, ariaLabel: title, onclick });
  }

  show(data, send) {
    if (data.version === this.data?.version) return;
    const isAnotherMap = data.map !== this.data?.map;
    Object.assign(this, { data, send });
    this.tip.hidden = true;
    this.labels.replaceChildren();
    for (const { text, colour, bold } of data.labels)
      element(bold ? "b" : "span", "", this.labels, text).style.borderColor = colour;
    this.legend.replaceChildren();
    for (const { name, colour } of data.has_legend ? data.groups : [])
      element("div", "", this.legend, name).style.borderColor = colour;
    isAnotherMap ? this.showAll() : this.redraw();
  }

  showAll() {
    Object.assign(this, { scale: 1, shift: [0, 0] });
    this.redraw();
  }

  zoom(factor, around) {
    const scale = Math.min(Math.max(this.scale * factor, 1), 200);
    this.shift = this.shift.map((s, axis) => around[axis] - ((around[axis] - s) * scale) / this.scale);
    this.scale = scale;
    scale === 1 ? this.showAll() : this.redraw();
  }

  // Places run from 0 to 1, with y upwards.
  left = x => this.shift[0] + this.scale * (MARGIN + x * (this.width - 2 * MARGIN));
  top = y => this.shift[1] + this.scale * (this.height - MARGIN - y * (this.height - 2 * MARGIN));
  place = ([left, top]) => [
    (left - this.left(0)) / (this.left(1) - this.left(0)),
    (top - this.top(0)) / (this.top(1) - this.top(0)),
  ];

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      [this.frame, this.width, this.height] = [null, this.root.clientWidth, this.root.clientHeight];
      this.paint(this.canvas, devicePixelRatio);
      this.blank(this.pen, devicePixelRatio);
      this.placeLabels();
    });
  }

  blank(canvas, sharpness) {
    [canvas.width, canvas.height] = [this.width * sharpness, this.height * sharpness];
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(sharpness, sharpness);
    return context;
  }

  paint(canvas, sharpness) {
    const context = this.blank(canvas, sharpness), { groups } = this.data;
    const isRound = groups.reduce((sum, { x }) => sum + x.length, 0) <= FEW_ENOUGH_FOR_CIRCLES;
    context.fillStyle = "white";
    context.fillRect(0, 0, this.width, this.height);
    context.globalAlpha = 0.75;
    for (const { x, y, colour, size } of groups) {
      const radius = (size / 2) * this.scale ** 0.25;
      context.fillStyle = colour;
      x.forEach((_, at) => {
        const left = this.left(x[at]), top = this.top(y[at]);
        if (!isRound) return context.fillRect(left - radius, top - radius, 1.6 * radius, 1.6 * radius);
        context.beginPath();
        context.arc(left, top, radius, 0, 2 * Math.PI);
        context.fill();
      });
    }
    context.globalAlpha = 1;
    return context;
  }

  // A label moves up or down to the nearest free place. With none near, it waits for a zoom.
  placeLabels() {
    const labels = [...this.labels.children];
    const taken = [0, 12].map(top => ({ left: this.tools.offsetLeft, right: this.width, top }));
    const sizes = labels.map(label => [label.offsetWidth, label.offsetHeight]);
    this.data.labels.forEach(({ x, y }, at) => {
      const [width, height] = sizes[at], middle = this.left(x);
      const left = Math.min(Math.max(middle - width / 2, 0), this.width - width);
      const isFree = top => top >= 0 && top + height <= this.height && taken.every(
        o => left >= o.right || o.left >= left + width || Math.abs(o.top - top) > height);
      const top = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5]
        .map(step => this.top(y) - height / 2 + 8 * step).find(isFree);
      const isShown = top !== undefined && middle >= 0 && middle <= this.width;
      if (isShown) taken.push({ left, right: left + width, top });
      Object.assign(labels[at].style, {
        visibility: isShown ? "" : "hidden", left: `${left}px`, top: `${top}px` });
    });
  }

  nearest([left, top]) {
    let best = { distance: NEAR };
    for (const group of this.data.groups)
      group.texts.forEach((_, at) => {
        const distance = Math.hypot(this.left(group.x[at]) - left, this.top(group.y[at]) - top);
        if (distance <= best.distance) best = { distance, group, at };
      });
    return best;
  }

  hover({ offsetX, offsetY }) {
    const { group, at } = this.nearest([offsetX, offsetY]);
    if ((this.tip.hidden = !group)) return;
    this.tip.replaceChildren();
    element("b", "", this.tip, group.name);
    element("div", "", this.tip, group.texts[at]);
    const above = offsetY > this.height / 2 ? this.tip.offsetHeight + 24 : 0;
    this.tip.style.left = `${Math.max(Math.min(offsetX, this.width - this.tip.offsetWidth), 0)}px`;
    this.tip.style.top = `${offsetY + 12 - above}px`;
  }

  press(event) {
    this.pen.setPointerCapture(event.pointerId);
    this.path = [[event.offsetX, event.offsetY]];
    this.isMoving = this.moves || event.shiftKey || !this.data.selects;
    this.tip.hidden = true;
  }

  drag({ offsetX, offsetY }) {
    const [left, top] = this.path.at(-1), context = this.pen.getContext("2d");
    this.path.push([offsetX, offsetY]);
    if (this.isMoving) {
      this.shift = [this.shift[0] + offsetX - left, this.shift[1] + offsetY - top];
      return this.redraw();
    }
    context.stroke(new Path2D(`M${left} ${top}L${offsetX} ${offsetY}`));
  }

  release() {
    const path = this.path;
    this.path = null;
    if (!path || this.isMoving) return;
    this.blank(this.pen, devicePixelRatio);
    const isClick = path.every(([left, top]) => Math.hypot(left - path[0][0], top - path[0][1]) < 4);
    const { group, at } = this.nearest(path[0]);
    if (!isClick) this.send({ loop: path.map(this.place) });
    else if (group) this.send({ document: group.documents[at] });
  }

  save() {
    const canvas = document.createElement("canvas"), context = this.paint(canvas, 3);
    const origin = this.root.getBoundingClientRect();
    for (const label of [...this.labels.children, ...this.legend.children]) {
      const style = getComputedStyle(label), { x, y, width, height } = label.getBoundingClientRect();
      if (style.visibility === "hidden") continue;
      const [left, top, stripe] = [x - origin.x, y - origin.y, parseFloat(style.borderLeftWidth)];
      Object.assign(context, { fillStyle: style.backgroundColor, font: style.font, textBaseline: "middle" });
      context.fillRect(left, top, width, height);
      context.fillStyle = style.borderLeftColor;
      context.fillRect(left, top, stripe, height);
      context.fillStyle = style.color;
      context.fillText(label.textContent, left + stripe + 3, top + height / 2);
    }
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "sd2c-map.png" }).click();
  }
}

export default ({ data, parentElement, setTriggerValue }) => {
  parentElement.dots ??= new Dots(parentElement);
  parentElement.dots.show(data, chosen => setTriggerValue("chosen", chosen));
};
