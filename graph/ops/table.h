// The operators. Each group's file ends with its rows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lanemath::graph {

class Call;

inline constexpr int64_t kOldestOpset = 7;
inline constexpr std::size_t kAnyNumber = SIZE_MAX;

struct Operator {
  std::string_view name;
  void (*plan)(Call& call);
  std::size_t inputs = 1;  // at the most

  // All that it honours, such as "axis mode=nearest|linear". Any other is refused, and so is a
  // value that is not listed, where some are.
  std::string_view attributes{};
  std::size_t outputs = 1;  // that may be read

  // Packs its weights when the graph is loaded, if they are constant.
  void (*prepare)(Call& call) = nullptr;
};

using Operators = std::span<const Operator>;

Operators constant_operators();
Operators view_operators();
Operators indexing_operators();
Operators arithmetic_operators();
Operators logic_operators();
Operators activation_operators();
Operators reduction_operators();
Operators ordering_operators();
Operators norm_operators();
Operators product_operators();
Operators convolution_operators();
Operators pooling_operators();
Operators resizing_operators();
Operators recurrent_operators();
Operators signal_operators();
Operators control_operators();
Operators sequence_operators();
Operators quantized_operators();

// Null if there is none.
const Operator* find_operator(std::string_view name);

// What an operator does with a first input of float64.
enum class Doubles { refused, passed_on, taken };
Doubles doubles_in(const Operator& row);

}  // namespace lanemath::graph
