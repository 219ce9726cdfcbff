"""ONNX Runtime's interface for inference, over `Graph`: `import lanemath.onnxruntime as ort`."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NoReturn

from . import _runtime
from ._graph import Graph, Source
from ._native import Precision
from ._ports import Array, Feed, Port, require_known

# Programs compare this with ONNX Runtime's releases, so it starts with the one that it follows.
__version__ = f"1.24.0+lanemath.{_runtime.version()}"

_CPU = "CPUExecutionProvider"
_TYPE_NAMES = {"float32": "float", "float64": "double", "None": "undefined"}

# The starts of the configuration keys that leave the results alone. Any other must be off.
_TUNING_KEYS = (
    "ep.",
    "optimization.disable_specified_optimizers",
    "optimization.memory_optimizer",
    "session.collect_node_memory_stats",
    "session.disable_aot_function_inlining",
    "session.disable_double_qdq_remover",
    "session.disable_prepacking",
    "session.disable_quant_qdq",
    "session.dynamic_block_base",
    "session.force_spinning_stop",
    "session.inter_op",
    "session.intra_op",
    "session.load_model_format",
    "session.optimized_model_external_initializers",
    "session.qdqisint8allowed",
    "session.save_",
    "session.set_denormal_as_zero",
    "session.strict_shape_type_inference",
    "session.use_",
    "session.x64quantprecision",
)


class GraphOptimizationLevel(IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


def _refuse(option: str) -> NoReturn:
    raise ValueError(f"{option} may change the results, and Lanemath does not have it")


@dataclass(slots=True)
class SessionOptions:
    """`intra_op_num_threads` limits the session's threads. The other fields change nothing."""

    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    enable_profiling: bool = False
    profile_file_prefix: str = "onnxruntime_profile_"
    optimized_model_filepath: str = ""
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    _entries: dict[str, str] = field(default_factory=dict, repr=False)
    _sizes: dict[str, int] = field(default_factory=dict, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        if value != "0" and not key.startswith(_TUNING_KEYS):
            _refuse(f"{key}={value}")
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        if key not in self._entries:
            raise RuntimeError(f"the options have no entry {key!r}")
        return self._entries[key]

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def add_free_dimension_override_by_denotation(self, denotation: str, size: int) -> None:
        """Every plan is made for exact sizes in any case."""

    def add_initializer(self, *arguments: object) -> None:
        _refuse("add_initializer")

    def add_external_initializers(self, *arguments: object) -> None:
        _refuse("add_external_initializers")

    def register_custom_ops_library(self, path: str) -> None:
        _refuse("register_custom_ops_library")


@dataclass(slots=True)
class RunOptions:
    """`terminate` refuses the runs that start after it is set. The other fields change nothing."""

    terminate: bool = False
    only_execute_path_to_fetches: bool = False
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    _entries: dict[str, str] = field(default_factory=dict, repr=False)

    def add_run_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        if key not in self._entries:
            raise RuntimeError(f"the options have no entry {key!r}")
        return self._entries[key]


@dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


class InferenceSession:
    """`precision` and `graph` are Lanemath's own. Other keywords only tune ONNX Runtime."""

    def __init__(
        self,
        path_or_bytes: Source,
        sess_options: SessionOptions | None = None,
        providers: Sequence[str | tuple[str, Mapping[Any, Any]]] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        *,
        precision: Precision = "f32",
        **tuning: object,
    ) -> None:
        self.set_providers(providers, provider_options)
        self._options = options = sess_options or SessionOptions()
        if not isinstance(options, SessionOptions):
            raise TypeError(f"sess_options is {options!r}; expected this module's SessionOptions")
        for name in ("enable_profiling", "optimized_model_filepath"):
            if getattr(options, name):
                warnings.warn(f"Lanemath writes no file for {name}", stacklevel=2)
        self.graph = Graph.load(path_or_bytes, precision, threads=options.intra_op_num_threads)
        self._output_names = [port.name for port in self.graph.outputs]

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Feed,
        run_options: RunOptions | None = None,
    ) -> list[Array]:
        """The named outputs, or all of them."""
        if run_options is not None and run_options.terminate:
            raise RuntimeError("the run's options have terminate set")
        if isinstance(output_names, str):
            raise TypeError(f"output_names is {output_names!r}; expected a list of names, or None")
        outputs, names = self.graph.run(input_feed), output_names or self._output_names
        try:
            return [outputs[name] for name in names]
        except KeyError:
            require_known(names, self.graph.outputs, "an output")
            raise

    def get_inputs(self) -> list[NodeArg]:
        return [self._node_arg(port) for port in self.graph.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [self._node_arg(port) for port in self.graph.outputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """None of them: an initializer is always a constant."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        about = self.graph.describe()
        return ModelMetadata(
            producer_name=about["producer"],
            graph_name=about["name"],
            domain=about["domain"],
            description=about["description"],
            graph_description=about.get("graph_description", ""),
            version=about["version"],
            custom_metadata_map=self.graph.metadata,
        )

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        return [_CPU]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {_CPU: {}}

    def set_providers(
        self,
        providers: Sequence[str | tuple[str, Mapping[Any, Any]]] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        """The CPU has to be among them, and is the one that is used."""
        listed = [providers] if isinstance(providers, str) else providers or [_CPU]
        names = [entry if isinstance(entry, str) else entry[0] for entry in listed]
        if _CPU not in names:
            raise ValueError(f"providers is {names}; Lanemath has only {_CPU!r}")

    def disable_fallback(self) -> None:
        """There is nothing to fall back to."""

    enable_fallback = disable_fallback

    def end_profiling(self) -> str:
        """No file's name. `graph.profile` times the steps."""
        return ""

    def _node_arg(self, port: Port) -> NodeArg:
        element = _TYPE_NAMES.get(str(port.dtype), str(port.dtype))
        sizes = self._options._sizes
        shape = [sizes.get(s, s) if isinstance(s, str) else s for s in port.shape or ()]
        return NodeArg(port.name, f"tensor({element})", shape)


def get_available_providers() -> list[str]:
    return [_CPU]


get_all_providers = get_available_providers


def get_device() -> str:
    return "CPU"


def set_default_logger_severity(level: int) -> None:
    """Lanemath logs nothing."""


set_default_logger_verbosity = set_default_logger_severity


def disable_telemetry_events() -> None:
    """Lanemath sends none."""
