#!/usr/bin/env python3
"""Fails if a source file includes a header from a folder that comes after its own."""

import re
import sys
from pathlib import Path

# Each root's folders, in order. A file may include from its own folder, from those before it, and from the roots before
# its own. "." stands for the files of the root itself.
LAYOUT = {
    "core/src": "support memory trace scheduler",
    "backends/src": "os cpu jit device cuda opencl mpi runtime",
    "stages/src": "records algorithms job input result reduce merge_sort quick_sort partition map grouping"
    " spill device device/opencl device/opencl/kernels cluster plan range_sort graph api api/mpi",
    "apps": "formats/text formats/csv formats/image io/filters io"
    " jobs/runner jobs/input jobs/groupby jobs jobs/numeric cli"
    " script/parse script/interpret script/compile script serve commands examples .",
    "microbench": "timing synthetic workload study measure tasks output predict graph/examples graph suite subcommands"
    " tune apps cluster gpu peers kit .",
}
SUFFIXES = {".cl", ".cpp", ".cu", ".cuh", ".h", ".hpp"}
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)

TOP = Path(__file__).resolve().parent.parent
ROOTS = [TOP / root for root in LAYOUT]
FOLDERS = [TOP / root / folder for root, folders in LAYOUT.items() for folder in folders.split()]


def resolve(name: str, source: Path) -> Path | None:
    """The file that the compiler would find, or None for a generated one."""
    candidates = [source.parent / name, *(root / name for root in reversed(ROOTS))]
    return next((path.resolve() for path in candidates if path.is_file()), None)


def faults_of(source: Path) -> list[str]:
    place = source.relative_to(TOP)
    if source.parent not in FOLDERS:
        return [f"{place}: its folder is not in the layout of {Path(__file__).name}"]
    earlier = FOLDERS[: FOLDERS.index(source.parent) + 1]
    headers = (resolve(name, source) for name in INCLUDE.findall(source.read_text()))
    return [
        f"{place}: includes {header.relative_to(TOP)}, whose folder comes later"
        for header in headers
        if header is not None and header.parent not in earlier
    ]


def main() -> int:
    sources = sorted(path for root in ROOTS for path in root.rglob("*") if path.suffix in SUFFIXES)
    faults = [fault for source in sources for fault in faults_of(source)]
    print("\n".join(faults) or f"{len(sources)} files include one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
