"""A plot as SVG that can stand inside an HTML page."""

import re
from collections.abc import Callable, Mapping
from xml.etree import ElementTree

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rcp_checker.report.plot.canvas import panels, render


def inline_svg(draw: Callable[[Axes], None], prefix: str, label: str, links: Mapping[str, tuple[str, str]]) -> str:
    """`prefix` keeps ids unique in the page. `links` gives the element of each id an address and a name."""

    def figure() -> Figure:
        whole, (axes,) = panels(1, width=6.4, height=4.4)
        draw(axes)
        return whole

    root = ElementTree.fromstring(render(figure, "svg"))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    # The style sheet that matplotlib adds would apply to the whole page.
    for parent in root.findall(".//style/.."):
        parent.remove(parent.findall("style")[0])
    for element in list(root.iter()):
        if link := links.get(element.get("id", "")):
            _make_link(element, *link)
        element.attrib = {name.rpartition("}")[2]: _prefixed(name, value, prefix) for name, value in element.items()}
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "group", "aria-label": label}
    return ElementTree.tostring(root, encoding="unicode")


def _make_link(element: ElementTree.Element, address: str, name: str) -> None:
    element.tag = "a"
    element.attrib = {"href": address, "class": "mark"}
    element.insert(0, ElementTree.Element("title"))
    element[0].text = name


def _prefixed(name: str, value: str, prefix: str) -> str:
    if name == "id":
        return f"{prefix}-{value}"
    return re.sub(r"^#" if name.endswith("}href") else r"url\(#", rf"\g<0>{prefix}-", value)
