"""Runs one contender once."""

import hashlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from results import OCTAD, ONE_WORKER
from workloads import Workload

PYTHON_PEERS = ("duckdb", "numpy", "polars")


@dataclass(frozen=True)
class Trial:
    seconds: float
    peak_bytes: int
    answer: str  # A digest of the output, which must be the same for every contender.


def sql(workload: Workload) -> str:
    """The query of a `groupby`, on a table named self."""
    keys = ", ".join(workload.listed("-k"))
    calls = [text.replace("mean:", "avg:").partition(":") for text in workload.listed("-a")]
    aggregates = ", ".join(f"{function}({column or '*'}) a{index}" for index, (function, _, column) in enumerate(calls))
    return f"select {keys}, {aggregates} from self group by {keys} order by {keys}"


def command_line(workload: Workload, contender: str, source: str, programs: Path) -> list[str]:
    if contender in (OCTAD, ONE_WORKER):
        one = contender == ONE_WORKER
        if workload.command:
            return [str(programs / "octad"), *workload.command, *(["--workers", "1"] if one else []), source]
        return [str(programs / "octad-own-side"), workload.kind, source, *(["1"] if one else [])]
    if contender in PYTHON_PEERS:
        query = [sql(workload)] if workload.kind == "groupby" else []
        return [sys.executable, str(Path(__file__).with_name(f"{contender}_side.py")), workload.kind, *query, source]
    if contender == "gnu-sort":
        return ["sort", "-S", "4G", source]
    return [str(programs / "octad-peer-side"), workload.kind, contender, source]


def process_seconds(command: list[str], stdout: Path) -> float:
    environment = {**os.environ, "LC_ALL": "C"}
    with stdout.open("wb") as sink:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=sink, env=environment)
        return time.perf_counter() - start


def table_digest(workload: Workload, out: Path) -> str:
    """Contenders order numeric keys and round decimals differently, which this does not show."""
    keys = workload.listed("-k")
    table = pl.read_csv(out, infer_schema_length=10_000, schema_overrides=dict.fromkeys(keys, pl.String)).sort(keys)
    exact, totals = table.select(keys), []
    for aggregate, column in zip(workload.listed("-a"), table.drop(keys), strict=True):
        if column.dtype.is_integer() or aggregate.startswith(("min:", "max:")):
            exact = exact.with_columns(column.cast(pl.Float64).cast(pl.String).replace("-0.0", "0.0"))
        else:
            totals.append(f"{column.abs().sum():.9g}")
    return " ".join([hashlib.sha256(exact.write_csv(include_header=False).encode()).hexdigest(), *totals])


def digest(workload: Workload, out: Path) -> str:
    if workload.kind == "groupby":
        return table_digest(workload, out)
    with out.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def run(workload: Workload, contender: str, source: str, programs: Path, work: Path) -> Trial:
    out, printed, peak = work / "out", work / "printed", work / "peak"
    out.unlink(missing_ok=True)
    command = command_line(workload, contender, source, programs)
    # GNU time measures the peak memory, since a direct child of this large process would inherit its high-water mark.
    watched = ["time", "--format=%M", f"--output={peak}", *command]
    if not workload.command:
        process_seconds(watched, printed)
        reported, answer = printed.read_text().split()
        seconds = float(reported)
    elif contender in PYTHON_PEERS:
        process_seconds([*watched, str(out)], printed)
        seconds, answer = float(printed.read_text()), digest(workload, out)
    else:
        seconds = process_seconds(watched, out)
        if not workload.peers:  # A small case is so short that starting GNU time would show.
            seconds = process_seconds(command, out)
        answer = digest(workload, out)
    return Trial(seconds, 1024 * int(peak.read_text()), answer)
