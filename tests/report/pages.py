"""What a reader sees on a page. Each look is one call into the browser, so that a test can take in a whole round."""

PHONE = 360


def texts(page, selector):
    script = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.textContent.trim())"
    return page.eval_on_selector_all(selector, script)


def names(page):
    return texts(page, "#results td:first-child")


def marked(page):
    script = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.ariaLabel)"
    return sorted(label.rpartition(": ")[0] for label in page.eval_on_selector_all(".mark", script))


def opened(page):
    """The results in view, without their badges."""
    script = """titles => titles.filter(title => title.checkVisibility())
        .map(title => title.textContent.slice(title.firstChild.textContent.length + 1))"""
    return page.eval_on_selector_all(".result h2", script)


def fragment(page):
    return page.evaluate("location.hash")


def in_view(locator):
    return locator.evaluate(
        """node => {
            const box = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def scrolls_sideways_or_inside(page):
    return page.evaluate(
        """() => document.documentElement.scrollWidth > innerWidth || [...document.body.querySelectorAll("*")]
            .some(node => /auto|scroll/.test(getComputedStyle(node).overflow) && node.checkVisibility())"""
    )


def marks(page):
    """For each mark: whether all of its box answers to the pointer, and the names that it shows and opens."""
    return page.eval_on_selector_all(
        ".mark",
        """marks => marks.map(mark => {
            mark.scrollIntoView({block: "center"});
            const {left, right, top, bottom} = mark.querySelector("rect").getBoundingClientRect();
            const corners = [left + 1, right - 1].flatMap(x => [top + 1, bottom - 1].map(y => [x, y]));
            const hits = corners.map(corner => document.elementFromPoint(...corner));
            hits[0].dispatchEvent(new PointerEvent("pointerover", {bubbles: true}));
            const title = document.getElementById(mark.getAttribute("href").slice(1)).querySelector("h2");
            return {
                whole: hits.every(hit => mark.contains(hit)),
                named: document.querySelector("#tip:not([hidden]) b")?.textContent,
                opens: title.textContent.slice(title.firstChild.textContent.length + 1),
            };
        })""",
    )


def pictures_of_all(page):
    """Steps from the open result to the last. For each: its axes' labels, its count of runs drawn, and its words."""
    return page.evaluate(
        """() => {
            const seen = [];
            for (let next = true; next; next?.click()) {
                const open = document.querySelector(".result.open");
                const plots = [...open.querySelectorAll("svg.plot")];
                const labels = plot => [...plot.querySelectorAll('[aria-label$="axis label"]')];
                seen.push({
                    axes: plots.map(plot => labels(plot).map(label => label.textContent).sort()),
                    runs: plots[0]?.querySelectorAll("title").length ?? 0,
                    broken: plots.some(plot => /NaN|undefined|null/.test(plot.outerHTML)),
                    words: open.textContent,
                });
                next = open.querySelector("[rel=next]");
            }
            return seen;
        }"""
    )


def axes_due(result):
    """Of a result that was measured against a curve."""
    unit, targets = result.unit, result.curve.benchmark.eval_spec.targets
    place = [sorted(["global batch size", f"{unit} to converge"])] if result.mean is not None else []
    return [[f"{unit} to converge"], *(sorted([f"{unit} trained", target.name]) for target in targets), *place]
