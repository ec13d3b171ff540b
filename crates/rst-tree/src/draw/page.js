const describe = (element) => ({
  element,
  start: Number(element.dataset.start),
  end: Number(element.dataset.end),
  depth: Number(element.dataset.depth),
  toggle: element.querySelector("button"),
});
const describeAll = (parent, selector) => [...parent.querySelectorAll(selector)].map(describe);
const trees = [...document.querySelectorAll(".tree")].map((tree) => describeAll(tree, ".node"));
const rows = trees.flat();
const pieces = describeAll(document, "#text span");
const covers = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const isFolded = (row) => row.toggle?.ariaExpanded === "false";
let chosen = null;

// Rows are in pre-order, so a folded row hides the deeper rows that follow it.
function fold(affected, folded) {
  for (const row of affected) if (row.toggle) row.toggle.ariaExpanded = String(!folded);
  let foldedDepth = Infinity;
  for (const row of rows) {
    row.element.hidden = row.depth > foldedDepth;
    if (!row.element.hidden) foldedDepth = isFolded(row) ? row.depth : Infinity;
  }
}

function light(span) {
  for (const item of [...rows, ...pieces]) {
    item.element.classList.toggle("lit", span !== null && covers(span, item));
  }
}

// Shows the span in every pane: its text, and the smallest node of each tree that covers it.
function choose(span, origin) {
  chosen = span;
  const nodes = trees.map((tree) => tree.findLast((row) => covers(row, span)));
  fold(rows.filter((row) => covers(row, span) && !nodes.includes(row)), false);
  for (const row of rows) row.element.classList.toggle("chosen", nodes.includes(row));
  for (const item of [...nodes, pieces.find((piece) => covers(span, piece))]) {
    if (!item || item === origin) continue;
    item.element.scrollIntoView({ block: "center" });
    if (nodes.includes(item)) item.element.firstElementChild.scrollIntoView({ block: "nearest", inline: "center" });
  }
  light(span);
}

for (const item of [...rows, ...pieces]) {
  item.element.onmouseenter = () => light(item);
  item.element.onmouseleave = () => light(chosen);
  item.element.onclick = (event) =>
    event.target === item.toggle ? fold([item], !isFolded(item)) : choose(item, item);
  item.element.onkeydown = (event) => {
    if (event.key === "Enter" && event.target === item.element) choose(item, item);
  };
}
document.getElementById("fold").onclick = () => fold(rows.filter((row) => row.depth > 0), true);
document.getElementById("unfold").onclick = () => fold(rows, false);
document.getElementById("next")?.addEventListener("click", () => {
  const marked = rows.filter((row) => row.element.querySelector("mark"));
  if (marked.length > 0) choose(marked[(marked.indexOf(chosen) + 1) % marked.length], null);
});
