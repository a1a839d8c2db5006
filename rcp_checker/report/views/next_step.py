"""What to do about a result's status. Each finding gives its own next step in its message."""

from rcp_checker.base.findings import codes
from rcp_checker.judging.result import Result

_BYPASS = "The review committee can also grant a bypass (rcp-bypass in package_checker_params)."
_IF_ALLOWED = (
    "If the speed comes from hyperparameters that the rules allow, run the reference with them and ask for a new RCP "
    f"(`rcp-tool author`). {_BYPASS} Runs may not be slowed or chosen to pass."
)
_MISSING_RCP = (
    "Next: RCPs are merged until days before a deadline, so try the newest with --rcps. If they do not cover this "
    "batch size either, run the reference at it and ask for a new RCP (`rcp-tool author`), or use a batch size that "
    f"the RCPs cover (`rcp-tool plan`). {_BYPASS}"
)
_BYPASSED = "Next: the review committee decides whether the bypass stands, and may ask the submitter for its reason."
_OTHER_UNIT = "Next: find out what the logs count. Until they count what the RCPs do, this verdict means nothing."


def next_step(result: Result) -> str | None:
    """This is None where the status asks for nothing."""
    if result.assessment.in_other_unit:
        return _OTHER_UNIT
    if result.bypassed:
        return _BYPASSED if result.needs_attention else None
    match result.status:
        case "fail":
            look = "" if result.explanation else " `rcp-check --explain` gathers the evidence for an appeal."
            return (
                f"Next: find what differs from the reference in the model, data or hyperparameters.{look} {_IF_ALLOWED}"
            )
        case "missing-rcp":
            return _MISSING_RCP
        case "incomplete" if result.limit and not result.explanation:
            return "The figures are provisional. `rcp-check --explain` gives the outlook for the remaining runs."
        case "invalid":
            return _step_for_errors(result)
    return None


def step_or_mend(result: Result) -> str | None:
    """A result that could not be checked gets the advice of its error too."""
    return _step_for_errors(result) if result.status == "error" else next_step(result)


def _step_for_errors(result: Result) -> str | None:
    steps = (step_for_code(each.code) for each in result.findings if each.severity == "error")
    return next(filter(None, steps), None)


def step_for_code(code: str) -> str | None:
    advice = codes()[code].advice
    return f"Next: {advice[0].lower()}{advice[1:].rstrip('.')}." if advice else None
