"""The workloads in Polars."""

import time
from functools import partial

import numpy as np
import polars as pl

import contender

ASCII_WORD = r"[a-z0-9]+(?:'[a-z0-9]+)*"


def load_records(path: str) -> pl.DataFrame:
    count = contender.record_count(path)
    keys, values = np.empty(count, np.uint64), np.empty(count, np.int64)
    for index, chunk in enumerate(contender.record_chunks(path)):
        place = slice(index * contender.CHUNK, (index + 1) * contender.CHUNK)
        keys[place], values[place] = chunk
    return pl.DataFrame({"k": keys, "v": values})


def sum_by_key(path: str) -> contender.Report:
    records = load_records(path)
    start = time.perf_counter()
    sums = records.lazy().group_by("k").agg(pl.col("v").sum()).collect(engine="streaming")
    seconds = time.perf_counter() - start
    return seconds, contender.group_checksum(sums["k"].to_numpy(), sums["v"].to_numpy())


def lines(path: str) -> pl.LazyFrame:
    scan = pl.scan_csv(path, has_header=False, separator="\x01", quote_char=None, schema={"s": pl.String})
    return scan.fill_null("")


def write_ranked(keys: pl.LazyFrame, out: str) -> None:
    ranked = keys.group_by("s").len().sort(["len", "s"], descending=[True, False])
    ranked.sink_csv(out, include_header=False, separator="\t", quote_style="never")


def count_words(word: str, path: str, out: str) -> None:
    words = pl.col("s").str.to_lowercase().str.extract_all(word)
    write_ranked(lines(path).select(words).explode("s", empty_as_null=True).drop_nulls(), out)


def count(path: str, out: str) -> None:
    write_ranked(lines(path), out)


def sort(path: str, out: str) -> None:
    lines(path).sort("s").sink_csv(out, include_header=False, quote_style="never")


def groupby(query: str, path: str, out: str) -> None:
    pl.scan_csv(path).sql(query).sink_csv(out)


if __name__ == "__main__":
    contender.main(
        {"sum": sum_by_key},
        {
            "count": count,
            "groupby": groupby,
            "sort": sort,
            "wordcount": partial(count_words, ASCII_WORD),
            "wordcount-unicode": partial(count_words, contender.UNICODE_WORD),
        },
    )
