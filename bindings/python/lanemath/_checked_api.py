# Written from the C headers by `python3 tools/declarations`. Do not edit.
# ruff: noqa
# fmt: off
"""<lanemath/lanemath.h> in ctypes, without the prefix."""

from ctypes import POINTER, Structure, c_char_p, c_double, c_float, c_int, c_int32, c_int64, c_size_t, c_void_p

from ._library import declare

OK = 0
INVALID_ARGUMENT = 1
UNSUPPORTED = 2
OUT_OF_MEMORY = 3
IO_ERROR = 4
BAD_FILE = 5
INTERNAL_ERROR = 6
INT8 = 0
UINT8 = 1
INT16 = 2
UINT16 = 3
INT32 = 4
UINT32 = 5
INT64 = 6
UINT64 = 7
FLOAT32 = 8
FLOAT64 = 9
FLOAT16 = 10
BFLOAT16 = 11
BOOL = 12
PRECISION_F32 = 0
PRECISION_BF16 = 1
PRECISION_INT8 = 2
IDENTITY = 0
RELU = 1
SIGMOID = 2
TANH = 3
SOFTPLUS = 4
ALL_AXES = -2147483648
MAX_RANK = 64
CELL_ANY = 0
CELL_LSTM = 1
CELL_GRU = 2
CELL_RNN = 3
CELL_SRU = 4
SGD = 0
ADAGRAD = 1
ADADELTA = 2
ADAM = 3
ADAMW = 4

class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    )

class GraphOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("outputs", POINTER(c_char_p)),
        ("output_count", c_int64),
        ("precision", c_int32),
        ("threads", c_int32),
        ("unoptimized", c_int32),
        ("describe_only", c_int32),
    )

class Port(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("axis_names", POINTER(c_char_p)),
        ("bytes", c_int64),
        ("steers", c_int32),
        ("reserved", c_int32),
    )

class GraphInfo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", POINTER(Port)),
        ("input_count", c_int64),
        ("outputs", POINTER(Port)),
        ("output_count", c_int64),
        ("metadata", c_char_p),
        ("weight_bytes", c_int64),
    )

class PlanInfo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", POINTER(Port)),
        ("input_count", c_int64),
        ("outputs", POINTER(Port)),
        ("output_count", c_int64),
        ("workspace_bytes", c_int64),
        ("step_count", c_int64),
        ("multiply_adds", c_int64),
        ("weight_bytes", c_int64),
    )

class GraphIo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", POINTER(c_void_p)),
        ("input_count", c_int64),
        ("outputs", POINTER(c_void_p)),
        ("output_count", c_int64),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("step_seconds", c_void_p),
        ("realtime", c_int32),
        ("reserved", c_int32),
    )

class State(Structure):
    _fields_ = (
        ("input", c_char_p),
        ("output", c_char_p),
        ("initial", c_void_p),
    )

class LinearOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("precision", c_int32),
        ("activation", c_int32),
    )

class LinearConfig(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("in_features", c_int64),
        ("out_features", c_int64),
        ("packed_bytes", c_int64),
        ("precision", c_int32),
        ("activation", c_int32),
    )

class LinearIo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("rows", c_int64),
        ("x", c_void_p),
        ("y", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("realtime", c_int32),
        ("reserved", c_int32),
    )

class NamedTensor(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("tensor", Tensor),
    )

class TensorInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_char_p),
        ("rank", c_int64),
        ("shape", POINTER(c_int64)),
        ("count", c_int64),
    )

class RnnOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("arguments", c_char_p),
        ("precision", c_int32),
        ("cell", c_int32),
    )

class RnnConfig(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("assumed", c_char_p),
        ("input_size", c_int64),
        ("hidden_size", c_int64),
        ("proj_size", c_int64),
        ("h_size", c_int64),
        ("output_size", c_int64),
        ("num_layers", c_int64),
        ("packed_bytes", c_int64),
        ("precision", c_int32),
        ("cell", c_int32),
        ("bias", c_int32),
        ("batch_first", c_int32),
        ("bidirectional", c_int32),
        ("relu", c_int32),
        ("reverse", c_int32),
        ("linear_before_reset", c_int32),
        ("peepholes", c_int32),
        ("reserved", c_int32),
        ("assume_defaults", c_int32),
        ("is_cell", c_int32),
    )

