"""What the Python contenders share.

Each contender times itself, so that Python's start-up does not count against it. It imports only its own library, so
that no other library adds to its memory. Its arguments are KIND FILE for a workload in memory, and KIND [QUERY] FILE
OUT for one that goes from file to file.
"""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 20  # Loading and checking go by chunks, so that their copies do not set the peak memory.
UNICODE_WORD = r"[\pL\pM\pN]+(?:'[\pL\pM\pN]+)*"

Column = NDArray[Any]
Report = tuple[float, int]  # The seconds, and a checksum as contender.hpp computes it.


def record_count(path: str) -> int:
    return Path(path).stat().st_size // 16


def record_chunks(path: str) -> Iterator[tuple[Column, Column]]:
    for first in range(0, record_count(path), CHUNK):
        records = np.fromfile(path, np.uint64, count=2 * CHUNK, offset=16 * first).reshape(-1, 2)
        yield records[:, 0].copy(), records[:, 1].astype(np.int64)


def group_checksum(keys: Column, sums: Column) -> int:
    return (int(np.dot(keys, sums.view(np.uint64))) + len(keys)) % 2**64


def order_checksum(keys: Column) -> int:
    checksum = 0
    for first in range(0, len(keys), CHUNK):
        chunk = keys[first : first + CHUNK]
        checksum += int(np.dot(chunk, np.arange(first + 1, first + 1 + len(chunk), dtype=np.uint64)))
    return checksum % 2**64


def main(in_memory: Mapping[str, Callable[[str], Report]], to_file: Mapping[str, Callable[..., None]]) -> None:
    kind, *files = sys.argv[1:]
    if kind in in_memory:
        print(*in_memory[kind](*files))
    else:
        start = time.perf_counter()
        to_file[kind](*files)
        print(time.perf_counter() - start)
