"""The figures of one comparison, and their JSON."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

OCTAD = "octad"
ONE_WORKER = "octad-one-worker"


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)


@dataclass
class Outcome:
    """One workload's figures."""

    title: str
    peers: list[str]
    samples: dict[str, Samples]

    def seconds(self, contender: str) -> float:
        return statistics.median(self.samples[contender].seconds)

    def peak_bytes(self, contender: str) -> float:
        return statistics.median(self.samples[contender].peak_bytes)

    def fastest_peer(self) -> str:
        return min(self.peers, key=self.seconds)

    def ratio(self) -> float:
        return self.seconds(self.fastest_peer()) / self.seconds(OCTAD)


@dataclass
class Results:
    setup: dict[str, str]
    outcomes: dict[str, Outcome]

    def with_peers(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes.values() if outcome.peers]

    def small_cases(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes.values() if not outcome.peers]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(path: Path) -> Results:
    saved = json.loads(path.read_text())
    outcomes = {
        name: Outcome(outcome["title"], outcome["peers"], {who: Samples(**s) for who, s in outcome["samples"].items()})
        for name, outcome in saved["outcomes"].items()
    }
    return Results(saved["setup"], outcomes)
