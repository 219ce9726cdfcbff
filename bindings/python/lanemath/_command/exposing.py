"""Edits an ONNX file that the library has accepted, so that its inner values can be outputs."""

from collections.abc import Iterator, Mapping, Sequence

from .._graph import Graph
from .._ports import Feed, decoded, encoded

# Field numbers in onnx.proto.
_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_INITIALIZER, _GRAPH_OUTPUT = 1, 5, 12
_NODE_INPUT, _NODE_OUTPUT, _NODE_TYPE, _NODE_ATTRIBUTE = 1, 2, 4, 5
_NAME, _ATTRIBUTE_GRAPH = 1, 6

_VARINT, _BYTES, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}  # protobuf's wire types


def with_outputs(model: bytes, names: Sequence[str]) -> bytes:
    """In protobuf, a message that is appended is merged."""
    outputs = (_field(_GRAPH_OUTPUT, _field(_NAME, encoded(name))) for name in names)
    return model + _field(_MODEL_GRAPH, b"".join(outputs))


def without_branches(model: bytes, feed: Feed) -> bytes:
    """Each If gives way to the branch that these inputs take. All of Silero VAD lies in one."""
    while True:
        nodes = _all(_main_graph(model), _GRAPH_NODE)
        conditions = {_condition(node) for node in nodes if _all(node, _NODE_TYPE) == [b"If"]}
        if not conditions:
            return model
        values = Graph.load(model, outputs=conditions).run(feed)
        graph = b"".join(_inlined(_main_graph(model), {k: v.all() for k, v in values.items()}))
        others = (whole for number, _, whole in _fields(model) if number != _MODEL_GRAPH)
        model = b"".join(others) + _field(_MODEL_GRAPH, graph)


def _main_graph(model: bytes) -> bytes:
    return b"".join(_all(model, _MODEL_GRAPH))


def _condition(node: bytes) -> str:
    return decoded(_all(node, _NODE_INPUT)[0])


def _inlined(graph: bytes, conditions: Mapping[str, object]) -> Iterator[bytes]:
    for number, node, whole in _fields(graph):
        if number != _GRAPH_NODE or _all(node, _NODE_TYPE) != [b"If"]:
            yield whole
            continue
        taken = b"then_branch" if conditions[_condition(node)] else b"else_branch"
        (attribute,) = (a for a in _all(node, _NODE_ATTRIBUTE) if _all(a, _NAME) == [taken])
        branch = b"".join(_all(attribute, _ATTRIBUTE_GRAPH))
        yield from (
            kept for n, _, kept in _fields(branch) if n in (_GRAPH_NODE, _GRAPH_INITIALIZER)
        )
        for result, name in zip(_all(branch, _GRAPH_OUTPUT), _all(node, _NODE_OUTPUT), strict=True):
            ends = _field(_NODE_INPUT, b"".join(_all(result, _NAME))) + _field(_NODE_OUTPUT, name)
            yield _field(_GRAPH_NODE, ends + _field(_NODE_TYPE, b"Identity"))


def _all(message: bytes, number: int) -> list[bytes]:
    return [contents for found, contents, _ in _fields(message) if found == number]


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each one's number, its contents, and the whole of it."""
    end = 0
    while (start := end) < len(message):
        key, first = _varint(message, start)
        if key & 7 == _VARINT:
            _, end = _varint(message, first)
        elif key & 7 == _BYTES:
            length, first = _varint(message, first)
            end = first + length
        else:
            end = first + _FIXED_SIZES[key & 7]
        yield key >> 3, message[first:end], message[start:end]


def _varint(message: bytes, start: int) -> tuple[int, int]:
    """Its value and its end."""
    value, end = 0, start
    while end == start or message[end - 1] > 0x7F:
        value |= (message[end] & 0x7F) << 7 * (end - start)
        end += 1
    return value, end


def _field(number: int, contents: bytes) -> bytes:
    head, length = bytearray([number << 3 | _BYTES]), len(contents)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + contents
