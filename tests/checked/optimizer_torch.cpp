// The optimizers against tests/data/optimizers.txt, which was recorded from PyTorch.
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "tests/checked/optimizer_support.h"

using namespace lanemath::test;

namespace {

constexpr int kSize = 19;
constexpr int kSteps = 100;

// The recording script's values and gradients.
template <class T>
std::vector<T> pattern(int step) {
  std::vector<T> values(kSize);
  for (int i = 0; i < kSize; ++i) {
    values[i] = std::ldexp(T((37 * i + 11 * step * step) % 101 - 40), -6 - 4 * (i % 7));
  }
  return values;
}

lanemath_optimizer_options parse_options(const std::string& line) {
  const std::map<std::string, lanemath_algorithm> algorithms = {{"SGD", LANEMATH_SGD},
                                                                {"Adagrad", LANEMATH_ADAGRAD},
                                                                {"Adadelta", LANEMATH_ADADELTA},
                                                                {"Adam", LANEMATH_ADAM},
                                                                {"AdamW", LANEMATH_ADAMW}};
  std::istringstream words(line);
  std::string word;
  words >> word;
  auto options = defaults_of(algorithms.at(word));
  const std::map<std::string, double*> fields = {
      {"lr", &options.lr},
      {"weight_decay", &options.weight_decay},
      {"eps", &options.eps},
      {"momentum", &options.momentum},
      {"dampening", &options.dampening},
      {"lr_decay", &options.lr_decay},
      {"rho", &options.rho},
      {"beta1", &options.beta1},
      {"beta2", &options.beta2},
      {"initial_accumulator_value", &options.initial_accumulator_value}};
  const std::map<std::string, int32_t*> flags = {{"nesterov", &options.nesterov},
                                                 {"amsgrad", &options.amsgrad},
                                                 {"maximize", &options.maximize}};
  while (words >> word) {
    if (flags.contains(word)) {
      words >> *flags.at(word);
    } else {
      words >> *fields.at(word);
    }
  }
  return options;
}

std::vector<double> read_array(std::istream& file, int size = kSize) {
  std::vector<double> array(size);
  for (double& value : array) {
    file >> value;
  }
  return array;
}

template <class T>
void replay(double relative) {
  std::ifstream file(LANEMATH_SOURCE_DIR "/tests/data/optimizers.txt");
  std::string line;
  std::getline(file, line);
  int cases = 0;
  for (; std::getline(file >> std::ws, line); ++cases) {
    CAPTURE(line, sizeof(T));
    const auto options = parse_options(line);
    const Trained<T> trained(pattern<T>(0), kAtEnd, true);
    for (int step = 1; step <= kSteps; ++step) {
      step_all<T>(options, step, {trained.with_grad(pattern<T>(step).data())});
    }
    require_close(trained.values, read_array(file), {0, relative});
    require_close(trained.first, read_array(file), {0, relative});
    require_close(trained.second, read_array(file, 2 * kSize), {0, relative});
  }
  REQUIRE(cases == 17);
}

}  // namespace

TEST_CASE("The optimizers agree with torch.optim over 100 steps", "[optimizer]") {
  // Weight decay takes some values to a hundredth of their size, which magnifies their error.
  replay<float>(1e-4);
  replay<double>(1e-12);
}
