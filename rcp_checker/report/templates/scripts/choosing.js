// What a reader filters and sorts by. It is all in the address: #ANCHOR?status=fail&sort=-margin.

const COLLATOR = new Intl.Collator("en", { numeric: true });

function viewOf(hash) {
  const [anchor, ...query] = hash.replace(/^#/, "").split("?");
  return { anchor, options: new URLSearchParams(query.join("?")) };
}

const currentView = () => viewOf(location.hash);

/** An empty value removes its option. */
function addressOf(anchor, options, changes = []) {
  const merged = Object.entries(Object.fromEntries([...options, ...changes]));
  const query = String(new URLSearchParams(merged.filter(([, value]) => value)));
  return `#${anchor}${query && "?"}${query}`;
}

function showControl(control, value) {
  if (control.type === "checkbox") {
    control.checked = Boolean(value);
  } else if (control.value !== value) {
    // A link to an earlier report may ask for what this one lacks, and the reader must see why nothing shows.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    control.value = value;
  }
}

const orderOf = (sort) => ({ key: sort?.replace(/^-/, ""), sign: sort?.startsWith("-") ? -1 : 1 });

/** Blanks go last in either direction. */
function sortedBy(items, value, { sign }) {
  return [...items].sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
  });
}

function showSorted(headings, chosen, { sign }) {
  for (const heading of headings) heading.removeAttribute("aria-sort");
  chosen?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

/** Moving a node takes the focus from it, so an order that holds is left alone. */
function arrange(parent, children) {
  if (children.some((child, index) => parent.children[index] !== child)) parent.append(...children);
}
