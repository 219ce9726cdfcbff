"""Translates the public headers into the declarations of the Python, .NET and npm packages."""

import argparse
import sys
from pathlib import Path

import to_csharp
import to_ctypes
import to_typescript
from c_api import CHECKED_HEADER, CLASSIC_HEADERS, ROOT, read_api


def translate() -> dict[Path, str]:
    if missing := read_api().exports() - read_api(CHECKED_HEADER, *CLASSIC_HEADERS).exports():
        sys.exit(f"{CHECKED_HEADER} does not include the header of {', '.join(sorted(missing))}")
    files = to_ctypes.files() | to_csharp.files() | to_typescript.files()
    return {path: "\n".join(lines) + "\n" for path, lines in files.items()}


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    check = parser.parse_args().check

    stale = {
        path: text
        for path, text in translate().items()
        if not path.exists() or path.read_text() != text
    }
    if check and stale:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        return f"The headers have changed. To update {names}: python3 tools/declarations"
    for path, text in stale.items():
        path.write_text(text)
    return None


if __name__ == "__main__":
    sys.exit(main())
