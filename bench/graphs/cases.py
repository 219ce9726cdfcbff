"""A folder of cases. bench/README.md describes it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Arrays = dict[str, npt.NDArray[Any]]

RECORDED_INPUT, RECORDED_OUTPUT = "0|in|0|", "0|out|0|"
QUANTIZED_OPERATOR = re.compile(rb"uantizeL(inear|STM)|MatMulInteger|ConvInteger|QLinear")


def draw(about: dict[str, Any], rng: np.random.Generator) -> npt.NDArray[Any]:
    shape = about["shape"]
    if "value" in about:
        return np.full(shape, about["value"], about["dtype"])
    if "max" in about:
        values = rng.integers(about.get("min", 0), about["max"], shape, endpoint=True)
    else:
        values = rng.normal(about.get("mean", 0), about.get("scale", 1), shape)
    return np.array(np.abs(values) if about.get("positive") else values, about["dtype"])


@dataclass(frozen=True)
class Case:
    folder: Path
    model: Path
    about: dict[str, Any]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def state(self) -> dict[str, str]:
        return dict(self.about.get("state", {}))

    @property
    def is_heavy(self) -> bool:
        return bool(self.about.get("heavy"))

    @property
    def is_quantized(self) -> bool:
        return bool(QUANTIZED_OPERATOR.search(self.model.read_bytes()))

    @property
    def is_recorded(self) -> bool:
        return "inputs" not in self.about

    def recorded(self, prefix: str) -> Arrays:
        with np.load(self.folder / "answers.npz") as arrays:
            return {k.removeprefix(prefix): arrays[k] for k in arrays if k.startswith(prefix)}

    def feed(self) -> Arrays:
        """The first call's inputs."""
        if self.is_recorded:
            return self.recorded(RECORDED_INPUT)
        rng = np.random.default_rng(0)
        return {
            name: draw(about | {"value": 0} if name in self.state else about, rng)
            for name, about in self.about["inputs"].items()
        }


def read_case(folder: Path) -> Case:
    path = folder / "case.json"
    try:
        return Case(folder, folder / "model.onnx", json.loads(path.read_bytes()))
    except ValueError as error:
        raise SystemExit(f"{path} is not JSON: {error}") from None


def read_cases(folder: Path, only: re.Pattern[str]) -> list[Case]:
    folders = [path.parent for path in sorted(folder.glob("*/case.json"))]
    cases = [read_case(each) for each in folders if only.search(each.name)]
    return [case for case in cases if "refused" not in case.about]
