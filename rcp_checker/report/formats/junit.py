"""Results as JUnit XML, within what both of Jenkins' schemas (junit-4.xsd and junit-10.xsd) allow."""

from collections.abc import Sequence
from xml.etree import ElementTree

from rcp_checker.base.words import printable
from rcp_checker.judging.result import Result
from rcp_checker.report.document import finding_item
from rcp_checker.report.views.borrowing import borrowing_lines


def to_junit(results: Sequence[Result], strict: bool) -> str:
    """A test case fails or errs exactly where its result makes the exit code 1 or 2."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="rcp-check", tests=str(len(results)))
    for result in results:
        names = {"name": printable(result.path), "classname": printable(result.benchmark or "unknown")}
        case = ElementTree.SubElement(suite, "testcase", names)
        lines = [result.reason, *(finding_item(finding).text for finding in result.findings), *borrowing_lines(result)]
        lines += [f"RCPs: {result.rcp_source.name}"] if result.rcp_source else []
        details = "\n".join(map(printable, lines))
        if code := result.exit_code(strict):
            unsettled = (finding_item(finding).text for finding in result.findings if not finding.decision)
            cause = next(unsettled) if result.accepted else result.reason
            kind = "error" if code == 2 else "failure"
            ElementTree.SubElement(case, kind, type=result.status, message=printable(cause)).text = details
        elif result.status == "skipped":
            ElementTree.SubElement(case, "skipped").text = printable(result.reason)
        ElementTree.SubElement(case, "system-out").text = details
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root.attrib.update({name: count for name, count in suite.items() if name != "skipped"})
    ElementTree.indent(root)
    return str(ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True), "ascii") + "\n"
