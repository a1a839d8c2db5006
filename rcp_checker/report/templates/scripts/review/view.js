// Which results the address selects, and in which order.

const MATCHES = {
  search: (result, text) => holdsWords(wordsOf(result), text),
  status: (result, status) => result.label === status,
  benchmark: (result, name) => result.benchmark === name,
  organisation: (result, name) => result.organisation === name,
  finding: (result, code, options) => (options.get("attention") ? result.concerns : result.codes).includes(code),
  attention: (result) => result.attention,
  refused: (result) => result.refused > 0,
};
const FILTERS = Object.keys(MATCHES);

const holdsWords = (words, text) => text.toLowerCase().split(/\s+/).every((word) => words.includes(word));

function wordsOf(result) {
  const remarks = () => all(".remarks .lines li").filter((line) => line.dataset.result === result.anchor);
  const texts = () => [...all("h2, .reason, .findings", byId(result.anchor)), ...remarks()].map((part) => part.textContent);
  return (result.words ??= [result.benchmark, ...texts()].join(" ").toLowerCase());
}

const activeFilters = (options) => FILTERS.filter((name) => options.get(name));
const matches = (result, options) => activeFilters(options).every((name) => MATCHES[name](result, options.get(name), options));

function sortValue(result, key) {
  if (key === "status") return result.gravity;
  return (key === "findings" ? result.codes.join(" ") || null : result[key]) ?? null;
}

function sorted(options) {
  const order = orderOf(options.get("sort"));
  return sortedBy(results, (result) => sortValue(result, order.key), order);
}
