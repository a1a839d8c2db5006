// The review's results and curves, and ways to look them up.

const { results, curves } = data;
const byAnchor = new Map(results.map((result) => [result.anchor, result]));
const byMark = new Map(results.filter((result) => result.mark).map((result) => [result.mark, result]));
const rows = new Map(all("#results tbody tr").map((row) => [row.dataset.result, row]));
