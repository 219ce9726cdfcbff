// A model of any of the four cells behind one interface, so that one test serves them all.
#pragma once

#include <lanemath/rnn.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

namespace lanemath::test {

// A JSON object of arguments, or null, with assume_defaults added unless it is there.
inline std::string assuming_defaults(const char* arguments) {
  std::string json = arguments == nullptr ? "{}" : arguments;
  if (json.ends_with('}') && json.find("assume_defaults") == std::string::npos) {
    json.insert(json.size() - 1, std::string(json == "{}" ? "" : ", ") + R"("assume_defaults": 1)");
  }
  return json;
}

// Time is the outermost axis, even for a batch_first model. An empty array is passed as null.
struct RecurrentInputs {
  int steps = 0;
  int batch = 0;
  std::vector<float> x{};
  std::vector<float> h0{};
  std::vector<float> c0{};
  std::vector<uint8_t> mask_pad{};
  std::vector<int64_t> lengths{};
  std::vector<uint8_t> restart{};
};

struct RecurrentOutputs {
  std::vector<float> y{};
  std::vector<float> h{};
  std::vector<float> c{};
};

inline bool same_bits(const RecurrentOutputs& a, const RecurrentOutputs& b) {
  return same_bits(a.y, b.y) && same_bits(a.h, b.h) && same_bits(a.c, b.c);
}

// Marks about a third of the positions as padding, and puts NaN there.
inline void pad_at_random(RecurrentInputs& inputs, Random& random) {
  inputs.mask_pad.assign(static_cast<std::size_t>(inputs.steps) * inputs.batch, 0);
  for (std::size_t row = 0; row < inputs.mask_pad.size(); ++row) {
    if (random.integer(0, 2) == 0) {
      const std::size_t width = inputs.x.size() / inputs.mask_pad.size();
      inputs.mask_pad[row] = static_cast<uint8_t>(random.integer(1, 255));
      std::fill_n(&inputs.x[row * width], width, kNan);
    }
  }
}

struct Recurrent {
  std::string description{};
  int input_size = 0;
  int output_size = 0;
  int states = 0;  // h is [states][batch][h_size], and c likewise
  int h_size = 0;  // 0 if the cell has no such state
  int c_size = 0;
  bool batch_first = false;
  bool runs_forward = true;  // and only forward, so that it can stream

  std::function<lanemath_status(const lanemath_rnn_io&)> call{};
  std::function<int64_t(int64_t steps, int64_t batch)> workspace_size{};
};

// With initial states, and no padding.
RecurrentInputs random_inputs(const Recurrent& model, int steps, int batch, Random& random);

struct RunOptions {
  int64_t workspace_bytes = 0;  // of a dirty workspace; 0 for none
  bool realtime = false;
  bool in_place = false;  // h is h0, and c is c0
  Placement placement = kAtEnd;
};

// Runs with every array between guard pages, and so from one thread at a time.
RecurrentOutputs run(const Recurrent& model, const RecurrentInputs& inputs,
                     RunOptions options = {});

}  // namespace lanemath::test
