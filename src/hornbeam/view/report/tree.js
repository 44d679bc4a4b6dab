"use strict";
// The live tree. Cards and answers come ready drawn, as escaped SVG; this only places them.
const byId = (id) => document.getElementById(id);
const tree = JSON.parse(byId("tree-data").textContent);
const nodes = Object.values(tree.nodes);
const root = nodes[0];
const canvas = byId("canvas");
const MARGIN = 14;
const LARGEST_FIT = 1.15;
for (const [id, node] of Object.entries(tree.nodes)) {
  Object.assign(node, { id, openAtFirst: node.open });
  node.children = node.children.map((child) => Object.assign(tree.nodes[child], { parent: node }));
}
let view = { x: 0, y: 0, scale: 1 };
let size, selected;

const shownChildren = (node) => (node.open ? node.children : []);
const cardOf = (node) => (node.folded && !node.open ? node.folded : node.card);
const turned = (across, along) => (tree.down ? [across, along] : [along, across]);
const extent = (panel) => turned(panel.width, panel.height);
const most = (items, measure) => Math.max(0, ...items.map(measure));

// The layout is that of picture/layout.py, and a test holds the two together.
function outlineOf(node) {
  const children = shownChildren(node);
  const below = [];
  for (const child of children) {
    const outline = outlineOf(child);
    const clashes = outline.slice(0, below.length).map(([low], level) => below[level][1] - low);
    child.offset = clashes.length ? Math.max(...clashes) + tree.gap : 0;
    outline.forEach(([low, high], level) => {
      below[level] = [below[level]?.[0] ?? low + child.offset, high + child.offset];
    });
  }
  const centre = children.length ? children.at(-1).offset / 2 : 0;
  for (const child of children) child.offset -= centre;
  const half = Math.max(extent(cardOf(node))[0], extent(node.answer)[0]) / 2;
  return [[-half, half], ...below.map(([low, high]) => [low - centre, high - centre])];
}

function arrange() {
  const ends = outlineOf(root).flat();
  const [least, slope, longest] = tree.bend;
  const shown = [];
  root.middle = -Math.min(...ends);
  for (let level = [root], start = 0; level.length; ) {
    const cards = start + most(level, (at) => extent(at.answer)[1]) + (start ? tree.stub : 0);
    const end = cards + most(level, (at) => extent(cardOf(at))[1]);
    for (const node of level) node.lanes = { start, cards, end };
    shown.push(...level);
    level = level.flatMap(shownChildren);
    for (const node of level) node.middle = node.parent.middle + node.offset;
    const bend = Math.max(least, slope * most(level, (at) => Math.abs(at.offset)));
    start = end + Math.min(bend, longest) + most(level, (at) => at.thickness);
  }
  size = turned(Math.max(...ends) + root.middle, shown.at(-1).lanes.end);
  return shown;
}

function edgesFrom(node) {
  const total = shownChildren(node).reduce((sum, child) => sum + child.thickness, 0);
  const squeeze = Math.min(1, (0.7 * extent(node.card)[0]) / total);
  let taken = 0;
  return shownChildren(node).map(({ middle, lanes, thickness }) => {
    const source = node.middle + squeeze * (taken + (thickness - total) / 2);
    const halfway = (node.lanes.end + lanes.start) / 2;
    taken += thickness;
    return `<path fill="none" stroke="${tree.edge}" stroke-width="${thickness}" d="
      M${turned(source, node.lanes.cards + tree.stub)} L${turned(source, node.lanes.end)}
      C${turned(source, halfway)} ${turned(middle, halfway)} ${turned(middle, lanes.start)}
      L${turned(middle, lanes.cards + tree.stub)}"/>`;
  });
}

function markupOf(node) {
  const card = cardOf(node);
  const at = (across, along) => `transform="translate(${turned(across, along)})"`;
  const [answerAcross, answerAlong] = extent(node.answer);
  const [across, along] = extent(card);
  const button = `data-node="${node.id}" tabindex="0" role="button"`;
  const toggle = `<g class="toggle" ${button} ${at(node.middle, node.lanes.cards + along + 2)}
    aria-expanded="${node.open}" aria-label="${canvas.dataset.fold}">
    <circle r="7.5"/><path d="M-4 0h8${node.open ? "" : "M0-4v8"}"/></g>`;
  return `<g ${at(node.middle - answerAcross / 2, node.lanes.cards - tree.stub - answerAlong)}>
    ${node.answer.markup}</g>
    <g class="node" ${button} ${at(node.middle - across / 2, node.lanes.cards)}>${card.markup}
    <rect class="halo" x="-3" y="-3" width="${card.width + 6}" height="${card.height + 6}" rx="9"/>
    </g>${node.folded ? toggle : ""}`;
}

function draw() {
  const shown = arrange();
  byId("world").innerHTML = [...shown.flatMap(edgesFrom), ...shown.map(markupOf)].join("");
  markSelected();
}

