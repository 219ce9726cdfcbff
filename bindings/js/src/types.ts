// The plain data that the interface takes and gives.

export type DType =
  "bool" | `${"int" | "uint"}${8 | 16 | 32 | 64}` | `float${16 | 32 | 64}` | "bfloat16";

/** A bool is a byte, and a 16-bit float comes out as a float32. */
export type TypedArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array;

/** Dense and row-major, as ONNX Runtime's tensors are. */
export interface Tensor<Data = TypedArray> {
  readonly data: Data;
  readonly dims: readonly number[];
}

type Scalar = number | bigint | boolean;
type Nested = ArrayLike<Scalar> | readonly Nested[];

/** A bare array or number will do where the file fixes the shape. Nested arrays show their own. */
export type Input = Tensor<ArrayLike<Scalar>> | Nested | Scalar;
export type Inputs = Readonly<Record<string, Input>>;

export type Outputs = Readonly<Record<string, Tensor>>;

/** Arrays for a run to write its outputs to, each of the output's type and length. */
export type OutputArrays = Readonly<Record<string, Tensor | TypedArray>>;

/** An input or an output, as the file declares it. What the file does not say is null. */
export interface Port {
  readonly name: string;
  readonly dtype: DType | null;
  /** A free size is its name, or null. */
  readonly shape: readonly (number | string | null)[] | null;
}

export type Precision = "f32" | "bf16" | "int8";

export interface LoadOptions {
  /** Of the products with constant weights that can bear it. The default is "f32". */
  readonly precision?: Precision;
  /** The values to compute, inner ones too, in place of the file's outputs. */
  readonly outputs?: readonly string[];
  /** false runs each node by itself, for finding faults. */
  readonly optimize?: boolean;
}

export interface StreamOptions {
  /** First values, by the input's name. A state that has none starts as zeros. */
  readonly initial?: Inputs;
}

export interface Description {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly metadata: Readonly<Record<string, string>>;
  readonly producer: string;
  readonly name: string;
  readonly domain: string;
  readonly description: string;
  readonly version: number;
  /** By domain. */
  readonly opsets: Readonly<Record<string, number>>;
  /** As the file stores them. */
  readonly weights: { readonly count: number; readonly elements: number; readonly bytes: number };
  /** A phrase for each thing that Lanemath cannot run. */
  readonly missing: readonly string[];
  /** The nodes of an If's, Loop's or Scan's body follow it, one deeper. */
  readonly nodes: readonly {
    readonly name: string;
    readonly type: string;
    readonly inputs: readonly string[];
    readonly outputs: readonly string[];
    readonly depth: number;
  }[];
}

/** A piece of a run's work, with the names of the nodes that it stands for. */
export interface Step {
  readonly kind: string;
  readonly nodes: readonly string[];
  /** The mean over the runs. */
  readonly seconds: number;
}

/** Where a run's time goes. */
export interface Profile {
  readonly steps: readonly Step[];
  /** The inputs whose values steer a shape, so that other values need another plan. */
  readonly steering: readonly string[];
  /** In the run's products, and the bytes of weights that those read. */
  readonly multiplyAdds: number;
  readonly weightBytes: number;
  readonly workspaceBytes: number;
}
