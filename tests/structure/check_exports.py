"""Fails unless a shared library exports exactly what the public headers declare."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from c_api import read_api

NM = os.environ.get("NM") or "nm"
OBJDUMP = os.environ.get("OBJDUMP") or "objdump"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def exported(library: Path) -> set[str]:
    if library.suffix == ".dylib":
        return set(re.findall(r" _(\S+)$", output(NM, "-gU", library), re.MULTILINE))
    symbols = output(NM, "--dynamic", "--defined-only", "--portability", library)
    rows = (line.split() for line in symbols.splitlines())
    # The absolute symbols are the names of versions.
    return {name.partition("@")[0] for name, kind, *_ in rows if kind != "A"}


def needed(library: Path) -> set[str]:
    if library.suffix == ".dylib":
        listed = output(OBJDUMP, "--macho", "--dylibs-used", library)
        return set(re.findall(r"/(lib[\w+]+)[\w.]* \(", listed)) - {library.name.partition(".")[0]}
    return set(re.findall(r"NEEDED +(.+?)\.so", output(OBJDUMP, "--private-headers", library)))


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("headers", nargs="*", help="all of them, unless some are named")
    parser.add_argument("--needs", nargs="+", help="the only libraries that it may depend on")
    arguments = parser.parse_args()

    declared = read_api(*arguments.headers).exports()
    names = exported(arguments.library)
    faults = [f"exports {name}, which is not declared" for name in sorted(names - declared)]
    faults += [f"lacks {name}" for name in sorted(declared - names)]
    if arguments.needs:
        faults += [f"needs {name}" for name in needed(arguments.library) - set(arguments.needs)]
    return "\n".join(f"{arguments.library.name} {fault}" for fault in faults) or None


if __name__ == "__main__":
    sys.exit(main())
