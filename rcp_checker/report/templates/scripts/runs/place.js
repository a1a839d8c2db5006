// The reader's place across a reload. Text above it comes and goes, so it is counted from the nearest heading or run.
// A heading may change as a sweep grows, and a run keeps its name.

const headings = () => all("main :is(h2, td:first-child:not(.number))");

function savePlace() {
  const top = (node) => node.getBoundingClientRect().top;
  const heading = scrollY > 0 && headings().findLast((node) => top(node) < innerHeight / 2);
  history.replaceState({ top: scrollY, heading: heading?.textContent, offset: heading && top(heading) }, "");
}

function restorePlace() {
  const { top = 0, heading, offset } = history.state ?? {};
  const node = headings().find((each) => each.textContent === heading);
  scrollTo(0, node ? scrollY + node.getBoundingClientRect().top - offset : top);
}
