// Written from the C headers by `python3 tools/declarations`. Do not edit.

export const OK = 0;
export const INVALID_ARGUMENT = 1;
export const UNSUPPORTED = 2;
export const OUT_OF_MEMORY = 3;
export const IO_ERROR = 4;
export const BAD_FILE = 5;
export const INTERNAL_ERROR = 6;
export const INT8 = 0;
export const UINT8 = 1;
export const INT16 = 2;
export const UINT16 = 3;
export const INT32 = 4;
export const UINT32 = 5;
export const INT64 = 6;
export const UINT64 = 7;
export const FLOAT32 = 8;
export const FLOAT64 = 9;
export const FLOAT16 = 10;
export const BFLOAT16 = 11;
export const BOOL = 12;
export const PRECISION_F32 = 0;
export const PRECISION_BF16 = 1;
export const PRECISION_INT8 = 2;
export const ALL_AXES = -2147483648;
export const MAX_RANK = 64;

export const Tensor = {
  fields: {
    data: { offset: 0, bytes: 4 },
    dtype: { offset: 4, bytes: 4 },
    rank: { offset: 8, bytes: 4 },
    shape: { offset: 12, bytes: 4 },
    strides: { offset: 16, bytes: 4 },
  },
  bytes: 20,
} as const;

export const GraphOptions = {
  fields: {
    struct_size: { offset: 0, bytes: 4 },
    outputs: { offset: 4, bytes: 4 },
    output_count: { offset: 8, bytes: 8 },
    precision: { offset: 16, bytes: 4 },
    threads: { offset: 20, bytes: 4 },
    unoptimized: { offset: 24, bytes: 4 },
    describe_only: { offset: 28, bytes: 4 },
  },
  bytes: 32,
} as const;

export const Port = {
  fields: {
    name: { offset: 0, bytes: 4 },
    dtype: { offset: 4, bytes: 4 },
    rank: { offset: 8, bytes: 4 },
    shape: { offset: 12, bytes: 4 },
    axis_names: { offset: 16, bytes: 4 },
    bytes: { offset: 24, bytes: 8 },
    steers: { offset: 32, bytes: 4 },
    reserved: { offset: 36, bytes: 4 },
  },
  bytes: 40,
} as const;

export const GraphInfo = {
  fields: {
    struct_size: { offset: 0, bytes: 4 },
    inputs: { offset: 4, bytes: 4 },
    input_count: { offset: 8, bytes: 8 },
    outputs: { offset: 16, bytes: 4 },
    output_count: { offset: 24, bytes: 8 },
    metadata: { offset: 32, bytes: 4 },
    weight_bytes: { offset: 40, bytes: 8 },
  },
  bytes: 48,
} as const;

export const PlanInfo = {
  fields: {
    struct_size: { offset: 0, bytes: 4 },
    inputs: { offset: 4, bytes: 4 },
    input_count: { offset: 8, bytes: 8 },
    outputs: { offset: 16, bytes: 4 },
    output_count: { offset: 24, bytes: 8 },
    workspace_bytes: { offset: 32, bytes: 8 },
    step_count: { offset: 40, bytes: 8 },
    multiply_adds: { offset: 48, bytes: 8 },
    weight_bytes: { offset: 56, bytes: 8 },
  },
  bytes: 64,
} as const;

export const GraphIo = {
  fields: {
    struct_size: { offset: 0, bytes: 4 },
    inputs: { offset: 4, bytes: 4 },
    input_count: { offset: 8, bytes: 8 },
    outputs: { offset: 16, bytes: 4 },
    output_count: { offset: 24, bytes: 8 },
    workspace: { offset: 32, bytes: 4 },
    workspace_bytes: { offset: 40, bytes: 8 },
    step_seconds: { offset: 48, bytes: 4 },
    realtime: { offset: 52, bytes: 4 },
    reserved: { offset: 56, bytes: 4 },
  },
  bytes: 64,
} as const;

export const State = {
  fields: {
    input: { offset: 0, bytes: 4 },
    output: { offset: 4, bytes: 4 },
    initial: { offset: 8, bytes: 4 },
  },
  bytes: 12,
} as const;

export interface Functions {
  lanemath_last_error: () => number;
  lanemath_graph_from_bytes: (bytes: number, size: bigint, options: number, graph: number) => number;
  lanemath_graph_destroy: (graph: number) => void;
  lanemath_graph_get_info: (graph: number, info: number) => number;
  lanemath_graph_describe: (graph: number, json: number) => number;
  lanemath_plan_create: (graph: number, inputs: number, input_count: bigint, plan: number) => number;
  lanemath_plan_destroy: (plan: number) => void;
  lanemath_plan_get_info: (plan: number, info: number) => number;
  lanemath_plan_describe: (plan: number, json: number) => number;
  lanemath_plan_run: (plan: number, io: number) => number;
  lanemath_stream_create: (plan: number, states: number, state_count: bigint, stream: number) => number;
  lanemath_stream_destroy: (stream: number) => void;
  lanemath_stream_use_plan: (stream: number, plan: number) => number;
  lanemath_stream_run: (stream: number, io: number) => number;
  lanemath_stream_reset: (stream: number) => number;
  lanemath_stream_get_state: (stream: number, input: number, values: number, bytes: bigint) => number;
  lanemath_stream_set_state: (stream: number, input: number, values: number, bytes: bigint) => number;
}
