// The view is all in the address: #ANCHOR?status=fail&sort=-margin. This file says what it selects, and in which order.

const MATCHES = {
  search: (result, text) => text.toLowerCase().split(/\s+/).every((word) => wordsOf(result).includes(word)),
  status: (result, status) => result.label === status,
  benchmark: (result, name) => result.benchmark === name,
  organisation: (result, name) => result.organisation === name,
  finding: (result, code) => result.codes.includes(code),
  attention: (result) => result.attention,
  refused: (result) => result.refused > 0,
};
const FILTERS = Object.keys(MATCHES);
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

function wordsOf(result) {
  const texts = () => all("h2, .reason, .findings", byId(result.anchor)).map((part) => part.textContent);
  return (result.words ??= [result.benchmark, ...texts()].join(" ").toLowerCase());
}

const activeFilters = (options) => FILTERS.filter((name) => options.get(name));
const matches = (result, options) => activeFilters(options).every((name) => MATCHES[name](result, options.get(name)));

function sortOf(options) {
  const sort = options.get("sort") ?? "";
  return { key: sort.replace(/^-/, ""), sign: sort.startsWith("-") ? -1 : 1 };
}

function sortValue(result, key) {
  if (key === "status") return result.gravity;
  return (key === "findings" ? result.codes.join(" ") || null : result[key]) ?? null;
}

/** Blanks go last in either direction. */
function sorted(options) {
  const { key, sign } = sortOf(options);
  return [...results].sort((first, second) => {
    const [a, b] = [sortValue(first, key), sortValue(second, key)];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
  });
}
