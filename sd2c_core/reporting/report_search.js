// Search the texts behind the report's map, and show the text of the dot under the pointer.
// report.html defines `dots`, each with its text and its place as shares of the map's two sides.
const HOVER_PIXELS = 8, MAX_LISTED = 8, MAX_HOVER_LENGTH = 300;
const map = document.getElementById("map"), overlay = map.querySelector("canvas");
const lowered = dots.map(dot => dot.text.toLowerCase());

document.getElementById("search").addEventListener("input", event => {
  const query = event.target.value.trim().toLowerCase();
  const hits = query ? dots.filter((_, index) => lowered[index].includes(query)) : [];
  map.querySelector("img").style.opacity = query ? 0.15 : 1;
  // Setting the size also clears the canvas.
  overlay.width = 2 * map.clientWidth;
  overlay.height = 2 * map.clientHeight;
  const pen = overlay.getContext("2d");
  pen.fillStyle = "#1f2933";
  for (const dot of hits) {
    pen.beginPath();
    pen.arc(dot.x * overlay.width, dot.y * overlay.height, 6, 0, 2 * Math.PI);
    pen.fill();
  }
  document.getElementById("found").textContent = query && `Different texts: ${hits.length.toLocaleString()}`;
  document.getElementById("hits").replaceChildren(...hits.slice(0, MAX_LISTED).map(
    dot => Object.assign(document.createElement("blockquote"), { textContent: dot.text })));
});

overlay.addEventListener("mousemove", event => {
  const measure = dot => Math.hypot(dot.x * map.clientWidth - event.offsetX, dot.y * map.clientHeight - event.offsetY);
  const [nearest] = dots.filter(dot => measure(dot) < HOVER_PIXELS).sort((a, b) => measure(a) - measure(b));
  const text = nearest?.text ?? "";
  document.getElementById("hovered").textContent = text.length > MAX_HOVER_LENGTH ? `${text.slice(0, MAX_HOVER_LENGTH)}…` : text;
});
