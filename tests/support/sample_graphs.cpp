#include "tests/support/sample_graphs.h"

namespace lanemath::test {
namespace {

using onnx::integer;
using onnx::integers;
using onnx::Names;
using onnx::text;

// Each gets an input of (n, n), and returns outputs of which the first has that shape.
using Build = Names (*)(Net& net, const std::string& x, int64_t n);

Names functions(Net& net, const std::string& x, int64_t /*n*/) {
  const std::string wide = net.op("Mul", {x, net.scalar(9)});
  const std::string positive = net.op("Add", {net.op("Abs", {wide}), net.scalar(0.125)});
  Names outputs;
  for (const char* type : {"Tanh", "Exp", "Erf", "Sin", "Cos", "Atan", "Sigmoid", "Softplus", "Elu",
                           "Selu", "Gelu", "Mish", "HardSwish", "Softsign", "Round"}) {
    outputs.push_back(net.op(type, {wide}));
  }
  outputs.insert(outputs.end(),
                 {net.op("Log", {positive}), net.op("Sqrt", {positive}),
                  net.op("Pow", {positive, x}), net.op("Sin", {net.weights({9}, 64)}),
                  net.op("Where", {net.op("Less", {x, net.scalar(0)}), wide, positive})});
  return outputs;
}

Names reductions(Net& net, const std::string& x, int64_t n) {
  Names outputs{net.op("LayerNormalization", {x, net.weights({n}), net.weights({n})})};
  for (const int64_t axis : {0, 1}) {
    outputs.insert(outputs.end(), {net.op("Softmax", {x}, integer("axis", axis)),
                                   net.op("LogSoftmax", {x}, integer("axis", axis)),
                                   net.op("ArgMax", {x}, integer("axis", axis)),
                                   net.op("CumSum", {x, net.scalar(axis, LANEMATH_INT64)})});
    for (const char* type : {"ReduceMean", "ReduceMax", "ReduceL2", "ReduceLogSumExp"}) {
      outputs.push_back(net.op(type, {x, net.list({axis})}));
    }
  }
  outputs.insert(outputs.end(),
                 {net.op("ReduceSum", {x}), net.ops(2, "TopK", {x, net.list({2})})[0]});
  return outputs;
}

Names products(Net& net, const std::string& x, int64_t n) {
  const std::string tall =
      net.op("Reshape", {net.op("Tile", {x, net.list({3, 1})}), net.list({3, n, n})});
  const std::string dense =
      net.op("Gemm", {x, net.weights({4 * n, n}), net.weights({4 * n})}, integer("transB", 1));
  const std::string row = net.op("Reshape", {x, net.list({1, -1})});
  return {net.op("MatMul", {net.op("Relu", {dense}), net.weights({4 * n, n})}),
          net.op("MatMul", {tall, net.op("Transpose", {x})}),
          net.op("MatMul", {net.weights({5, n}), x}), net.op("MatMul", {x, net.weights({n, 1})}),
          net.op("MatMul", {row, net.weights({n * n, 19})})};
}

Names windows(Net& net, const std::string& x, int64_t n) {
  const std::string pads = integers("pads", {1, 1, 1, 1});
  const std::string halving = integers("kernel_shape", {2, 2}) + integers("strides", {2, 2});
  const std::string image = net.op("Reshape", {x, net.list({1, 1, n, n})});
  const std::string a =
      net.op("Conv", {image, net.weights({18, 1, 3, 3}), net.weights({18})}, pads);
  const std::string b = net.op("Conv", {net.op("Relu", {a}), net.weights({20, 18, 3, 3})}, pads);
  const std::string c =
      net.op("Conv", {b, net.weights({20, 1, 3, 3})}, pads + integer("group", 20));
  const std::string d = net.op(
      "Conv", {net.op("MaxPool", {c}, halving), net.weights({6, 10, 1, 1})}, integer("group", 2));
  return {net.op("Squeeze", {net.op("Conv", {c, net.weights({1, 20, 1, 1})})}),
          net.op("ConvTranspose", {d, net.weights({6, 3, 2, 2})}, halving),
          net.op("AveragePool", {c}, halving), net.op("GlobalAveragePool", {c}),
          net.op("Resize", {d, "", net.constant({{4}, {1, 1, 2, 3}})}, text("mode", "linear"))};
}

Names recurrences(Net& net, const std::string& x, int64_t n) {
  const std::string steps = net.op("Unsqueeze", {x, net.list({1})});
  const std::string batch =
      net.op("Reshape", {net.op("Tile", {x, net.list({2, 1})}), net.list({2, n, n})});
  const std::string lengths = net.input(net.whole_numbers({n}, 1, 2, LANEMATH_INT32));
  const std::string lstm = net.op(
      "LSTM",
      {steps, net.weights({1, 4 * n, n}), net.weights({1, 4 * n, n}), net.weights({1, 8 * n})},
      integer("hidden_size", n));
  const std::string small = integer("hidden_size", 4) + text("direction", "bidirectional");
  return {
      net.op("Squeeze", {lstm}),
      net.op("GRU", {batch, net.weights({2, 12, n}), net.weights({2, 12, 4})},
             small + integer("linear_before_reset", 1)),
      net.op("GRU", {batch, net.weights({2, 12, n}), net.weights({2, 12, 4}), "", lengths}, small),
      net.op("RNN", {steps, net.weights({2, 4, n}), net.input(net.floats({2, 4, 4}))}, small)};
}

Names moves(Net& net, const std::string& x, int64_t n) {
  const std::string places = net.input(net.whole_numbers({2, 1}, 0, 0, LANEMATH_INT64));
  const std::string joined = net.op("Concat", {x, net.op("Neg", {x})}, integer("axis", 1));
  const std::string one_place = net.op("Slice", {places, net.list({0}), net.list({1})});
  return {
      net.op("Slice", {joined, net.list({1}), net.list({n + 1}), net.list({1})}),
      net.op("Pad", {net.op("Transpose", {x}), net.list({1, 0, 0, 1})}, text("mode", "reflect")),
      net.op("Gather", {x, places}), net.op("ScatterND", {x, one_place, net.weights({1, n})})};
}

Names spectra(Net& net, const std::string& x, int64_t n) {
  const std::string signal = net.op("Reshape", {x, net.list({1, -1, 1})});
  return {net.op("Neg", {x}), net.op("DFT", {net.op("Unsqueeze", {x, net.list({2})})}),
          net.op("STFT", {signal, net.scalar(n, LANEMATH_INT64),
                          net.op("HannWindow", {net.scalar(n + 3, LANEMATH_INT64)})})};
}

Names quantized(Net& net, const std::string& x, int64_t n) {
  const auto bytes = [&](const Shape& shape) {
    return net.constant(net.whole_numbers(shape, -127, 127, LANEMATH_INT8));
  };
  const Names dynamic = net.ops(3, "DynamicQuantizeLinear", {x});
  const std::string sums = net.op("MatMulInteger", {dynamic[0], bytes({n, n}), dynamic[2]});
  const std::string scale = net.scalar(0.01);
  const std::string zero = net.scalar(120, LANEMATH_UINT8);
  const std::string image =
      net.op("Reshape", {net.op("QuantizeLinear", {x, scale, zero}), net.list({1, n, n})});
  return {net.op("Mul", {net.op("Cast", {sums}, integer("to", onnx::kFloat)), dynamic[1]}),
          net.op("QLinearConv", {image, scale, zero, bytes({7, n, 2}), net.scalar(0.001),
                                 net.scalar(0, LANEMATH_INT8), scale, zero})};
}

Names control(Net& net, const std::string& x, int64_t n) {
  Net body("body");
  body.input({{}, {0}, LANEMATH_INT64});
  const std::string going = body.input({{}, {1}, LANEMATH_BOOL});
  const std::string state = body.input(body.floats({n, n}));
  const std::string next = body.op("Tanh", {body.op("MatMul", {state, x})});
  const std::string loop = onnx::subgraph(
      "body", body.graph({body.op("Identity", {going}), next, body.op("Neg", {next})}));
  Net yes("yes");
  Net no("no");
  const std::string branches = onnx::subgraph("then_branch", yes.graph({yes.op("Exp", {x})})) +
                               onnx::subgraph("else_branch", no.graph({no.op("Relu", {x})}));
  Names outputs = net.ops(2, "Loop", {net.scalar(3, LANEMATH_INT64), "", x}, loop);
  outputs.push_back(
      net.op("If", {net.op("Less", {net.op("ReduceSum", {x}), net.scalar(0)})}, branches));
  return outputs;
}

}  // namespace

std::vector<SampleGraph> sample_graphs(int64_t width) {
  const std::pair<const char*, Build> builds[] = {
      {"functions", functions}, {"reductions", reductions},   {"products", products},
      {"windows", windows},     {"recurrences", recurrences}, {"moves", moves},
      {"spectra", spectra},     {"quantized", quantized},     {"control", control}};
  std::vector<SampleGraph> samples;
  for (const auto& [name, build] : builds) {
    Net net;
    const Names outputs = build(net, net.input(net.floats({width, width})), width);
    samples.push_back({name, net.model(outputs), net.inputs()});
  }
  return samples;
}

}  // namespace lanemath::test
