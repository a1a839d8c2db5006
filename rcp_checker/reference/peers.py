"""Peers: figures from earlier runs of a benchmark. RCP files hold no curves, but published logs do."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from rcp_checker.base.structs import replace
from rcp_checker.base.values import Hidden
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.rulesets import SHIPPED

PEERS_FILE = SHIPPED / "peers.json"
ENOUGH_RESULTS = 3
FARTHEST = 3.0
"""A peer's batch size may differ from the run's by at most this factor, in either direction."""
ALIKE = 1.2
"""Batch sizes this close count as one."""


class Peer(msgspec.Struct, frozen=True, eq=False, omit_defaults=True):
    """One result, or one set of reference runs."""

    benchmark: str
    goal: str
    """The benchmark's unit and target. Curves that lead to another target cannot be compared."""
    batch_size: int | float
    settings: dict[str, Any]
    positions: tuple[int | float, ...]
    curves: tuple[tuple[float | None, ...], ...]
    """For each run, this holds the quality of the first target at each position, until the run converged."""
    organisation: str | None = None
    system: str | None = None
    accelerators: int | None = None
    accelerator: str | None = None
    score_minutes: float | None = None
    throughput: float | None = None
    """This is in the benchmark's unit per second, and includes the time that evals take."""
    reference_mean: float | None = None
    """What the reference needed at this batch size in the peer's own round, which may not be what it needs today."""
    runs: tuple[Any, ...] = ()
    """The runs themselves, where the peer was made from logs. They are never stored."""

    @property
    def by_reference(self) -> bool:
        return self.organisation == "reference"

    @property
    def values(self) -> list[float]:
        return [self.positions[len(curve) - 1] for curve in self.curves]

    def stretch_to(self, curve: Curve, batch_size: float) -> float:
        """The factor that carries its positions over to another batch size and round, as the reference's mean moves."""
        return curve.typical_at(batch_size) / (self.reference_mean or curve.typical_at(self.batch_size))


class Peers(msgspec.Struct, frozen=True, eq=False):
    source: str
    peers: tuple[Peer, ...]
    credit: str = ""

    def of(self, benchmark: Benchmark) -> list[Peer]:
        return [peer for peer in self.peers if (peer.benchmark, peer.goal) == (benchmark.name, goal_of(benchmark))]

    def within_reach(self, benchmark: Benchmark, batch_size: float) -> list[Peer]:
        """The nearest batch size comes first."""
        by_nearness = sorted(self.of(benchmark), key=lambda peer: times_apart(peer.batch_size, batch_size))
        return [peer for peer in by_nearness if times_apart(peer.batch_size, batch_size) <= FARTHEST]

    def near(self, benchmark: Benchmark, batch_size: float) -> tuple[Peer, ...]:
        """The peers at the nearest batch size, and at the next nearest until there are enough.

        Pooling all batch sizes would blur the curves. Too few results cannot show how much a curve changes with the
        batch size, so they count only at their own.
        """
        found: list[Peer] = []
        reach = 0.0
        for peer in self.within_reach(benchmark, batch_size):
            apart = times_apart(peer.batch_size, batch_size)
            if apart > max(reach, ALIKE) and len(found) >= ENOUGH_RESULTS:
                break
            found.append(peer)
            reach = apart
        farthest = FARTHEST if len(found) >= ENOUGH_RESULTS else ALIKE
        return tuple(peer for peer in found if times_apart(peer.batch_size, batch_size) <= farthest)


def goal_of(benchmark: Benchmark) -> str:
    return f"{benchmark.unit} to {benchmark.eval_spec.goal}"


@functools.cache
def shipped_peers() -> Peers:
    return msgspec.json.decode(PEERS_FILE.read_bytes(), type=Peers)


def batch_sizes(peers: Iterable[Peer]) -> list[float]:
    return sorted({peer.batch_size for peer in peers})


def dump_peers(source: str, credit: str, peers: Sequence[Peer]) -> bytes:
    """Each peer gets a line of its own, so that a diff shows which of them changed."""
    head = msgspec.json.encode({"source": source, "credit": credit})[:-1]
    return head + b',"peers":[\n' + b",\n".join(map(_encoded, peers)) + b"\n]}\n"


def _encoded(peer: Peer) -> bytes:
    shown = {key: value for key, value in peer.settings.items() if not isinstance(value, Hidden)}
    return msgspec.json.encode(replace(peer, settings=shown, runs=()))