class RnnIo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("steps", c_int64),
        ("batch", c_int64),
        ("x", c_void_p),
        ("h0", c_void_p),
        ("c0", c_void_p),
        ("mask_pad", c_void_p),
        ("lengths", c_void_p),
        ("restart", c_void_p),
        ("y", c_void_p),
        ("h", c_void_p),
        ("c", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("realtime", c_int32),
        ("reserved", c_int32),
    )

class SruOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("arguments", c_char_p),
        ("precision", c_int32),
        ("reserved", c_int32),
    )

class SruConfig(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("input_size", c_int64),
        ("hidden_size", c_int64),
        ("output_size", c_int64),
        ("num_layers", c_int64),
        ("projection_size", c_int64),
        ("packed_bytes", c_int64),
        ("precision", c_int32),
        ("bidirectional", c_int32),
        ("use_tanh", c_int32),
        ("has_skip_term", c_int32),
        ("layer_norm", c_int32),
        ("normalize_after", c_int32),
        ("proj_input_to_hidden_first", c_int32),
        ("nn_rnn_compatible_return", c_int32),
        ("assumed", c_char_p),
        ("batch_first", c_int32),
        ("reserved", c_int32),
    )

class SruIo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("steps", c_int64),
        ("batch", c_int64),
        ("x", c_void_p),
        ("c0", c_void_p),
        ("mask_pad", c_void_p),
        ("h", c_void_p),
        ("c", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("lengths", c_void_p),
        ("restart", c_void_p),
        ("realtime", c_int32),
        ("reserved", c_int32),
    )

class ModelInfo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("problem", c_char_p),
        ("assumed", c_char_p),
        ("input_size", c_int64),
        ("hidden_size", c_int64),
        ("output_size", c_int64),
        ("num_layers", c_int64),
        ("cell", c_int32),
        ("bidirectional", c_int32),
    )

class OptimizerOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("algorithm", c_int32),
        ("nesterov", c_int32),
        ("lr", c_double),
        ("weight_decay", c_double),
        ("eps", c_double),
        ("momentum", c_double),
        ("dampening", c_double),
        ("lr_decay", c_double),
        ("rho", c_double),
        ("beta1", c_double),
        ("beta2", c_double),
        ("amsgrad", c_int32),
        ("maximize", c_int32),
        ("initial_accumulator_value", c_double),
    )

class Parameter(Structure):
    _fields_ = (
        ("size", c_int64),
        ("values", c_void_p),
        ("grad", c_void_p),
        ("state", c_void_p * 2),
    )

