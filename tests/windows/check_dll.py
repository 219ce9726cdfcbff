"""`check_dll.py OBJDUMP DLL [HEADER...]` fails unless the DLL exports what the headers declare,
imports only what every Windows has, and never counts on a stack aligned for wide vectors."""

import re
import subprocess
import sys
from collections.abc import Iterator

from c_api import read_api

SYSTEM_DLL = re.compile(r"kernel32\.dll|msvcrt\.dll|api-ms-win-core-.*", re.IGNORECASE)
ALIGNED_WIDE_MOVE = re.compile(r"vmov(?:ap[sd]|dqa\d*) (?=.*%[yz]mm).*\(.*")


def faults(objdump: str, dll: str, *headers: str) -> Iterator[str]:
    tables = subprocess.check_output([objdump, "--private-headers", dll], text=True)
    names = tables.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
    exported, declared = (
        set(re.findall(r"(\w+)$", names, re.MULTILINE)),
        read_api(*headers).exports(),
    )
    yield from (f"exports {name}, which is not declared" for name in sorted(exported - declared))
    yield from (f"lacks {name}" for name in sorted(declared - exported))

    imported = re.findall(r"DLL Name: (\S+)", tables)
    yield from (f"imports {name}" for name in imported if not SYSTEM_DLL.fullmatch(name))

    code = subprocess.check_output([objdump, "--disassemble", "--no-show-raw-insn", dll], text=True)
    yield from (f"has an aligned move: {move}" for move in ALIGNED_WIDE_MOVE.findall(code))


if __name__ == "__main__":
    sys.exit("\n".join(faults(*sys.argv[1:])) or None)
