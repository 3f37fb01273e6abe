"""Seeded input files."""

import gzip
import string
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")  # Webster's dictionary of 1913, from the package dict-gcide.
CYRILLIC = "абцдефгхийклмнопярстувшжыз"

Ids = NDArray[np.uint64]


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def scramble(ids: Ids) -> Ids:
    """Spread ids over all 64 bits, one to one, so that no contender can index an array by key."""
    keys: Ids = (ids + np.uint64(1)) * np.uint64(0xD6E8FEB86659FD93)
    return keys ^ (keys >> np.uint64(32))


def dictionary(copies: float) -> str:
    text = gzip.decompress(DICTIONARY.read_bytes()).decode("ascii", "ignore").strip("\n") + "\n"
    rest = text[: round(len(text) * (copies % 1))]
    return text * int(copies) + (rest + "\n" if rest or copies < 1 else "")


def in_cyrillic(text: str) -> str:
    return text.translate(str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper()))


def write(path: Path, name: str, seed: int, scale: float) -> None:
    rng = np.random.default_rng(seed)

    def millions(count: int) -> int:
        return scaled(count * 1_000_000, scale)

    def uniform(keys: int, count: int) -> Ids:
        return scramble(rng.integers(0, keys, count, np.uint64))

    def zipf(keys: int, count: int) -> Ids:
        """The key of rank r is drawn about in proportion to 1/r."""
        return scramble(np.exp(rng.random(count) * np.log(keys)).astype(np.uint64))

    def distinct(count: int) -> Ids:
        return scramble(rng.permutation(count).astype(np.uint64))

    def records(keys: Ids) -> None:
        np.column_stack([keys, rng.integers(0, 1000, len(keys), np.uint64)]).tofile(path)

    def urls(ids: Ids, divisor: int) -> None:
        url = pl.format("/shop/{}/item-{}", pl.col("id") % 97, pl.col("id") // divisor)
        pl.DataFrame({"id": ids}).select(url).write_csv(path, include_header=False)

    def table(keys: Ids, quoted: bool = False) -> None:
        columns = {"k": keys % 10**10, "x": rng.normal(15, 20, len(keys)), "n": rng.integers(0, 10_000, len(keys))}
        frame = pl.DataFrame(columns).with_columns(k=pl.format("id{}", "k"))
        frame.write_csv(path, float_precision=2, quote_style="always" if quoted else "necessary")

    def h2o_table(rows: int) -> None:
        """It has the columns and distributions of the group-by table of H2O's db-benchmark."""

        def drawn(most: int) -> pl.Series:
            return pl.Series(rng.integers(1, most, rows, endpoint=True))

        def named(most: int, digits: int) -> pl.Series:
            return "id" + drawn(most).cast(pl.String).str.zfill(digits)

        many = scaled(rows, 0.01)
        columns = {"id1": named(100, 3), "id2": named(100, 3), "id3": named(many, 10)}
        columns |= {"id4": drawn(100), "id5": drawn(100), "id6": drawn(many), "v1": drawn(5), "v2": drawn(15)}
        pl.DataFrame(columns).with_columns(v3=rng.uniform(0, 100, rows)).write_csv(path, float_precision=6)

    writers: dict[str, Callable[[], object]] = {
        "rows-100.bin": lambda: records(uniform(100, millions(32))),
        "rows-5k.bin": lambda: records(uniform(5_000, millions(32))),
        "rows-100k.bin": lambda: records(uniform(100_000, millions(32))),
        "rows-10m.bin": lambda: records(uniform(millions(10), millions(32))),
        "rows-zipf.bin": lambda: records(zipf(millions(10), millions(32))),
        "rows-distinct.bin": lambda: records(uniform(2**62, millions(16))),
        "rows-ordered.bin": lambda: records(np.sort(uniform(millions(4), millions(16)))),
        "events-10k.bin": lambda: records(uniform(10_000, millions(16))),
        "events-100k.bin": lambda: records(uniform(100_000, millions(16))),
        "rows-small.bin": lambda: records(uniform(100, 1000)),
        "english.txt": lambda: path.write_text(dictionary(8 * scale)),
        "cyrillic.txt": lambda: path.write_text(in_cyrillic(dictionary(2 * scale)), "utf-8"),
        "line.txt": lambda: path.write_text("one line\n"),
        "urls.txt": lambda: urls(zipf(millions(10), millions(10)), divisor=10**8),
        "urls-distinct.txt": lambda: urls(distinct(millions(10)), divisor=1),
        "table-400.csv": lambda: table(uniform(400, millions(16))),
        "table-2m.csv": lambda: table(uniform(millions(2), millions(8))),
        "table-quoted.csv": lambda: table(uniform(400, millions(12)), quoted=True),
        "h2o.csv": lambda: h2o_table(millions(10)),
    }
    writers[name]()


def provide(folder: Path, name: str, seed: int, scale: float) -> Path:
    """The named input, made on first use."""
    path = folder / f"seed{seed}-scale{scale:g}-{name}"
    if not path.exists():
        partial = path.with_suffix(".partial")
        write(partial, name, seed, scale)
        partial.rename(path)
    return path
