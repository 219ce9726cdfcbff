"""What the WebAssembly module exports, in TypeScript, with the structs laid out for wasm32."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from c_api import NOTICE, ROOT, Api, Type, read_api
from to_ctypes import class_name

POINTER_BYTES = 4
FIELD_BYTES = {"size_t": POINTER_BYTES, "int32_t": 4, "int64_t": 8}

# The module has graphs, and neither files nor the other families.
FAMILIES = ("graph", "plan", "stream", "last_error")
NEEDING_FILES = ("graph_open", "graph_read_file")


def short(name: str) -> str:
    return name.removeprefix("lanemath_").removeprefix("LANEMATH_")


def layout(fields: list[tuple[str, Type]]) -> Iterator[str]:
    end, widest = 0, 1
    yield "  fields: {"
    for name, kind in fields:
        size = POINTER_BYTES if kind.pointers else FIELD_BYTES[kind.base]
        offset = end + -end % size
        end, widest = offset + size, max(widest, size)
        yield f"    {name}: {{ offset: {offset}, bytes: {size} }},"
    yield f"  }},\n  bytes: {end + -end % widest},"


def value(kind: Type) -> str:
    return (
        "number"
        if kind.pointers
        else {"void": "void", "int64_t": "bigint"}.get(kind.base, "number")
    )


def declarations(api: Api) -> Iterator[str]:
    yield f"// {NOTICE}\n"
    for name, number in api.constants.items():
        yield f"export const {short(name)} = {number};"
    for name, fields in api.structs.items():
        yield from (f"\nexport const {class_name(name)} = {{", *layout(fields), "} as const;")
    yield "\nexport interface Functions {"
    for name, function in api.functions.items():
        if short(name).startswith(FAMILIES) and short(name) not in NEEDING_FILES:
            parameters = ", ".join(f"{p}: {value(kind)}" for p, kind in function.parameters)
            yield f"  {name}: ({parameters}) => {value(function.result)};"
    yield "}"


def files() -> dict[Path, Iterable[str]]:
    return {ROOT / "bindings" / "js" / "src" / "c_api.ts": declarations(read_api("graph.h"))}
