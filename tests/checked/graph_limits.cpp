// Files that are wrong, or that ask for too much.
#include "tests/support/graph_run.h"
#include "tests/support/values.h"

using namespace lanemath::test;
using onnx::input;
using onnx::named;
using onnx::node;
using onnx::output;

namespace {

// Why loading or planning refused the model, which must be for a stated cause.
std::string refusal_of(const std::string& model) {
  lanemath_graph* graph = nullptr;
  lanemath_plan* plan = nullptr;
  lanemath_status status =
      lanemath_graph_from_bytes(model.data(), std::ssize(model), nullptr, &graph);
  if (status == LANEMATH_OK) {
    status = lanemath_plan_create(graph, nullptr, 0, &plan);
  }
  std::string cause = status == LANEMATH_OK ? "it was accepted" : lanemath_last_error();
  lanemath_plan_destroy(plan);
  lanemath_graph_destroy(graph);
  CAPTURE(cause);
  CHECK((status != LANEMATH_OUT_OF_MEMORY && status != LANEMATH_INTERNAL_ERROR));
  return cause;
}

}  // namespace

TEST_CASE("a node that cannot be right is named", "[graph]") {
  using onnx::integer;
  using onnx::integers;
  Net net;
  const std::string x = net.input(net.floats({1, 4, 6}));
  const auto w = [&](const Shape& shape) { return net.weights(shape); };
  const auto list = [&](const Shape& values) { return net.list(values); };
  const std::tuple<const char*, onnx::Names, std::string> nodes[] = {
      {"Relu", {}, ""},
      {"Relu", {""}, ""},
      {"Relu", {"absent"}, ""},
      {"Relu", {"y"}, ""},
      {"Relu", {x, x}, ""},
      {"Add", {x, w({5})}, ""},
      {"Add", {x, list({1})}, ""},
      {"Transpose", {x}, integers("perm", {0, 1, 1})},
      {"Transpose", {x}, integers("perm", {0, 1})},
      {"Reshape", {x, list({5, -1})}, ""},
      {"Reshape", {x, list({-1, -1})}, ""},
      {"Reshape", {x, list({int64_t{1} << 62, 4, 24})}, ""},
      {"Squeeze", {x, list({1})}, ""},
      {"Unsqueeze", {x, list({0, 0})}, ""},
      {"Slice", {x, list({0}), list({1}), list({0}), list({0})}, ""},
      {"Slice", {x, list({0, 0}), list({1})}, ""},
      {"Split", {x, list({7})}, integer("axis", 2)},
      {"Expand", {x, list({3, 3})}, ""},
      {"Tile", {x, list({1, -1, 1})}, ""},
      {"Concat", {x, w({1, 3, 5})}, integer("axis", 2)},
      {"Concat", {x, x}, ""},
      {"Pad", {x, list({1, 1})}, ""},
      {"Pad", {x, list({0, 0, -9, 0, 0, 0})}, ""},
      {"Pad", {x, list({0, 0, INT64_MAX, 0, 0, INT64_MAX})}, ""},
      {"Gather", {x, list({1})}, ""},
      {"GatherND", {x, list({0, 0, 0, 0})}, ""},
      {"GatherElements", {x, list({0})}, ""},
      {"ScatterND", {x, list({0}), w({4, 7})}, ""},
      {"DepthToSpace", {x}, integer("blocksize", 0)},
      {"Softmax", {x}, integer("axis", 3)},
      {"Softmax", {x}, onnx::text("axis", "last")},
      {"ReduceSum", {x, list({-4})}, ""},
      {"LayerNormalization", {x, w({5})}, ""},
      {"BatchNormalization", {x, w({4}), w({4}), w({3}), w({4})}, ""},
      {"MatMul", {x, w({5, 2})}, ""},
      {"MatMul", {x, w({})}, ""},
      {"Gemm", {x, w({6, 2})}, ""},
      {"Einsum", {x, x}, onnx::text("equation", "abc,acb->a")},
      {"Conv", {x, w({2, 3, 1})}, ""},
      {"Conv", {x, w({2, 4, 1}), w({3})}, ""},
      {"Conv", {x, w({2, 4, 9})}, ""},
      {"Conv", {x, w({3, 2, 1})}, integer("group", 2)},
      {"Conv", {x, w({2, 4, 1})}, integer("group", 0)},
      {"Conv", {x, w({2, 4, 1})}, integers("strides", {0})},
      {"Conv", {x, w({2, 4, 3})}, integers("dilations", {INT64_MAX})},
      {"Conv", {x, w({2, 4, 1})}, integers("pads", {1})},
      {"Conv", {x, w({2, 4, 1})}, integers("kernel_shape", {3})},
      {"ConvTranspose", {x, w({3, 2, 1})}, ""},
      {"MaxPool", {x}, integers("kernel_shape", {0})},
      {"Resize", {x, "", net.constant({{3}, {1, 1, kNan}})}, ""},
      {"GRU", {x, w({1, 6, 5}), w({1, 6, 2})}, integer("hidden_size", 2)},
      {"GRU", {x, w({1, 6, 6}), w({1, 6, 2}), w({1, 6})}, integer("hidden_size", 2)},
      {"GRU", {x, w({1, 6, 6}), w({1, 6, 2}), "", "", w({1, 3, 2})}, integer("hidden_size", 2)},
      {"DFT", {x}, ""},
      {"Range", {net.scalar(0), net.scalar(1), net.scalar(0)}, ""},
      {"QuantizeLinear", {x, w({3})}, ""},
      {"NonZero", {x}, ""},
  };
  for (const auto& [type, inputs, fields] : nodes) {
    CAPTURE(type, inputs);
    const std::string graph =
        net.graph({"y"}) + node(type, inputs, {"y"}, fields + named("culprit"));
    CHECK_THAT(refusal_of(onnx::model(graph, 21)), Contains("culprit"));
  }
}

