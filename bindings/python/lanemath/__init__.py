"""Runs whole ONNX models, layers and SIMD kernels, on NumPy arrays.

Every call releases the GIL. The classic exports are in `lanemath.classic`.
"""

from . import _runtime, classic
from ._activation import relu, sigmoid, softplus, tanh
from ._algorithms import SGD, Adadelta, Adagrad, Adam, AdamW
from ._dot import dot
from ._graph import Graph, GraphStream, Profile, Step
from ._layer_norm import layer_norm
from ._linear import Linear
from ._optimizer import Optimizer
from ._ports import Port
from ._rnn import GRU, LSTM, RNN
from ._runtime import get_num_threads, isa, isa_extensions, set_num_threads
from ._softmax import log_softmax, softmax
from ._sru import SRU, SRUStream
from ._stream import Stream
from ._weights import StateDict, read_weights

__version__ = _runtime.version()

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "SGD",
    "SRU",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Graph",
    "GraphStream",
    "Linear",
    "Optimizer",
    "Port",
    "Profile",
    "SRUStream",
    "StateDict",
    "Step",
    "Stream",
    "classic",
    "dot",
    "get_num_threads",
    "isa",
    "isa_extensions",
    "layer_norm",
    "log_softmax",
    "read_weights",
    "relu",
    "set_num_threads",
    "sigmoid",
    "softmax",
    "softplus",
    "tanh",
]
