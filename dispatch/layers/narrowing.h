// What a matrix's weights and bias reveal about its inputs, and whether it can then be narrowed.
//
// Features that were never standardised leave traces. One that is 300 times the rest has weights
// as much smaller, and one that varies little about a large mean has that mean in the bias. So each
// input is taken to be as large as it would have to be to matter as much as the others.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace lanemath {

// The weights of a few outputs side by side: those of input i start at weights[i * stride].
struct StripView {
  const float* weights;
  std::size_t stride;
  std::size_t outputs;
};

// In int8 an output's weights share a scale, and so do a row's inputs. An input whose weights are
// small in every output is therefore multiplied by a power of two below 1, and they are divided by
// it. No output's largest weight changes, so no other input loses by that.
class InputScales {
 public:
  explicit InputScales(std::size_t inputs) : shares_(inputs) {}

  void include(StripView strip);

  // One for each input, 0 if it has no weights; or none if all are 1. Weights that have been
  // rounded with these scales give the same ones again.
  [[nodiscard]] std::vector<float> scales() const;

 private:
  std::vector<float> shares_;  // the most that an input has of any output's largest weight
};

// Judges weights that have been scaled and rounded, so that a copy made from them is judged alike.
class NarrowingRisk {
 public:
  // `scales` may be empty, and outlives this.
  NarrowingRisk(std::size_t inputs, std::span<const float> scales)
      : inputs_(inputs), scales_(scales) {}

  void include(StripView strip, const float* bias);

  // Whether the inputs' means seem so far from 0 that rounding would swamp how they vary.
  [[nodiscard]] bool has_offset() const;

  // Whether the inputs seem so unlike, even when scaled, that int8 would be 2% off.
  [[nodiscard]] bool is_too_uneven_for_int8() const;

 private:
  // Sums over the outputs.
  struct Input {
    double squares = 0;     // of its weights
    double along_bias = 0;  // its weights times the bias
  };

  std::vector<Input> inputs_;
  std::span<const float> scales_;
  double squares_of_largest_ = 0;  // of each output's largest weight

  // Of the outputs that have any weights.
  double outputs_ = 0;
  double bias_sum_ = 0;
  double bias_squares_ = 0;
};

}  // namespace lanemath
