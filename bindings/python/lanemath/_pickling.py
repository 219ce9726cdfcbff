"""Users store pickles, so what they hold is a format, and later releases must go on reading it."""

from typing import Any, TypeVar

FORMAT = 1

State = dict[str, Any]
_Class = TypeVar("_Class", bound=type)


def public(cls: _Class) -> _Class:
    """Makes pickles name the class as `lanemath.Name`, so that its module is free to move."""
    cls.__module__ = "lanemath"
    return cls


def versioned(**fields: object) -> State:
    return {"format": FORMAT, **fields}


def require_known_format(state: State) -> None:
    if state["format"] > FORMAT:
        raise ValueError(
            f"the pickle has format {state['format']}, from a newer Lanemath; "
            f"this one reads up to format {FORMAT}"
        )