version = declare("lanemath_version", c_char_p)
isa = declare("lanemath_isa", c_char_p)
isa_extensions = declare("lanemath_isa_extensions", c_char_p)
last_error = declare("lanemath_last_error", c_char_p)
set_num_threads = declare("lanemath_set_num_threads", c_int32, c_int)
get_num_threads = declare("lanemath_get_num_threads", c_int)
activate = declare("lanemath_activate", c_int32, c_int32, c_int64, c_void_p, c_void_p)
scopy = declare("lanemath_scopy", c_int32, c_int64, c_void_p, c_int64, c_void_p, c_int64)
dcopy = declare("lanemath_dcopy", c_int32, c_int64, c_void_p, c_int64, c_void_p, c_int64)
saxpy = declare("lanemath_saxpy", c_int32, c_int64, c_float, c_void_p, c_int64, c_void_p, c_int64)
daxpy = declare("lanemath_daxpy", c_int32, c_int64, c_double, c_void_p, c_int64, c_void_p, c_int64)
sscal = declare("lanemath_sscal", c_int32, c_int64, c_float, c_void_p, c_int64)
dscal = declare("lanemath_dscal", c_int32, c_int64, c_double, c_void_p, c_int64)
sdot = declare("lanemath_sdot", c_int32, c_int64, c_void_p, c_int64, c_void_p, c_int64, c_void_p)
ddot = declare("lanemath_ddot", c_int32, c_int64, c_void_p, c_int64, c_void_p, c_int64, c_void_p)
dsdot = declare("lanemath_dsdot", c_int32, c_int64, c_void_p, c_int64, c_void_p, c_int64, c_void_p)
sgemv = declare("lanemath_sgemv", c_int32, c_int32, c_int64, c_int64, c_float, c_void_p, c_int64, c_void_p, c_int64, c_float, c_void_p, c_int64)
dgemv = declare("lanemath_dgemv", c_int32, c_int32, c_int64, c_int64, c_double, c_void_p, c_int64, c_void_p, c_int64, c_double, c_void_p, c_int64)
dot = declare("lanemath_dot", c_int32, POINTER(Tensor), POINTER(Tensor), POINTER(Tensor))
softmax = declare("lanemath_softmax", c_int32, POINTER(Tensor), c_int32, POINTER(Tensor))
log_softmax = declare("lanemath_log_softmax", c_int32, POINTER(Tensor), c_int32, POINTER(Tensor))
openblas = declare("lanemath_openblas", c_char_p)
graph_open = declare("lanemath_graph_open", c_int32, c_char_p, POINTER(GraphOptions), POINTER(c_void_p))
graph_from_bytes = declare("lanemath_graph_from_bytes", c_int32, c_void_p, c_int64, POINTER(GraphOptions), POINTER(c_void_p))
graph_destroy = declare("lanemath_graph_destroy", None, c_void_p)
graph_get_info = declare("lanemath_graph_get_info", c_int32, c_void_p, POINTER(GraphInfo))
graph_describe = declare("lanemath_graph_describe", c_int32, c_void_p, POINTER(c_char_p))
graph_read_file = declare("lanemath_graph_read_file", c_int32, c_void_p, c_void_p, POINTER(c_int64))
plan_create = declare("lanemath_plan_create", c_int32, c_void_p, POINTER(Tensor), c_int64, POINTER(c_void_p))
plan_destroy = declare("lanemath_plan_destroy", None, c_void_p)
plan_get_info = declare("lanemath_plan_get_info", c_int32, c_void_p, POINTER(PlanInfo))
plan_describe = declare("lanemath_plan_describe", c_int32, c_void_p, POINTER(c_char_p))
plan_run = declare("lanemath_plan_run", c_int32, c_void_p, POINTER(GraphIo))
stream_create = declare("lanemath_stream_create", c_int32, c_void_p, POINTER(State), c_int64, POINTER(c_void_p))
stream_destroy = declare("lanemath_stream_destroy", None, c_void_p)
stream_use_plan = declare("lanemath_stream_use_plan", c_int32, c_void_p, c_void_p)
stream_run = declare("lanemath_stream_run", c_int32, c_void_p, POINTER(GraphIo))
stream_reset = declare("lanemath_stream_reset", c_int32, c_void_p)
stream_get_state = declare("lanemath_stream_get_state", c_int32, c_void_p, c_char_p, c_void_p, c_int64)
stream_set_state = declare("lanemath_stream_set_state", c_int32, c_void_p, c_char_p, c_void_p, c_int64)
layer_norm = declare("lanemath_layer_norm", c_int32, c_int64, c_int64, c_void_p, c_void_p, c_void_p, c_float, c_void_p)
linear_create = declare("lanemath_linear_create", c_int32, c_int64, c_int64, c_void_p, c_void_p, POINTER(LinearOptions), POINTER(c_void_p))
linear_destroy = declare("lanemath_linear_destroy", None, c_void_p)
linear_get_config = declare("lanemath_linear_get_config", c_int32, c_void_p, POINTER(LinearConfig))
linear_run = declare("lanemath_linear_run", c_int32, c_void_p, c_int64, c_void_p, c_void_p)
linear_workspace_size = declare("lanemath_linear_workspace_size", c_int32, c_void_p, c_int64, POINTER(c_int64))
linear_run_io = declare("lanemath_linear_run_io", c_int32, c_void_p, POINTER(LinearIo))
weights_open = declare("lanemath_weights_open", c_int32, c_char_p, POINTER(c_void_p))
weights_from_bytes = declare("lanemath_weights_from_bytes", c_int32, c_void_p, c_int64, POINTER(c_void_p))
weights_from_tensors = declare("lanemath_weights_from_tensors", c_int32, POINTER(NamedTensor), c_int64, POINTER(c_void_p))
weights_with_metadata = declare("lanemath_weights_with_metadata", c_int32, c_void_p, c_char_p, POINTER(c_void_p))
weights_select = declare("lanemath_weights_select", c_int32, c_void_p, c_char_p, POINTER(c_void_p))
weights_destroy = declare("lanemath_weights_destroy", None, c_void_p)
weights_count = declare("lanemath_weights_count", c_int32, c_void_p, POINTER(c_int64))
weights_at = declare("lanemath_weights_at", c_int32, c_void_p, c_int64, POINTER(TensorInfo))
weights_find = declare("lanemath_weights_find", c_int32, c_void_p, c_char_p, POINTER(TensorInfo))
weights_read = declare("lanemath_weights_read", c_int32, c_void_p, c_char_p, c_void_p, c_int64)
weights_metadata = declare("lanemath_weights_metadata", c_int32, c_void_p, POINTER(c_char_p))
weights_format = declare("lanemath_weights_format", c_int32, c_void_p, POINTER(c_char_p))
rnn_create = declare("lanemath_rnn_create", c_int32, c_void_p, POINTER(RnnOptions), POINTER(c_void_p))
rnn_destroy = declare("lanemath_rnn_destroy", None, c_void_p)
rnn_get_config = declare("lanemath_rnn_get_config", c_int32, c_void_p, POINTER(RnnConfig))
rnn_workspace_size = declare("lanemath_rnn_workspace_size", c_int32, c_void_p, c_int64, c_int64, POINTER(c_int64))
rnn_run = declare("lanemath_rnn_run", c_int32, c_void_p, POINTER(RnnIo))
sru_create = declare("lanemath_sru_create", c_int32, c_void_p, POINTER(SruOptions), POINTER(c_void_p))
sru_destroy = declare("lanemath_sru_destroy", None, c_void_p)
sru_get_config = declare("lanemath_sru_get_config", c_int32, c_void_p, POINTER(SruConfig))
sru_workspace_size = declare("lanemath_sru_workspace_size", c_int32, c_void_p, c_int64, c_int64, POINTER(c_int64))
sru_run = declare("lanemath_sru_run", c_int32, c_void_p, POINTER(SruIo))
weights_model_count = declare("lanemath_weights_model_count", c_int32, c_void_p, POINTER(c_int64))
weights_model_at = declare("lanemath_weights_model_at", c_int32, c_void_p, c_int64, POINTER(ModelInfo))
model_key = declare("lanemath_model_key", c_int32, c_char_p, POINTER(c_int64), c_void_p)
linear_load = declare("lanemath_linear_load", c_int32, c_void_p, c_char_p, POINTER(LinearOptions), POINTER(c_void_p))
rnn_get_weights = declare("lanemath_rnn_get_weights", c_int32, c_void_p, POINTER(c_void_p))
sru_get_weights = declare("lanemath_sru_get_weights", c_int32, c_void_p, POINTER(c_void_p))
linear_get_weights = declare("lanemath_linear_get_weights", c_int32, c_void_p, POINTER(c_void_p))
optimizer_defaults = declare("lanemath_optimizer_defaults", c_int32, c_int32, POINTER(OptimizerOptions))
optimizer_step = declare("lanemath_optimizer_step", c_int32, POINTER(OptimizerOptions), c_int64, c_int32, c_int64, POINTER(Parameter))
optimizer_step_rows = declare("lanemath_optimizer_step_rows", c_int32, POINTER(OptimizerOptions), c_int64, c_int32, POINTER(Parameter), c_int64, c_int64, c_void_p)

