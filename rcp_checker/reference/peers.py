"""Peers: figures from earlier runs of a benchmark. RCP files hold no curves, but published logs do."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import times_apart
from rcp_checker.reference.rulesets import SHIPPED

PEERS_FILE = SHIPPED / "peers.json"
ENOUGH_RESULTS = 3
FARTHEST = 3.0
"""No peer's batch size is more than this many times ours, or less."""
ALIKE = 1.2
"""Batch sizes this close count as one."""


class Peer(msgspec.Struct, frozen=True, eq=False, omit_defaults=True):
    """One result, or one set of reference runs."""

    benchmark: str
    goal: str
    """Its unit and target. Curves to another goal cannot be compared."""
    batch_size: int | float
    settings: dict[str, Any]
    positions: tuple[int | float, ...]
    curves: tuple[tuple[float | None, ...], ...]
    """For each run, its first target's quality at the positions, up to the one at which it converged."""
    organisation: str | None = None
    system: str | None = None
    accelerators: int | None = None
    accelerator: str | None = None
    score_minutes: float | None = None
    throughput: float | None = None
    """In the benchmark's unit a second, evals included."""

    @property
    def values(self) -> list[float]:
        return [self.positions[len(curve) - 1] for curve in self.curves]


class Peers(msgspec.Struct, frozen=True, eq=False):
    source: str
    peers: tuple[Peer, ...]
    credit: str = ""

    def of(self, benchmark: Benchmark) -> list[Peer]:
        return [peer for peer in self.peers if (peer.benchmark, peer.goal) == (benchmark.name, goal_of(benchmark))]

    def near(self, benchmark: Benchmark, batch_size: float) -> tuple[Peer, ...]:
        """Those of the nearest batch size, and of the next until there are enough. Pooling all blurs the curves."""
        found: list[Peer] = []
        reach = 0.0
        for peer in sorted(self.of(benchmark), key=lambda peer: times_apart(peer.batch_size, batch_size)):
            apart = times_apart(peer.batch_size, batch_size)
            if apart > FARTHEST or (apart > max(reach, ALIKE) and len(found) >= ENOUGH_RESULTS):
                break
            found.append(peer)
            reach = apart
        return tuple(found)


def goal_of(benchmark: Benchmark) -> str:
    return f"{benchmark.unit} to {benchmark.eval_spec.goal}"


@functools.cache
def shipped_peers() -> Peers:
    return msgspec.json.decode(PEERS_FILE.read_bytes(), type=Peers)


def batch_sizes(peers: Iterable[Peer]) -> list[float]:
    return sorted({peer.batch_size for peer in peers})


def dump_peers(source: str, credit: str, peers: Sequence[Peer]) -> bytes:
    """A line for each peer, so that a diff shows which changed."""
    head = msgspec.json.encode({"source": source, "credit": credit})[:-1]
    return head + b',"peers":[\n' + b",\n".join(map(msgspec.json.encode, peers)) + b"\n]}\n"
