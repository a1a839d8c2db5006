// The embedded data, and small helpers for the document.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const { results, curves } = JSON.parse(byId("data").textContent);
const byAnchor = new Map(results.map((result) => [result.anchor, result]));
const byMark = new Map(results.filter((result) => result.mark).map((result) => [result.mark, result]));
const rows = new Map(all("#results tbody tr").map((row) => [row.dataset.result, row]));

/** A string among the children becomes text, never markup. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
