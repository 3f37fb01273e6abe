"""Print the results of `./run bench` as Markdown."""

import argparse
import sys
from pathlib import Path

import chart
from results import OCTAD, ONE_WORKER, Outcome, load

CHART = "docs/plots/peers.svg"
CHART_HELP = f"draw the ratios in {CHART}"
PEER_NAMES = {
    "duckdb": "DuckDB",
    "gnu-sort": "GNU sort",
    "ips4o": "IPS⁴o",
    "numpy": "NumPy",
    "openmp": "OpenMP",
    "polars": "Polars",
    "tbb": "oneTBB",
    "tbb-sort": "oneTBB's sort",
    "tbb+absl": "oneTBB + Abseil",
    "tbb+absl-partitioned": "oneTBB + Abseil, partitioned",
}

Row = dict[str, str]  # Cells by heading.


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if abs(seconds) >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def peer_row(outcome: Outcome) -> Row:
    peer = outcome.fastest_peer()
    row = {
        "Workload": outcome.title,
        "octad": duration(outcome.seconds(OCTAD)),
        "Fastest peer": f"{duration(outcome.seconds(peer))}, {PEER_NAMES.get(peer, peer)}",
        "Ratio": chart.times(outcome.ratio()),
        "octad's memory": megabytes(outcome.peak_bytes(OCTAD)),
        "The peer's": megabytes(outcome.peak_bytes(peer)),
    }
    if ONE_WORKER in outcome.samples:
        row["Over one worker"] = chart.times(outcome.seconds(ONE_WORKER) / outcome.seconds(OCTAD))
    return row


def small_row(outcome: Outcome) -> Row:
    row = {"Small case": outcome.title, "octad": duration(outcome.seconds(OCTAD)), "Serial loop": "", "Difference": ""}
    if "one-thread" in outcome.samples:
        row["Serial loop"] = duration(outcome.seconds("one-thread"))
        row["Difference"] = duration(outcome.seconds(OCTAD) - outcome.seconds("one-thread"))
    if ONE_WORKER in outcome.samples:
        row["With one worker"] = duration(outcome.seconds(ONE_WORKER))
    return row


def table(rows: list[Row]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def show(saved: Path, draw: bool) -> None:
    results = load(saved)
    for rows in (list(map(peer_row, results.with_peers())), list(map(small_row, results.small_cases()))):
        if rows:
            print(table(rows), end="\n\n")
    print(", ".join(f"{name} {value}" for name, value in results.setup.items()))
    if draw:
        ratios = {outcome.title.replace("`", ""): outcome.ratio() for outcome in results.with_peers()}
        if not ratios:
            sys.exit("Nothing to draw: none of these workloads has peers")
        (Path(__file__).resolve().parents[2] / CHART).write_text(chart.svg(ratios), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a results.json")
    parser.add_argument("--chart", action="store_true", help=CHART_HELP)
    options = parser.parse_args()
    show(options.results, options.chart)
