"""`check_includes.py ROOT LAYER...` fails if a layer includes a header of an earlier one."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)


def folder_of(header: str) -> str:
    first = Path(header).parts[0]
    return "capi" if first == "lanemath" else first


def faults(root: Path, layers: list[str]) -> Iterator[str]:
    for depth, layer in enumerate(layers):
        forbidden = {"..", *layers[:depth]}
        for path in sorted((root / layer).rglob("*")):
            if path.suffix in (".h", ".cpp"):
                for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
                    if folder_of(header) in forbidden:
                        yield f"{path.relative_to(root)} includes {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]), sys.argv[2:])) or None)
