"""Compiles and runs the manual's code in one language.

Each page runs in an empty folder, apart from examples/models. Its Python blocks are one program,
and so are its C# blocks. Each C block is a program, or else the body of one. Besides that:

- A comment that says `prints TEXT` promises that line of output.
- A block inside `<!-- -->` is setup that readers need not see. In C it opens the next block.
- A block that follows the line `<!-- not run: WHY -->` is left out.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77

BLOCK = re.compile(
    r"(?:<!-- not run: (?P<excuse>[^\n]*) -->\n)?(?P<hidden><!--\s*)?"
    r"^```(?P<language>\w+)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
PROMISE = re.compile(r"(?:#|//|/\*) prints (.*?)(?: \*/)?$", re.MULTILINE)
MISSING_PEER = re.compile(r"No module named '(torch|onnx|onnxruntime|safetensors)'")

C_HEADERS = ("lanemath/lanemath.h", "lanemath/cpumath.h", "lanemath/sru_classic.h")
C_HEADERS += ("lanemath/aitisa.h", "lanemath/vecopt.h", "stdio.h", "stdlib.h")


def programs(page: Path, language: str) -> Iterator[str]:
    code = ""
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        if block["language"] == language and block["excuse"]:
            print(f"{page.name}: one block is not run: {block['excuse']}")
        elif block["language"] == language:
            code += block["code"]
            if language == "c" and not block["hidden"]:
                yield code
                code = ""
    if code:
        yield code


def output(folder: Path, *command: str) -> str:
    options = {"capture_output": True, "encoding": "utf-8", "check": True}
    return subprocess.run(command, cwd=folder, **options).stdout


def run_c(code: str, folder: Path) -> str:
    """CC names the compiler, and pkg-config has to find Lanemath."""
    if "int main(" not in code:
        includes = "".join(f"#include <{header}>\n" for header in C_HEADERS)
        code = f"{includes}int main(void) {{\n{code}}}\n"
    (folder / "page.c").write_text(code, encoding="utf-8")
    flags = shlex.split(output(folder, "pkg-config", "--cflags", "--libs", "lanemath"))
    strict = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")
    output(folder, os.environ.get("CC", "cc"), *strict, "page.c", *flags, "-lm", "-o", "page")
    return output(folder, "./page")


def run_python(code: str, folder: Path) -> str:
    (folder / "page.py").write_text(code, encoding="utf-8")
    return output(folder, sys.executable, "-B", "-X", "utf8", "page.py")


def run_csharp(code: str, folder: Path) -> str:
    """A nuget.config above the temporary folder has to name a feed that has Lanemath."""
    shutil.copy(ROOT / "examples/dotnet/Classify/Classify.csproj", folder / "Page.csproj")
    (folder / "Program.cs").write_text(code, encoding="utf-8")
    options = ("--disable-build-servers", "-p:RunAnalyzers=false", "-p:AllowUnsafeBlocks=true")
    output(folder, "dotnet", "build", *options, "--output", "out")
    return output(folder, "dotnet", "out/Page.dll")


RUNNERS = {"c": run_c, "python": run_python, "csharp": run_csharp}


def fault(code: str, language: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples/models", Path(folder, "examples/models"))
        try:
            printed = RUNNERS[language](code, Path(folder))
        except subprocess.CalledProcessError as error:
            return f"{error}\n{error.stdout}{error.stderr}"
    lines = iter(printed.splitlines())
    for promised in PROMISE.findall(code):
        if promised not in lines:
            return f"It should print {promised!r}, but printed:\n{printed}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("language", choices=RUNNERS)
    parser.add_argument("pages", nargs="*", type=Path, help="all of them, unless some are named")
    arguments = parser.parse_args()

    outcomes = set()
    for page in arguments.pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for code in programs(page, arguments.language):
            said = fault(code, arguments.language)
            if said and (missing := MISSING_PEER.search(said)):
                outcome, said = "skipped", f"it needs {missing[1]}"
            else:
                outcome = "FAILED" if said else "passed"
            print(f"{page.name}: {outcome}" + (f": {said}" if said else ""))
            outcomes.add(outcome)
    if "FAILED" in outcomes or not outcomes:
        return 1
    return SKIPPED if "skipped" in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
