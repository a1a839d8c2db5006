"""What a reader sees on a page. Each look is one call into the browser, so that a test can take in a whole round."""

PHONE = 390


def texts(page, selector):
    script = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.textContent.trim())"
    return page.eval_on_selector_all(selector, script)


def names(page):
    return texts(page, "#results td:first-child")


def marked(page):
    """The names of the results that have a mark in view."""
    script = """marks => marks.filter(mark => mark.checkVisibility())
        .map(mark => document.getElementById(mark.id.replace("mark", "row")).cells[0].textContent)"""
    return sorted(page.eval_on_selector_all(".mark", script))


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


SCROLLS = """() => document.documentElement.scrollWidth > innerWidth || [...document.body.querySelectorAll("*")]
    .some(node => /auto|scroll/.test(getComputedStyle(node).overflow) && node.checkVisibility())"""


def scrolls_sideways_or_inside(page):
    return page.evaluate(SCROLLS)


def reached_by_marks(page):
    """Taps each mark where it stands. Gives the name of each that opens its own result, or a list that holds it."""
    return page.evaluate(
        """() => {
            const reached = [];
            const at = (mark) => {
                mark.scrollIntoView({block: "center"});
                const {x, y} = new DOMPoint(0, 0).matrixTransform(mark.getScreenCTM());
                return document.elementFromPoint(x, y).closest("a");
            };
            for (const spot of document.querySelectorAll(".spot")) {
                const marks = [...spot.querySelectorAll(".mark")].filter(mark => at(mark) === spot);
                if (marks.length > 1) spot.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
                const links = marks.length > 1 ? [...document.querySelectorAll(".crowd-list li a")] : [spot];
                const keys = links.map(link => link.getAttribute("href").split("?")[0].replace("#result", "mark"));
                const rows = marks.filter(mark => keys.includes(mark.id) && keys.length === marks.length)
                    .map(mark => document.getElementById(mark.id.replace("mark", "row")));
                reached.push(...rows.map(row => row.cells[0].textContent));
            }
            return reached.sort();
        }"""
    )


ILLEGIBLE = r"""least => {
    const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
    const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const light = (colour) => [0.2126, 0.7152, 0.0722]
        .reduce((sum, weight, at) => sum + weight * linear(channels(colour)[at]), 0.05);
    const behind = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return channels(colour)[3] === 0 ? behind(node.parentElement) : colour;
    };
    const faults = [], range = new Range(), walker = document.createTreeWalker(document.body, 4);
    for (let text; (text = walker.nextNode()); ) {
        const node = text.parentElement, style = getComputedStyle(node);
        if (!text.data.trim() || node.matches("title") || !node.checkVisibility()) continue;
        const size = parseFloat(style.fontSize) * (node.getScreenCTM?.().a ?? 1);
        const ink = node.ownerSVGElement ? style.fill : style.color;
        const ratio = light(ink === "currentcolor" ? style.color : ink) / light(behind(node));
        if (size < least - 0.05) faults.push(`${size} px: ${text.data}`);
        if (Math.max(ratio, 1 / ratio) < 4.5) faults.push(`faint: ${text.data}`);
        for (const {index, 0: number} of text.data.matchAll(/(?<![\w.])\d[\d,.]*(e-)?\d[kMG%]?(?!\w)/g)) {
            range.setStart(text, index);
            range.setEnd(text, index + number.length);
            const lines = new Set([...range.getClientRects()].map(box => Math.round(box.top)));
            if (lines.size > 1 && !node.ownerSVGElement) faults.push(`broken: ${number}`);
        }
    }
    return faults;
}"""


def illegible(page, least=12):
    """What is in view and cannot be read: type under `least` px, faint type, and a number that spans two lines."""
    return page.evaluate(ILLEGIBLE, least)


def small_targets(page):
    """The controls in view that are under 44 px high or wide. A link within a sentence is none."""
    script = """nodes => nodes.filter(node => node.checkVisibility())
        .filter(node => Math.min(node.offsetWidth, node.offsetHeight) < 44).map(node => node.textContent)"""
    return page.eval_on_selector_all("nav a, li > a, td a, .lead a, button, select, label, summary", script)


def pictures_of_all(page):
    """Steps from the open result to the last. Gives each one's axes but the time line's, runs drawn, and words."""
    return page.evaluate(
        """() => {
            const seen = [];
            for (let next = true; next; next?.click()) {
                const open = document.querySelector(".result.open");
                const plots = [...open.querySelectorAll("svg.plot")];
                const labels = plot => [...plot.querySelectorAll('[aria-label$="axis label"]')];
                seen.push({
                    axes: plots.map(plot => labels(plot).map(label => label.textContent).sort())
                        .filter((_, index) => !plots[index].ariaLabel.startsWith("When")),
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


def plot_type_sizes(page):
    """The size in px, as it is shown, of each text in the plots that come as images."""
    return page.eval_on_selector_all(
        "img",
        r"""images => images.flatMap(image => {
            const source = atob(image.currentSrc.split(",")[1]);
            const scale = image.width / source.match(/viewBox="0 0 ([\d.]+)/)[1];
            return [...source.matchAll(/font-size: ([\d.]+)px/g)].map(([, size]) => size * scale);
        })""",
    )
