// Writes the fuzzer's first inputs, for each reader.
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/support/onnx_file.h"
#include "tests/support/sample_graphs.h"
#include "tests/support/sru_model.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;

namespace {

// Puts each value of a flat JSON object in quotes.
std::string as_metadata(const std::string& arguments) {
  std::string metadata;
  for (const char c : arguments) {
    metadata += c == ',' || c == '}' ? "\"" : "";
    metadata += c;
    metadata += c == ':' ? "\"" : "";
  }
  return metadata;
}

// Small SRUs with every option, in both key layouts, and one with tied layers.
std::vector<std::string> safetensors_files() {
  std::vector<std::string> files;
  Random random(1);
  for (int seed = 0; seed < 24; ++seed) {
    SruSpec spec = random_spec(random);
    spec.input_size = random.integer(1, 4);
    spec.hidden_size = random.integer(1, 2);
    spec.num_layers = random.integer(1, 2);
    spec.projection_size = random.integer(0, 2);
    const std::string metadata = seed % 2 == 0 ? "{}" : as_metadata(spec.arguments());
    files.push_back(to_safetensors(random_state_dict(spec, random), metadata));
  }
  files.push_back(
      to_safetensors({{"weight_ih_l0", {{1, 1}, {1}}}}, R"({"weight_hh_l0":"weight_ih_l0"})"));
  return files;
}

// The pickle of a recorded archive, which is its first entry.
std::string pickle_in(const std::string& archive) {
  const std::size_t start = archive.find("\x80\5\x95");
  return archive.substr(start, archive.find("PK\7\x08", start) - start);
}

// Views, a cycle, a shared subtree, and an old dictionary.
std::string unusual_pickle() {
  using namespace pickled;
  const std::string views = text("weight_ih_l0") + tensor(1, {3, 2}, {1, 3}) +
                            text("weight_hh_l0") + tensor(0, {3, 1}, {0, 0}, "HalfStorage");
  const std::string pairs = tuple(tuple("I7\n" + tensor(0, {}, {})));
  return "\x80\5}q\1(" + views + text("again") + "h\1" + text("shared") +
         call("collections", "OrderedDict", pairs) + "2\x86u.";
}

// What PyTorch does not export: a node in a subgraph, with constant weights and its own attributes.
std::string nested_onnx() {
  using namespace onnx;
  const NamedValues matrix{{1, 1, 1}, {0.5F}};
  const std::string attributes =
      text("direction", "reverse") + integer("layout", 1) + texts("activations", {"Relu"});
  const std::string body =
      constant("R", tensor("", matrix)) + node("RNN", {"x", "W", "R"}, {"y"}, attributes);
  return model(initializers({{"W", matrix}}) +
               node("If", {"c"}, {"z"}, subgraph("then_branch", body)));
}

std::vector<std::string> whole_models() {
  std::vector<std::string> files{recorded_checkpoint("gru.onnx"), recorded_checkpoint("lstm.onnx")};
  for (const SampleGraph& sample : sample_graphs(3)) {
    files.push_back(sample.model);
  }
  return files;
}

// The folder gets the files, and <folder>.txt their names, separated by commas.
void write(const std::string& folder, const std::vector<std::string>& files) {
  std::filesystem::create_directories(folder);
  std::ofstream list(folder + ".txt");
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string path = folder + "/" + std::to_string(index);
    std::ofstream(path, std::ios::binary) << files[index];
    list << (index == 0 ? "" : ",") << path;
  }
}

}  // namespace

int main() {
  write("seeds/graph", whole_models());
  write("seeds/safetensors", safetensors_files());
  write("seeds/shards", {R"({"metadata":{"batch_first":true,"tied":"rnn.bias_ih_l0"},"weight_map":)"
                         R"({"rnn.weight_ih_l0":"a","rnn.weight_hh_l0":"./b"}})"});
  write("seeds/archive",
        {recorded_checkpoint("archive.pt"), recorded_checkpoint("script.pt"),
         recorded_checkpoint("trace.pt"),
         zip_of({{"m/data.pkl", unusual_pickle()}, {"m/data/0", repeated("<", 24)}},
                {.is_zip64 = true}),
         zip_of({{"weight.npy", npy_of("'>f2'", "(2, 1)", "<<<<", "True")},
                 {"io.config.npy", npy_of("'|S2'", "()", "{}")}})});
  write("seeds/pickle", {pickle_in(recorded_checkpoint("module.pt")), unusual_pickle(),
                         recorded_checkpoint("stream.pt")});
  write("seeds/onnx",
        {recorded_checkpoint("gru.onnx"), recorded_checkpoint("lstm.onnx"), nested_onnx()});
}
