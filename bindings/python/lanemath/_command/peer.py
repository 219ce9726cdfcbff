"""ONNX Runtime, where it is installed, with Graph's interface and errors."""

import importlib.util
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .._graph import Graph
from .._ports import Array, Feed, encoded

_FATAL_ONLY = 4  # its errors come as exceptions too
_MODEL_GRAPH, _GRAPH_OUTPUT, _VALUE_NAME = 7, 12, 1  # field numbers in onnx.proto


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


def with_outputs(graph: Graph, names: Sequence[str]) -> bytes:
    """The graph's file with more outputs. In protobuf, a message that is appended is merged."""
    outputs = (_field(_GRAPH_OUTPUT, _field(_VALUE_NAME, encoded(name))) for name in names)
    return graph._file.contents() + _field(_MODEL_GRAPH, b"".join(outputs))


def _field(number: int, contents: bytes) -> bytes:
    head, length = bytearray([number << 3 | 2]), len(contents)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + contents


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its exceptions have no other base in common
        raise ValueError(f"ONNX Runtime failed: {error}") from None
