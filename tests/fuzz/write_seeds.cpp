// Writes the fuzzer's first inputs: small models with every option, in both key layouts.
#include <filesystem>
#include <fstream>
#include <string>

#include "tests/support/sru_model.h"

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

}  // namespace

// The folder gets the files, and <folder>.txt their names, separated by commas.
int main(int argc, char** argv) {
  if (argc != 2) {
    return 2;
  }
  const std::string folder = argv[1];
  std::filesystem::create_directories(folder);
  std::ofstream list(folder + ".txt");

  Random random(1);
  for (int seed = 0; seed < 24; ++seed) {
    SruSpec spec = random_spec(random);
    spec.input_size = random.integer(1, 4);
    spec.hidden_size = random.integer(1, 2);
    spec.num_layers = random.integer(1, 2);
    spec.projection_size = random.integer(0, 2);
    const std::string metadata = seed % 2 == 0 ? "{}" : as_metadata(spec.arguments());

    const std::string path = folder + "/" + std::to_string(seed);
    std::ofstream(path, std::ios::binary)
        << to_safetensors(random_state_dict(spec, random), metadata);
    list << (seed == 0 ? "" : ",") << path;
  }
}
