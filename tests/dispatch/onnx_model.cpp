// An ONNX file as plain data.
#include <string>
#include <vector>

#include "formats/weights/onnx/model.h"
#include "tests/support/catch.h"
#include "tests/support/onnx_file.h"
#include "tests/support/temporary_directory.h"

using namespace lanemath::test::onnx;
using lanemath::own_bytes;
using lanemath::StoredTensor;
using lanemath::onnx::Attribute;
using lanemath::onnx::Model;
using lanemath::onnx::read_model;

namespace {

template <class T>
bool holds(const StoredTensor& tensor, const std::vector<T>& values) {
  return tensor.count == values.size() &&
         tensor.source->read_text(tensor.offset, values.size() * sizeof(T)) == raw(values);
}

std::string attribute(const std::string& name, int type, const std::string& fields = "") {
  return bytes(5, bytes(1, name) + fields + number(20, type));
}

}  // namespace

TEST_CASE("an attribute has the kind that its type says, and all its values", "[onnx]") {
  const std::vector<int64_t> many(1000, -7);
  const std::string fields =
      integers("many", many) + attribute("floats", 6, bytes(7, raw<float>({1, 2}))) +
      attribute("float", 1, "\x15" + raw<float>({3})) + attribute("zero", 2) +
      attribute("none", 7, number(3, 0)) + attribute("passed", 2, bytes(21, "axis")) +
      attribute("sparse", 11, bytes(22, "")) + text("text", std::string(100, 'a'));
  const Model read =
      read_model(own_bytes(model(node("Op", {"", "x"}, {"y"}, fields + bytes(7, "ai.onnx")))));
  const auto& first = read.graph.nodes.at(0);
  CHECK(first.domain.empty());
  CHECK(first.inputs == Names{"", "x"});
  const std::vector<Attribute>& found = first.attributes;
  CHECK(found.at(0).integers == many);
  CHECK(found.at(1).floats == std::vector<float>{1, 2});
  CHECK(found.at(2).floats == std::vector<float>{3});
  CHECK(found.at(3).integers == std::vector<int64_t>{0});
  CHECK((found.at(4).kind == Attribute::Kind::integers && found.at(4).integers.empty()));
  CHECK((found.at(5).reference == "axis" && found.at(5).integers.empty()));
  CHECK(found.at(6).kind == Attribute::Kind::other);
  CHECK(found.at(7).texts == Names{std::string(100, 'a')});
  CHECK(read.opsets.at("") == 17);
  CHECK(read.producer == "test");
}

TEST_CASE("inputs keep their types and shapes, and functions their parts", "[onnx]") {
  const auto input = [](const std::string& type) {
    return bytes(11, bytes(1, "x") + bytes(2, type));
  };
  const std::string shape = bytes(1, number(1, 3)) + bytes(1, bytes(2, "N")) + bytes(1, "");
  const std::string function = bytes(1, "F") + bytes(4, "a") + bytes(5, "b") + bytes(6, "axis") +
                               bytes(7, bytes(4, "Relu")) + bytes(10, "own");
  const Model read = read_model(
      own_bytes(model(input(bytes(1, number(1, kInt64) + bytes(2, shape))) + input(bytes(4, ""))) +
                bytes(25, function)));
  const auto& inputs = read.graph.inputs;
  CHECK(inputs.at(0).dtype == "I64");
  const auto dimensions = inputs.at(0).shape.value_or(std::vector<lanemath::onnx::Dimension>{});
  CHECK(dimensions.at(0).size == 3);
  CHECK((dimensions.at(1).size == -1 && dimensions.at(1).name == "N"));
  CHECK(dimensions.at(2).size == -1);
  CHECK((inputs.at(1).dtype == "sequence" && !inputs.at(1).shape));
  const auto& own = read.functions.at(0);
  CHECK((own.name == "F" && own.domain == "own" && own.attributes.at(0).name == "axis"));
  CHECK((own.body.inputs.at(0).name == "a" && own.body.outputs.at(0).name == "b"));
  CHECK(own.body.nodes.at(0).op_type == "Relu");
}

TEST_CASE("listed integers and booleans become dense", "[onnx]") {
  const Model read = read_model(own_bytes(
      model(initializer(tensor_head("long", {2000}, kInt64) + bytes(7, std::string(2000, '\5'))) +
            initializer(tensor_head("bool", {2}, 9) + number(5, 1) + number(5, 0)) +
            initializer(tensor_head("i8", {1}, 3) + number(5, -2)) +
            initializer(tensor_head("u32", {1}, 12) + number(11, 4'000'000'000)))));
  const std::vector<StoredTensor>& tensors = read.graph.initializers;
  CHECK(holds(tensors.at(0), std::vector<int64_t>(2000, 5)));
  CHECK(holds<uint8_t>(tensors.at(1), {1, 0}));
  CHECK(holds<int8_t>(tensors.at(2), {-2}));
  CHECK(holds<uint32_t>(tensors.at(3), {4'000'000'000}));
}

TEST_CASE("external data moves into a self-contained model, from subgraphs too", "[onnx]") {
  const lanemath::test::TemporaryDirectory directory;
  directory.write("data", raw<float>({1, 2, 3}));
  const auto external = [](const char* offset) {
    return tensor_head("w", {2}) + entry(13, "location", "data") + entry(13, "offset", offset) +
           number(14, 1);
  };
  const std::string graph =
      node("If", {"c"}, {"y"}, subgraph("then_branch", constant("k", external("4")))) +
      initializer(external("0"));
  const Model read = read_model(own_bytes(lanemath::onnx::self_contained(
      lanemath::open_file(directory.file_of(model(graph), "model.onnx")))));
  CHECK(holds<float>(read.graph.initializers.at(0), {1, 2}));
  const auto& branch = read.graph.nodes.at(0).attributes.at(0).graphs.at(0);
  CHECK(holds<float>(branch.nodes.at(0).attributes.at(0).tensors.at(0), {2, 3}));
}

TEST_CASE("a file of another format is named", "[onnx]") {
  CHECK_THROWS_WITH(read_model(own_bytes("GGUF")), Catch::Contains("a GGUF file"));
  CHECK_THROWS_WITH(read_model(own_bytes(raw<uint64_t>({2}) + "{}")),
                    Catch::Contains("a safetensors file"));
}
