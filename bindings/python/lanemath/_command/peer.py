"""ONNX Runtime, where it is installed, with Graph's interface and errors."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from .._ports import Array, Feed

_FATAL_ONLY = 4  # its errors come as exceptions too


def is_installed() -> bool:
    return importlib.util.find_spec("onnxruntime") is not None


class OnnxRuntime:
    def __init__(self, source: str | bytes, threads: int | None) -> None:
        with _as_value_error():
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = threads or 0, _FATAL_ONLY
            self.session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        self.version: str = onnxruntime.__version__
        self.names = [output.name for output in self.session.get_outputs()]

    def run(self, inputs: Feed) -> dict[str, Array]:
        with _as_value_error():
            return dict(zip(self.names, self.session.run(None, inputs), strict=True))


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its exceptions have no other base in common
        raise ValueError(f"ONNX Runtime failed: {error}") from None
