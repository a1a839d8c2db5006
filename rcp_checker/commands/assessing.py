"""What `rcp-check` and `rcp-tool package` add to the assessments of single results, and how they export them."""

import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from rcp_checker.commands.rcp_sources import RcpSources
from rcp_checker.commands.scaling_files import file_scaling
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.audits.shared_runs import RunIndex
from rcp_checker.judging.result import Result, result_of
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import Evidence
    from rcp_checker.reference.peers import Peers


class Assessed(NamedTuple):
    """Assessments with the findings that only all of them together show."""

    assessments: list[Assessment]
    shared: RunIndex

    @classmethod
    def of(
        cls,
        session: Session,
        assessments: Sequence[Assessment],
        others: Sequence[Experiment] = (),
        write_scaling: bool = False,
        force: bool = False,
    ) -> "Assessed":
        """`others` were read and not assessed, and may share runs with these."""
        sources = RcpSources(assessments, session.catalog, session.checkout)
        if write_scaling:
            assessments = [file_scaling(each, session.judge, force) for each in assessments]
        index = RunIndex([*(each.experiment for each in assessments), *others])
        return cls(
            [each.adding([*sources.notes(each), *index.findings(each.experiment)]) for each in assessments], index
        )

    def result(self, assessment: Assessment, evidence: "Evidence | None" = None) -> Result:
        return result_of(assessment, self.shared.shared_with(assessment.experiment), evidence)


def with_layout(session: Session, assessments: list[Assessment], paths: Sequence[str]) -> list[Assessment]:
    """A result of a round is checked wherever it lies, but the verify script takes only what is laid out for it."""
    if not session.reading.comply:
        return assessments
    from rcp_checker.submission.organisation import misplaced_organisations

    lost = [each for path in paths for each in misplaced_organisations(path)]
    return [
        each.adding(found.finding for found in lost if each.experiment.path.startswith(os.path.join(found.path, "")))
        for each in assessments
    ]


class EvidenceRequest(Struct, frozen=True, dict=True):
    """Each part is imported only when it is asked for, as numpy and scipy take longer to import than a check does."""

    session: Session
    own_peers: "Peers | None" = None
    explain: bool = False
    band: bool = False
    fit: bool = False
    """The fit is slow, and only the plot of a single result draws it."""
    eval_interval: float | None = None
    is_single: bool = False
    """Reading the loss takes several plain checks, so among several results only those that do not pass get it."""

    @functools.cached_property
    def peers(self) -> "Peers":
        return self.own_peers or self.session.peers(None)

    def about(self, assessment: Assessment) -> "Evidence | None":
        failed = assessment.status == "fail"
        if (basis := assessment.basis) is None or not (failed or self.explain or self.band):
            return None
        from rcp_checker.analysis.peers.leads import top_leads
        from rcp_checker.judging.evidence import Evidence

        explanation = band = shares = None
        if self.explain or self.fit:
            from rcp_checker.analysis.forecast.explanation import expected_shares, explain

            with_loss = self.is_single or assessment.status != "pass"
            explanation = explain(assessment, self.eval_interval, self.peers, with_loss) if self.explain else None
            shares = expected_shares(basis, self.eval_interval) if self.fit else None
        if self.band:
            from rcp_checker.analysis.peers.band import band_of

            band = band_of(basis, self.peers)
        return Evidence(top_leads(assessment, self.peers) if failed else (), explanation, band, shares)
