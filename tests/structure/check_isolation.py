"""`check_isolation.py LEVEL OBJECT...` fails if a level's code could run at another level.

The linker keeps one copy of each inline function, whichever level compiled it, and a static
initialiser runs on every CPU.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator

NM = os.environ.get("NM") or "nm"
OBJDUMP = os.environ.get("OBJDUMP") or "objdump"


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def faults(level: str, path: str) -> Iterator[str]:
    # Mangled, since a demangled template starts with its return type. A Z opens a name that is
    # local to a function, such as a lambda's. A Mac's names start with another underscore.
    allowed = re.compile(rf"_?(_ZN8lanemath5tableI|_ZZ*N[KRO]*8lanemath{len(level)}{level})")
    symbols = output(NM, "--defined-only", "--extern-only", "--portability", path)
    for name in (line.split()[0] for line in symbols.splitlines()):
        if not allowed.match(name):
            yield f"{path} defines {output('c++filt', name).strip()}"
    if re.search(
        r"\.(init_array|ctors)|__mod_init_func", output(OBJDUMP, "--section-headers", path)
    ):
        yield f"{path} has a static initialiser"


def main(level: str, first: str, *rest: str) -> str | None:
    return "\n".join(fault for path in (first, *rest) for fault in faults(level, path)) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
