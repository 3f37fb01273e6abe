"""The workloads in NumPy."""

import time

import numpy as np

import contender


def sort_keys(path: str) -> contender.Report:
    keys = np.fromfile(path, np.uint64)
    start = time.perf_counter()
    keys.sort()
    seconds = time.perf_counter() - start
    return seconds, contender.order_checksum(keys)


if __name__ == "__main__":
    contender.main({"sort-u64": sort_keys}, {})
