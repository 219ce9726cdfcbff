"""Reads the public headers.

It knows only the C that those headers use, and raises an error at anything else.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHECKED_HEADER = "lanemath.h"
CLASSIC_HEADERS = ("cpumath.h", "sru_classic.h", "vecopt.h", "aitisa.h")
NOTICE = "Written from the C headers by `python3 tools/declarations`. Do not edit."
LIMITS = {"INT32_MIN": -(2**31)}


@dataclass(frozen=True)
class Type:
    """A type with its typedefs resolved. An enum is an "int"."""

    base: str  # "float", "int64_t", "unsigned long", "void", or a struct's name
    pointers: int = 0
    const: bool = False  # of what is pointed at
    length: int | None = None  # of an array
    alias: str = field(default="", compare=False)  # the name that the declaration gave it


@dataclass(frozen=True)
class Function:
    result: Type
    parameters: list[tuple[str, Type]]  # a name may be ""


@dataclass
class Api:
    functions: dict[str, Function] = field(default_factory=dict)
    variables: dict[str, Type | Function] = field(default_factory=dict)  # or a function pointer
    structs: dict[str, list[tuple[str, Type]]] = field(default_factory=dict)  # no opaque ones
    constants: dict[str, int] = field(default_factory=dict)
    typedefs: dict[str, Type] = field(default_factory=dict)

    def exports(self) -> set[str]:
        return {*self.functions, *self.variables}

    def handles(self) -> list[str]:
        """The opaque structs."""
        named = (name for name, kind in self.typedefs.items() if kind == Type(name))
        return [name for name in named if name not in self.structs]


def read_api(*headers: str) -> Api:
    """The declarations of the named headers, or of all, and of those that they include."""
    folder = ROOT / "capi" / "include" / "lanemath"
    api, seen = Api(), set()

    def read(name: str) -> None:
        if name not in seen:
            seen.add(name)
            text = (folder / name).read_text()
            for included in re.findall(r'#include "(.+)"', text):
                read(included)
            parse(text, api)

    for name in headers or sorted(path.name for path in folder.glob("*.h")):
        read(name)
    return api


def parse(text: str, api: Api) -> None:
    """Adds one header's declarations to `api`."""
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    text = re.sub(r"#ifdef (__cplusplus|USE_DOUBLE)\b.*?#(endif|else)", "", text, flags=re.DOTALL)
    for name, value in re.findall(r"#define (LANEMATH_(?!VARIABLE)\w+) +(\S+)", text):
        api.constants[name] = LIMITS.get(value) or int(value, 0)
    text = re.sub(r"^#.*|static inline [^{]*\{[^}]*\}", "", text, flags=re.MULTILINE)
    for statement in re.findall(r"((?:[^;{]|\{[^}]*\})+);", text):
        _parse_statement(" ".join(statement.split()), api)


def _parse_statement(text: str, api: Api) -> None:
    if match := re.fullmatch(r"(?:typedef )?enum \{(.*)\} ?(\w*)", text):
        for item in match[1].split(","):
            name, value = item.split("=")
            api.constants[name.strip()] = int(value, 0)
        if match[2]:
            api.typedefs[match[2]] = Type("int")
    elif match := re.fullmatch(r"typedef struct ?(\w*) \{(.*); \} ?(\*?) (\w+)", text):
        tag, fields, star, name = match.groups()
        api.structs[tag or name] = [_declaration(item, api) for item in fields.split(";")]
        api.typedefs[name] = Type(tag or name, len(star))
    elif match := re.fullmatch(r"typedef (?:struct )?([\w ]+)", text):
        name, meaning = _declaration(match[1], api)
        api.typedefs[name] = meaning
    elif re.fullmatch(r"typedef .+ \(\*\w+\)\(.*\)", text):
        pass  # no export is declared through the name of a function pointer's type
    elif match := re.fullmatch(r"LANEMATH_VARIABLE (.+) \(\*(\w+)\)\((.*)\)", text):
        api.variables[match[2]] = _function(match[1], match[3], api)
    elif match := re.fullmatch(r"LANEMATH_VARIABLE ([\w ,]+)", text):
        first, *others = match[1].split(", ")
        name, kind = _declaration(first, api)
        api.variables |= dict.fromkeys([name, *others], kind)
    elif match := re.fullmatch(r"([\w *]+) (\w+)\((.*)\)", text):
        api.functions[match[2]] = _function(match[1], match[3], api)
    else:
        raise ValueError(f"cannot parse: {text}")


def _function(result: str, parameters: str, api: Api) -> Function:
    listed = [] if parameters == "void" else parameters.split(",")
    return Function(_declaration(f"{result} _", api)[1], [_declaration(p, api) for p in listed])


def _declaration(text: str, api: Api) -> tuple[str, Type]:
    pattern = r"(const )?((?:unsigned )?\w+)(\**) ?(\w*)(?:\[(\d+)\])?"
    match = re.fullmatch(pattern, text.strip().replace("* const*", "**"))
    if not match:
        raise ValueError(f"cannot parse: {text}")
    const, base, stars, name, length = match.groups()
    kind = api.typedefs.get(base, Type(base))
    return name, replace(
        kind,
        pointers=kind.pointers + len(stars),
        const=bool(const and stars),
        length=int(length) if length else None,
        alias=base,
    )