RETURNING_STATUS = (
    set_num_threads,
    activate,
    scopy,
    dcopy,
    saxpy,
    daxpy,
    sscal,
    dscal,
    sdot,
    ddot,
    dsdot,
    sgemv,
    dgemv,
    dot,
    softmax,
    log_softmax,
    graph_open,
    graph_from_bytes,
    graph_get_info,
    graph_describe,
    graph_read_file,
    plan_create,
    plan_get_info,
    plan_describe,
    plan_run,
    stream_create,
    stream_use_plan,
    stream_run,
    stream_reset,
    stream_get_state,
    stream_set_state,
    layer_norm,
    linear_create,
    linear_get_config,
    linear_run,
    linear_workspace_size,
    linear_run_io,
    weights_open,
    weights_from_bytes,
    weights_from_tensors,
    weights_with_metadata,
    weights_select,
    weights_count,
    weights_at,
    weights_find,
    weights_read,
    weights_metadata,
    weights_format,
    rnn_create,
    rnn_get_config,
    rnn_workspace_size,
    rnn_run,
    sru_create,
    sru_get_config,
    sru_workspace_size,
    sru_run,
    weights_model_count,
    weights_model_at,
    model_key,
    linear_load,
    rnn_get_weights,
    sru_get_weights,
    linear_get_weights,
    optimizer_defaults,
    optimizer_step,
    optimizer_step_rows,
)
