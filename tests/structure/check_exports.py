"""Fails unless a shared library exports exactly the names in a folder of lists."""

import argparse
import re
import subprocess
import sys
from pathlib import Path


def exported(library: Path) -> set[str]:
    command = ["nm", "--dynamic", "--defined-only", "--portability", str(library)]
    rows = (line.split() for line in subprocess.check_output(command, text=True).splitlines())
    # The absolute symbols are the names of versions.
    return {name.partition("@")[0] for name, kind, *_ in rows if kind != "A"}


def needed(library: Path) -> set[str]:
    section = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    return set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", section))


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("lists", type=Path)
    parser.add_argument("--needs", nargs="+", help="the only libraries that it may depend on")
    arguments = parser.parse_args()

    listed = {name for path in arguments.lists.rglob("*.txt") for name in path.read_text().split()}
    names = exported(arguments.library)
    faults = [f"exports {name}, which is not listed" for name in sorted(names - listed)]
    faults += [f"lacks {name}" for name in sorted(listed - names)]
    if arguments.needs:
        faults += [f"needs {name}" for name in needed(arguments.library) - set(arguments.needs)]
    return "\n".join(f"{arguments.library.name} {fault}" for fault in faults) or None


if __name__ == "__main__":
    sys.exit(main())
