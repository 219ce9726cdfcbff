// A lanemath_stream. It needs a plan, and so the first call's shapes: until then the states wait here.

import { Argument, fixedShape } from "./argument.js";
import * as c from "./c_api.js";
import { bytesOf, show } from "./elements.js";
import { LanemathError, requireObject } from "./error.js";
import type { Frame } from "./frame.js";
import { bytesAt, check, library, pointerFrom, withBlocks } from "./library.js";
import type { Model } from "./model.js";
import type { Plan } from "./plan.js";
import { declared, indexOf, portText } from "./ports.js";
import { Runner } from "./runner.js";
import type { Input, Inputs, Port, Tensor, TypedArray } from "./types.js";

interface State {
  /** Its shape is that of the first value. */
  readonly argument: Argument;
  readonly inputAddress: number; // of the name
  readonly outputAddress: number;
  readonly initial: TypedArray;
  waiting?: TypedArray;
}

function zerosFor({ port, type }: Argument): Tensor {
  const dims = fixedShape(port);
  if (!dims) {
    throw new LanemathError(
      `the file does not fix the shape of the state ${portText(port)}; ` +
        `give its first value, as in { initial: { "${port.name}": { data, dims } } }`,
    );
  }
  return { data: new type.Shown(dims.reduce((a, b) => a * b, 1)), dims };
}

export class StreamRunner extends Runner {
  readonly outputs: readonly Port[];
  private readonly states: readonly State[];
  private handle = 0;

  constructor(model: Model, sources: Readonly<Record<string, string>>, initial: Inputs) {
    requireObject(sources, "the states", "{ input: 'output' }");
    requireObject(initial, "the initial values", "an object of tensors, by name");
    const [inputs, outputs] = [declared(model.inputs), declared(model.outputs)];
    const pairs = Object.entries(sources).map(([input, output]) => ({
      input: indexOf(input, inputs, "an input"),
      output: indexOf(output, outputs, "an output"),
    }));
    const hidden = {
      inputs: new Set(pairs.map((pair) => pair.input)),
      outputs: new Set(pairs.map((pair) => pair.output)),
    };
    super(model, hidden);
    this.outputs = outputs.filter((_, index) => !hidden.outputs.has(index));

    this.states = pairs.map(({ input, output }) => {
      const planned = this.arguments[input];
      const { port, type } = planned;
      planned.take(Object.hasOwn(initial, port.name) ? initial[port.name] : zerosFor(planned));
      const [first, dims] = [planned.copy(), [...planned.dims]];
      // The caller's array and dims may change, so plans are made from a copy.
      planned.take({ data: show(first, new type.Shown(first.length), type), dims });
      return {
        argument: new Argument({ ...port, shape: dims }, type),
        inputAddress: model.inputs[input].nameAddress,
        outputAddress: model.outputs[output].nameAddress,
        initial: first,
      };
    });
    for (const name of Object.keys(initial)) this.stateNamed(name);
    model.share();
  }

  reset(): void {
    this.requireAlive();
    if (this.handle) check(library.lanemath_stream_reset(this.handle));
    else for (const state of this.states) state.waiting = undefined;
  }

  getState(name: string): Tensor {
    const { argument, inputAddress, initial, waiting } = this.stateNamed(name);
    const values = (waiting ?? initial).slice();
    if (this.handle) {
      withBlocks((blocks) => {
        const size = values.byteLength;
        const room = blocks.allocate(size);
        check(library.lanemath_stream_get_state(this.handle, inputAddress, room, BigInt(size)));
        bytesOf(values).set(bytesAt(room, size));
      });
    }
    const { type, port } = argument;
    return {
      data: show(values, new type.Shown(values.length), type),
      dims: fixedShape(port) ?? [],
    };
  }

  setState(name: string, value: Input): void {
    const state = this.stateNamed(name);
    try {
      state.waiting = state.argument.take(value).copy();
    } catch (error) {
      if (!(error instanceof LanemathError)) throw error;
      throw new LanemathError(`${error.message}. The state is ${portText(state.argument.port)}`);
    }
    if (this.handle) this.deliver(state);
  }

  override dispose(): void {
    library.lanemath_stream_destroy(this.handle);
    this.handle = 0;
    super.dispose();
  }

  protected override use(plan: Plan): void {
    if (this.handle) {
      check(library.lanemath_stream_use_plan(this.handle, plan.handle));
      return;
    }
    this.handle = pointerFrom((result, blocks) => {
      const states = this.states.map((state) => ({
        input: state.inputAddress,
        output: state.outputAddress,
        initial: blocks.bytes(bytesOf(state.initial)),
      }));
      const table = blocks.structs(c.State, states);
      return library.lanemath_stream_create(plan.handle, table, BigInt(states.length), result);
    });
    for (const state of this.states) this.deliver(state);
  }

  protected override execute(frame: Frame): number {
    library.flush_stream_inputs(this.handle, frame.io);
    return library.lanemath_stream_run(this.handle, frame.io);
  }

  private stateNamed(name: string): State {
    this.requireAlive();
    const ports = this.states.map((state) => state.argument.port);
    return this.states[indexOf(name, ports, "a state")];
  }

  private deliver(state: State): void {
    const { waiting, inputAddress } = state;
    if (!waiting) return;
    state.waiting = undefined;
    withBlocks((blocks) => {
      const [values, size] = [blocks.bytes(bytesOf(waiting)), BigInt(waiting.byteLength)];
      check(library.lanemath_stream_set_state(this.handle, inputAddress, values, size));
    });
  }
}
