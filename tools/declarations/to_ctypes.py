"""The headers in ctypes: one private module for the checked API, and `lanemath.classic`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from c_api import CHECKED_HEADER, CLASSIC_HEADERS, NOTICE, ROOT, Api, Function, Type, read_api

PACKAGE = ROOT / "bindings" / "python" / "lanemath"

CHECKED_HEAD = '''"""<lanemath/lanemath.h> in ctypes, without the prefix."""

{imports}

from ._library import declare'''

CLASSIC_HEAD = '''"""The classic exports, under their C names and with their prototypes declared.

The headers say what they do. A pointer takes a C-contiguous NumPy array of its exact type, a
ctypes pointer or array, an address, or None. As in C, nothing checks the arrays' lengths.
"""

{imports}

from ._library import declare as _declare
from ._library import declare_pointer as _declare_pointer
from ._library import library as _library
from ._pointers import Pointer as _Pointer'''

# AITISA's tensor is opaque in Python, where aitisa_resolve gives its fields.
HIDDEN_STRUCTS = {"_TensorImpl", "_StorageImpl", "Shape", "Layout"}

# The type of a parameter, field or result, from its name and its type in C.
Spelling = Callable[[str, Type], str]


def scalar(base: str) -> str:
    """`unsigned int` is c_uint, and `int64_t` is c_int64."""
    name = re.sub(r"(?<=\d)_t$", "", base.replace("unsigned ", "u"))
    return "None" if base == "void" else f"c_{name}"


def class_name(struct: str) -> str:
    """`lanemath_sru_io` is SruIo."""
    return re.sub(r"(?:^lanemath)?_(\w)", lambda match: match[1].upper(), struct)


def plain(api: Api, kind: Type) -> str:
    if kind.length:
        return f"{plain(api, replace(kind, length=None))} * {kind.length}"
    if not kind.pointers:
        return class_name(kind.base) if kind.base in api.structs else scalar(kind.base)
    if kind.pointers == 1 and kind.base == "char":
        return "c_char_p"
    if kind.pointers == 1 and kind.base in {"void", *api.handles(), *HIDDEN_STRUCTS}:
        return "c_void_p"
    return f"POINTER({plain(api, replace(kind, pointers=kind.pointers - 1))})"


def points_at_numbers(api: Api, kind: Type) -> bool:
    return kind.pointers == 1 and kind.base not in {"void", *api.structs, *api.handles()}


def prototype(function: Function, spell: Spelling, result: str) -> str:
    return ", ".join([result, *(spell(name, kind) for name, kind in function.parameters)])


def structs(api: Api, spell: Spelling) -> Iterator[str]:
    for name, fields in api.structs.items():
        if name not in HIDDEN_STRUCTS:
            yield f"\nclass {class_name(name)}(Structure):\n    _fields_ = ("
            yield from (f'        ("{field}", {spell(field, kind)}),' for field, kind in fields)
            yield "    )"


def checked(api: Api) -> Iterator[str]:
    def spell(name: str, kind: Type) -> str:
        """A NumPy array goes as its address, which is the cheapest for ctypes to pass on."""
        built_in_python = name in ("shape", "strides") or (
            kind.base == "int64_t" and not kind.const
        )
        is_array = points_at_numbers(api, kind) and kind.base != "char" and not built_in_python
        return plain(api, replace(kind, base="void") if is_array else kind)

    for name, value in api.constants.items():
        yield f"{name.removeprefix('LANEMATH_')} = {value}"
    yield from structs(api, spell)
    yield ""
    for name, function in api.functions.items():
        types = prototype(function, spell, plain(api, function.result))
        yield f'{name.removeprefix("lanemath_")} = declare("{name}", {types})'
    yield "\nRETURNING_STATUS = ("
    for name, function in api.functions.items():
        if function.result.alias == "lanemath_status":
            yield f"    {name.removeprefix('lanemath_')},"
    yield ")"


def classic(api: Api) -> Iterator[str]:
    def spell(name: str, kind: Type) -> str:
        # aitisa_create frees its `data`, so that one must not take a NumPy array.
        is_memory = kind == Type("void", 1) and name != "data"
        if points_at_numbers(api, kind) or is_memory:
            return f"_Pointer({scalar(kind.base)}{', const=True' if kind.const else ''})"
        return plain(api, kind)

    for name, value in api.constants.items():
        yield f"{name} = {value}"
    yield from structs(api, spell)
    yield "\nTensor = c_void_p\n"
    for name, function in api.functions.items():
        types = prototype(function, spell, plain(api, function.result))
        yield f'{name} = _declare("{name}", {types})'
    yield ""
    for name, kind in api.variables.items():
        if isinstance(kind, Function):
            types = prototype(kind, spell, plain(api, kind.result))
            yield f'{name} = _declare_pointer("{name}", {types})'
        else:
            yield f'{name} = {plain(api, kind)}.in_dll(_library, "{name}")'


def module(head: str, lines: Iterable[str]) -> list[str]:
    body = "\n".join(lines)
    used = sorted(set(re.findall(r"\b(c_\w+|POINTER|Structure)\b", body)))
    imports = f"from ctypes import {', '.join(used)}"
    return [f"# {NOTICE}\n# ruff: noqa\n# fmt: off", head.format(imports=imports), "", body]


def files() -> dict[Path, Iterable[str]]:
    return {
        PACKAGE / "_checked_api.py": module(CHECKED_HEAD, checked(read_api(CHECKED_HEADER))),
        PACKAGE / "classic.py": module(CLASSIC_HEAD, classic(read_api(*CLASSIC_HEADERS))),
    }
