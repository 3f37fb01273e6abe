"""The workloads that are timed, and the peers that each is compared with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    title: str
    kind: str  # The workload's name in the contenders' programs.
    input: str | int  # The name of a file that inputs.py writes, or a count.
    peers: tuple[str, ...] = ()  # A small case, which measures fixed costs, has no peers.
    baselines: tuple[str, ...] = ()  # These are timed for scale, and never count as the fastest peer.
    command: tuple[str, ...] = ()  # octad's arguments, if the workload goes from file to file.
    runs_per_round: int = 1

    def listed(self, option: str) -> list[str]:
        """The values of one of the command's options."""
        return self.command[self.command.index(option) + 1].split(",")


def sum_by_key(keys: str, file: str) -> Workload:
    peers = ("tbb+absl", "tbb+absl-partitioned", "duckdb", "polars")
    return Workload(f"sum 32 M rows, {keys}", "sum", file, peers, ("read-once",))


def loops(title: str, kind: str, count: int) -> Workload:
    return Workload(title, kind, count, ("tbb", "openmp"), ("one-thread",))


def tasks(title: str, kind: str, count: int) -> Workload:
    return Workload(title, kind, count, ("tbb",), ("one-thread",))


def command(name: str, subject: str, file: str, *peers: str) -> Workload:
    return Workload(f"`{name}`, {subject}", name, file, peers, command=(name,))


def groupby(subject: str, file: str, keys: str = "k", aggregates: str = "count,min:x,max:x,mean:x,sum:n") -> Workload:
    arguments = ("groupby", "-k", keys, "-a", aggregates)
    return Workload(f"`groupby`, {subject}", "groupby", file, ("duckdb", "polars"), command=arguments)


DEFAULT = {
    "sum-100": sum_by_key("100 keys", "rows-100.bin"),
    "sum-100k": sum_by_key("100,000 keys", "rows-100k.bin"),
    "sum-10m": sum_by_key("10 M keys", "rows-10m.bin"),
    "sum-zipf": sum_by_key("10 M Zipf keys", "rows-zipf.bin"),
    "sum-ordered": Workload("sum 16 M ordered rows, 4 M keys", "sum", "rows-ordered.bin", ("tbb-sort",)),
    "sum-dense": Workload("sum 32 M rows, `key_range` of 1 M", "sum-dense", "rows-10m.bin", ("tbb",)),
    "sketch-10k": Workload("10,000 sketches of 1 KiB", "sketch", "events-10k.bin", ("tbb+absl",)),
    "sketch-100k": Workload("100,000 sketches of 1 KiB", "sketch", "events-100k.bin", ("tbb+absl",)),
    # This reads the records as integers, so half are distinct keys, and half are values below 1,000.
    "sort-u64": Workload(
        "sort 32 M 64-bit integers", "sort-u64", "rows-distinct.bin", ("ips4o", "tbb", "vqsort", "numpy")
    ),
    "sort-rows": Workload("sort 16 M rows of 16 bytes", "sort-rows", "rows-distinct.bin", ("ips4o", "tbb")),
    "sort-ordered": Workload("sort 16 M ordered rows", "sort-rows", "rows-ordered.bin", ("ips4o", "tbb")),
    "units": loops("a loop of 4 M small units", "units", 4_000_000),
    "launch": loops("50,000 loops of 64 small units", "launch", 50_000),
    "fib": tasks("Fibonacci of 32, by `sections`", "fib", 3_500_000),
    "tree": tasks("a ten-way tree of 10 M leaves", "tree", 10_000_000),
    "queens": tasks("13 queens", "queens", 4_700_000),
    "lopsided": tasks("a lopsided tree of 4 M leaves", "lopsided", 4_000_000),
    "wavefront": tasks("a wavefront of 700 × 700 tasks", "wavefront", 490_000),
    "wordcount": command("wordcount", "320 MB of English", "english.txt", "tbb+absl", "polars"),
    "count": command("count", "10 M Zipf URLs", "urls.txt", "tbb+absl", "duckdb", "polars"),
    "sort-lines": command("sort", "10 M Zipf URLs", "urls.txt", "gnu-sort", "polars"),
    "groupby-400": groupby("16 M rows, 400 keys", "table-400.csv"),
    "groupby-2m": groupby("8 M rows, 2 M keys", "table-2m.csv"),
    "groupby-quoted": groupby("every cell quoted", "table-quoted.csv"),
    # These are numbered as the questions of H2O's db-benchmark are.
    "h2o-2": groupby("H2O: two keys", "h2o.csv", "id1,id2", "sum:v1"),
    "h2o-3": groupby("H2O: 100,000 keys", "h2o.csv", "id3", "sum:v1,mean:v3"),
    "h2o-5": groupby("H2O: three sums", "h2o.csv", "id6", "sum:v1,sum:v2,sum:v3"),
    "h2o-6": groupby("H2O: median and stddev", "h2o.csv", "id4,id5", "median:v3,stddev:v3"),
    "h2o-10": groupby("H2O: six keys", "h2o.csv", "id1,id2,id3,id4,id5,id6", "sum:v3,count"),
    "small-sum": Workload("sum 1,000 rows, 100 keys", "small-sum", "rows-small.bin", baselines=("one-thread",)),
    "start-up": Workload("`count`, one line", "count", "line.txt", command=("count",), runs_per_round=20),
}
EXTRA = {
    "group-fib": tasks("Fibonacci of 32, by `TaskGroup`", "group-fib", 3_500_000),
    "then": tasks("a chain of 500,000 `then`", "then", 500_000),
    "per-worker": Workload("100 M additions to a `PerWorker`", "per-worker", 100_000_000, ("tbb",)),
    "pipeline": tasks("a pipeline of 300,000 items of 1 µs", "pipeline", 300_000),
    "scan": Workload("scan 32 M integers", "scan", "rows-distinct.bin", ("tbb", "std-par")),
    "stable-sort": Workload("`stable_sort` 16 M rows", "stable-sort", "rows-distinct.bin", ("std-par",)),
    "stable-sort-by-key": Workload(
        "`stable_sort_by_key` 32 M rows, 5,000 keys", "stable-sort-by-key", "rows-5k.bin", ("std-par",)
    ),
    "sum-5k": sum_by_key("5,000 keys", "rows-5k.bin"),
    "sort-repeated": Workload("sort 32 M rows, 5,000 keys", "sort-rows", "rows-5k.bin", ("ips4o", "tbb")),
    "wordcount-cyrillic": Workload(
        "`wordcount`, 130 MB of Cyrillic",
        "wordcount-unicode",
        "cyrillic.txt",
        ("duckdb", "polars"),
        command=("wordcount",),
    ),
    "sort-distinct": command("sort", "10 M distinct URLs", "urls-distinct.txt", "gnu-sort", "polars"),
}
ALL = DEFAULT | EXTRA
