"""`tidy.py BUILD` runs clang-tidy on all of a build; the kernels at the widest and narrowest level.

Most of its time goes to parsing the standard headers, so files with the same flags are checked in
batches. That asks nothing of the code: a batch that fails, perhaps only because two files use one
private name, is halved until the files pass or stand alone.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import NamedTuple

BATCH_SIZE = 32
# Debian installs only one version's OpenMP at a time.
OPENMP_HEADERS = next(Path("/usr/lib").glob("llvm-*/lib/clang/*/include/omp.h")).parent


class Batch(NamedTuple):
    flags: str
    files: tuple[Path, ...]


def batches(build: Path) -> list[Batch]:
    groups: dict[tuple[str, Path, str], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if not re.search(r"LANEMATH_LEVEL=(sse4|avx2)|/plain_avx2", entry["command"]):
            # Without the compiler, the output and the input.
            flags = re.sub(r"^\S+| -o .*", "", entry["command"])
            groups[flags, file.parent, file.suffix].append(file)
    return [
        Batch(flags, files)
        for (flags, _, suffix), group in groups.items()
        for files in batched(group, BATCH_SIZE if suffix == ".cpp" else 1)
    ]


def findings(file: Path, flags: str) -> str:
    command = f"clang-tidy-22 --quiet '{file}' -- {flags} -idirafter {OPENMP_HEADERS}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr if result.returncode else ""


def check(batch: Batch) -> str:
    flags, files = batch
    if len(files) == 1:
        return findings(files[0], flags)
    # Beside its files, so that the same .clang-tidy applies, but not among the sources of a build.
    with tempfile.NamedTemporaryFile("w", suffix=".cxx", dir=files[0].parent) as joined:
        for file in files:
            print(f'#include "{file}"  // NOLINT', file=joined, flush=True)
        if not findings(Path(joined.name), flags):
            return ""
    half = len(files) // 2
    return check(Batch(flags, files[:half])) + check(Batch(flags, files[half:]))


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(check, batches(Path(sys.argv[1]))))
    print(report or "clang-tidy found nothing")
    sys.exit(1 if report else 0)