TEST_CASE("a cycle in a graph is refused", "[graph]") {
  const std::string graph = input("x", {1}) + node("Add", {"x", "b"}, {"a"}, named("in a cycle")) +
                            node("Neg", {"a"}, {"b"}, named("in a cycle too")) + output("b");
  CHECK_THAT(refusal_of(onnx::model(graph)), Contains("in a cycle"));
}

TEST_CASE("a few bytes cannot ask for endless memory or time", "[graph]") {
  constexpr int64_t kVast = int64_t{1} << 40;
  Net net;
  const std::string x = net.input(net.floats({1}));
  const auto refusal = [&](const std::string& y) {
    return refusal_of(net.model({net.op("Add", {x, net.op("ReduceSum", {y})})}));
  };
  const auto integer = [&](double value) { return net.scalar(value, LANEMATH_INT64); };
  const std::string culprit = named("culprit");
  CHECK_THAT(refusal(net.op("ConstantOfShape", {net.list({kVast})}, culprit)), Contains("culprit"));
  CHECK_THAT(refusal(net.op("Tile", {x, net.list({kVast})}, culprit)), Contains("culprit"));
  CHECK_THAT(refusal(net.op("Range", {net.scalar(0), net.scalar(kVast), net.scalar(1)}, culprit)),
             Contains("culprit"));
  CHECK_THAT(refusal(net.op("HannWindow", {integer(kVast)}, culprit)), Contains("culprit"));

  Net body("body");
  body.input({{}, {0}, LANEMATH_INT64});
  const std::string going = body.input({{}, {1}, LANEMATH_BOOL});
  const std::string next = body.op("Neg", {body.input(body.floats({}))});
  const std::string loop = onnx::subgraph("body", body.graph({body.op("Identity", {going}), next}));
  CHECK_THAT(refusal(net.op("Loop", {integer(0x1p62), "", net.scalar(1)}, loop + culprit)),
             Contains("culprit"));
}

TEST_CASE("graphs that nest deeply are refused", "[graph]") {
  std::string graph = node("Neg", {"x"}, {"y"}) + output("y");
  for (int depth = 0; depth < 2000; ++depth) {
    graph = node("If", {"c"}, {"y"}, onnx::subgraph("then_branch", graph)) + output("y");
  }
  CHECK_THAT(refusal_of(onnx::model(graph)), Contains("levels of subgraphs"));
}

TEST_CASE("a weight that many nodes share is kept once", "[graph]") {
  constexpr int64_t kWidth = 128;
  Net net;
  std::string y = net.input(net.floats({1, kWidth}));
  const std::string w = net.weights({kWidth, kWidth}, 0.125);
  for (int layer = 0; layer < 500; ++layer) {
    y = net.op("Tanh", {net.op("MatMul", {y, w})});
  }
  const Graph graph = load_graph(net.model({y}));
  const Plan plan = make_plan(graph, net.inputs());
  lanemath_graph_info info{};
  info.struct_size = sizeof info;
  REQUIRE(lanemath_graph_get_info(graph.get(), &info) == LANEMATH_OK);
  CHECK(info.weight_bytes < 3 * kWidth * kWidth * 4);
  CHECK(info_of(plan).workspace_bytes < 32 * kWidth * 4);
}

TEST_CASE("a chain of very many nodes runs", "[graph][long]") {
  constexpr int kLinks = 50'000;
  Net net;
  std::string y = net.input({{1, 2}, {0, 1}});
  const std::string one = net.scalar(1);
  for (int link = 0; link < kLinks; ++link) {
    y = net.op("Transpose", {net.op("Add", {y, one})});
  }
  require_near(compute(net, y), {{1, 2}, {kLinks, kLinks + 1}});
}
