"""Fails if the library's includes break its layering."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
SYSTEM_HEADER = re.compile(
    r"(sys|linux|asm)/.*"
    r"|(dirent|dlfcn|fcntl|io|link|malloc|process|pthread|sched|semaphore|unistd|windows)\.h"
)

# A file and a header that it includes, both from the project's root.
Include = tuple[Path, Path]


def read_includes(root: Path, layers: list[str]) -> Iterator[Include]:
    for layer in layers:
        for path in sorted((root / layer).rglob("*")):
            if path.suffix in (".h", ".cpp"):
                for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
                    is_public = header.startswith("lanemath/")
                    yield path.relative_to(root), Path("capi/include" if is_public else "", header)


def reversals(includes: list[Include], layers: list[str]) -> Iterator[str]:
    for file, header in includes:
        if header.parts[0] in ("..", *layers[: layers.index(file.parts[0])]):
            yield f"{file} includes {header}"


def circles(includes: list[Include]) -> Iterator[str]:
    """Among folders that lie side by side, each taken with all that is below it."""
    users = defaultdict(set)
    for file, header in includes:
        for user, used in zip(reversed(file.parents), reversed(header.parents), strict=False):
            if user != used:
                users[used].add(user)
                break
    try:
        TopologicalSorter(users).prepare()
    except CycleError as error:
        yield f"Folders include each other in a circle: {' -> '.join(map(str, error.args[1]))}"


def strays(includes: list[Include], home: Path) -> Iterator[str]:
    for file, header in includes:
        if SYSTEM_HEADER.fullmatch(header.as_posix()) and home not in file.parents:
            yield f"{file} includes {header}, which belongs in {home}"


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("layers", nargs="+", help="each may include only those after it")
    parser.add_argument("--os", type=Path, help="the only folder for operating systems' headers")
    arguments = parser.parse_args()

    includes = list(read_includes(arguments.root, arguments.layers))
    faults = [*reversals(includes, arguments.layers), *circles(includes)]
    if arguments.os:
        faults += strays(includes, arguments.os)
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
