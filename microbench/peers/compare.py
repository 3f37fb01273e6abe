"""Time octad beside its peers on the same inputs, in interleaved rounds, and check that all agree."""

import argparse
import importlib.metadata
import math
import os
import subprocess
import sys
from pathlib import Path

import inputs
import report
import trial
import workloads
from results import OCTAD, ONE_WORKER, Outcome, Results, Samples
from workloads import Workload

BUILD = Path(__file__).resolve().parents[2] / "build"
HOPELESS = 3.0  # A peer this many times slower than the best is not timed again.


def source_of(workload: Workload, options: argparse.Namespace) -> str:
    if isinstance(workload.input, int):
        return str(inputs.scaled(workload.input, options.scale))
    return str(inputs.provide(options.work, workload.input, options.seed, options.scale))


def hopeless_peers(outcome: Outcome) -> set[str]:
    least = {peer: min(outcome.samples[peer].seconds) for peer in outcome.peers}
    return {peer for peer, seconds in least.items() if seconds > HOPELESS * min(least.values())}


def measure(name: str, options: argparse.Namespace) -> Outcome:
    """Time every contender on one workload. Exit as soon as two answers differ."""
    workload = workloads.ALL[name]
    source = source_of(workload, options)
    contenders = [*workload.peers, *workload.baselines, OCTAD, *([ONE_WORKER] if options.one_worker else [])]
    outcome = Outcome(workload.title, list(workload.peers), {contender: Samples() for contender in contenders})
    contender_by_answer: dict[str, str] = {}
    for _ in range(options.rounds * workload.runs_per_round):
        for contender in contenders:
            result = trial.run(workload, contender, source, options.programs, options.work)
            outcome.samples[contender].seconds.append(result.seconds)
            outcome.samples[contender].peak_bytes.append(result.peak_bytes)
            if contender != "read-once":  # That baseline only reads the input, and has no answer.
                contender_by_answer.setdefault(result.answer, contender)
            if len(contender_by_answer) > 1:
                sys.exit(f"{name}: the answers of {' and '.join(contender_by_answer.values())} differ")
        hopeless = hopeless_peers(outcome)
        contenders = [contender for contender in contenders if contender not in hopeless]
    return outcome


def setup(options: argparse.Namespace) -> dict[str, str]:
    settings = {name: str(getattr(options, name)) for name in ("rounds", "seed", "scale")}
    versions = {peer: importlib.metadata.version(peer) for peer in trial.PYTHON_PEERS}
    return {"CPUs": str(len(os.sched_getaffinity(0))), **settings, **versions}


def parse_options() -> argparse.Namespace:
    names = f"By default: {', '.join(workloads.DEFAULT)}. Also: {', '.join(workloads.EXTRA)}, or all."
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=names)
    add("--rounds", type=int, default=5, metavar="N", help="default: 5")
    add("--seed", type=int, default=1, metavar="N", help="of the inputs; default: 1")
    add("--scale", type=float, default=1.0, metavar="X", help="multiplies the sizes of the inputs; default: 1")
    add("--one-worker", action="store_true", help="also time octad with one worker")
    add("--chart", action="store_true", help=report.CHART_HELP)
    add("--work", type=Path, default=BUILD / "peers", metavar="DIR", help="for 5 GB of inputs, and results.json")
    add("--programs", type=Path, default=BUILD / "release/bin", metavar="DIR", help="default: build/release/bin")
    options = parser.parse_intermixed_args()
    if unknown := sorted(set(options.workloads) - {*workloads.ALL, "all"}):
        parser.error(f"no such workload: {', '.join(unknown)}. {names}")
    if options.rounds < 1 or options.seed < 0 or not 0 < options.scale < math.inf:
        parser.error("--rounds and --scale must be above 0, and --seed at least 0")
    options.workloads = workloads.ALL if "all" in options.workloads else options.workloads or workloads.DEFAULT
    return options


def main() -> None:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    results, saved = Results(setup(options), {}), options.work / "results.json"
    for name in options.workloads:
        try:
            outcome = results.outcomes[name] = measure(name, options)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name}: {error}")
        results.save(saved)  # Saved after each workload, so that a later failure loses nothing.
        ranking = sorted(outcome.samples, key=outcome.seconds)
        times = ", ".join(f"{contender} {report.duration(outcome.seconds(contender))}" for contender in ranking)
        print(f"{name:19}{times}", file=sys.stderr)
    print(f"All answers agree. The samples are in {saved}\n", file=sys.stderr)
    report.show(saved, options.chart)


if __name__ == "__main__":
    main()
