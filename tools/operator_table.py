"""Writes the table of operators in docs/graphs.md, from the rows in graph/ops/."""

import argparse
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/graphs.md"

ROWS = re.compile(r"constexpr Operator k(?P<group>\w+)Rows\[\] = \{(?P<rows>.*?)^\};", re.S | re.M)
NAME = re.compile(r'^    \{"([\w.]+)"', re.M)
TABLE = re.compile(r"^\| Group \| Operators \|\n(\|.*\n)*", re.M)


def table() -> str:
    lines = ["| Group | Operators |", "|---|---|"]
    for path in sorted(ROOT.glob("graph/ops/*.cpp")):
        for found in ROWS.finditer(path.read_text(encoding="utf-8")):
            names = " ".join(f"`{name}`" for name in NAME.findall(found["rows"]))
            lines.append(f"| [{path.stem}](../graph/ops/{path.name}) | {names} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if it is out of date")
    is_check = parser.parse_args().check
    page = PAGE.read_text(encoding="utf-8")
    if table() in page:
        return
    if is_check:
        sys.exit(f"{PAGE} is out of date. Run python3 tools/operator_table.py")
    PAGE.write_text(TABLE.sub(lambda _: table(), page), encoding="utf-8")


if __name__ == "__main__":
    main()