function look(x, y, scale) {
  view = { x, y, scale };
  byId("world").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
}

function fit() {
  const [width, height] = size.map((length) => length + 2 * MARGIN);
  const widthwise = Math.min(LARGEST_FIT, canvas.clientWidth / width);
  canvas.style.height = `${height * widthwise}px`;
  const scale = Math.min(widthwise, canvas.clientHeight / height);
  look((canvas.clientWidth - size[0] * scale) / 2, (canvas.clientHeight - size[1] * scale) / 2, scale);
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, 0.02), 4);
  const change = scale / view.scale;
  look(x - (x - view.x) * change, y - (y - view.y) * change, scale);
}

const placeOf = (node) => turned(node.middle, node.lanes.cards);
const onScreen = (node) => placeOf(node).map((at, axis) => [view.x, view.y][axis] + at * view.scale);

function hold(node, [x, y], scale) {
  look(x - placeOf(node)[0] * scale, y - placeOf(node)[1] * scale, scale);
}

function toggle(node) {
  const before = onScreen(node);
  node.open = !node.open;
  draw();
  const fits = size[0] * 0.6 < canvas.clientWidth && size[1] * 0.6 < canvas.clientHeight;
  if (fits && view.scale <= LARGEST_FIT) fit();
  else hold(node, before, view.scale);
  canvas.querySelector(`.toggle[data-node="${node.id}"]`).focus({ preventScroll: true });
}

function markSelected() {
  for (const card of canvas.querySelectorAll(".node")) {
    card.classList.toggle("selected", card.dataset.node === selected?.id);
  }
}

function select(node) {
  selected = node;
  markSelected();
  byId("detail-heading").textContent = node.heading;
  byId("detail-facts").textContent = node.facts.join(" · ");
  byId("detail-rule").textContent = node.parent ? node.rule : "";
  byId("detail-remark").textContent = node.remark;
  byId("detail-table").replaceChildren();
  node.table.forEach((texts, line) => {
    const row = byId("detail-table").insertRow();
    row.classList.toggle("chosen", line === 1);
    texts.forEach((text, column) => {
      const cell = row.appendChild(document.createElement(line ? "td" : "th"));
      cell.classList.toggle("number", column > 1);
      cell.textContent = text;
    });
  });
}

function reveal(node) {
  for (let above = node.parent; above; above = above.parent) above.open = true;
  draw();
  fit();
  if (view.scale < 0.6) hold(node, [canvas.clientWidth / 2, canvas.clientHeight / 2], 0.9);
  select(node);
}

function redraw(isOpen) {
  for (const node of nodes) node.open = isOpen(node);
  draw();
  fit();
}

function activate(event) {
  const node = tree.nodes[event.target.closest("[data-node]")?.dataset.node];
  const toggles = Boolean(event.target.closest(".toggle"));
  // A chosen node's table stays in sight, however tall the tree, until a click elsewhere.
  byId("detail").classList.toggle("pinned", Boolean(node) && !toggles);
  if (node) (toggles ? toggle : select)(node);
}

let drag;
canvas.addEventListener("pointerdown", (event) => (drag = { x: event.x, y: event.y, from: view }));
canvas.addEventListener("pointermove", (event) => {
  if (!drag || !event.buttons) return;
  const [right, down] = [event.x - drag.x, event.y - drag.y];
  if (Math.hypot(right, down) > 4) canvas.setPointerCapture(event.pointerId); // so no click follows
  if (canvas.hasPointerCapture(event.pointerId)) look(drag.from.x + right, drag.from.y + down, view.scale);
});
addEventListener("pointerup", () => (drag = null));
canvas.addEventListener("click", activate);
canvas.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  activate(event);
});
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // a pinch sets ctrlKey; a plain wheel scrolls the page
  event.preventDefault();
  const frame = canvas.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 300), event.x - frame.x, event.y - frame.y);
}, { passive: false });

const actions = {
  zoom_in: () => zoom(1.4),
  zoom_out: () => zoom(1 / 1.4),
  fit,
  open_all: () => redraw((node) => node.children.length > 0),
  reset: () => redraw((node) => node.openAtFirst),
  turn: () => {
    tree.down = !tree.down;
    redraw((node) => node.open);
  },
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
for (const link of document.querySelectorAll("a[data-node]")) {
  link.addEventListener("click", () => reveal(tree.nodes[link.dataset.node]));
}

// Paper shows all that is unfolded, wherever the reader has panned to.
addEventListener("beforeprint", () => {
  const [width, height] = size.map((length) => length + 2 * MARGIN);
  const spare = Math.max(0, 1000 - width);
  canvas.setAttribute("viewBox", [-MARGIN - spare / 2, -MARGIN, width + spare, height].join(" "));
});
addEventListener("afterprint", () => canvas.removeAttribute("viewBox"));
addEventListener("resize", fit);

byId("still").remove();
byId("live").hidden = false;
actions.reset();
select(root);
