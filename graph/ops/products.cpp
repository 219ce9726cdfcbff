// Matrix products.
#include <algorithm>
#include <map>

#include "graph/ops/numbers.h"
#include "graph/plan/weights.h"

namespace lanemath::graph {
namespace {

bool has_matrix_weights(Call& call) {
  return call.is_constant(1) && call.tensor(1).rank() == 2 && is_real(call.type(1)) &&
         call.type(1) != Type::float64;
}

std::shared_ptr<const Weights> matrix_weights(Call& call) {
  const int64_t is_transposed = call.integer("transB", 0);
  return call.packed({1}, {is_transposed}, [&] {
    const View b = call.floats(1);
    return pack_weights(call.builder, (is_transposed != 0 ? b : b.transposed({1, 0})).with_axis(0),
                        call.narrowing());
  });
}

void prepare_matrix_weights(Call& call) {
  if (has_matrix_weights(call)) {
    matrix_weights(call);
  }
}

void require_depths(Call& call, int64_t a_depth, int64_t b_depth) {
  require(a_depth == b_depth, "the shapes ", ShapeText{call.shape(0)}, " and ",
          ShapeText{call.shape(1)}, " cannot be multiplied");
}

// a is [...][depth], and the result [...][outputs].
View times_weights(Call& call, const View& a, const std::optional<View>& start) {
  require_depths(call, a.shape.back(), call.shape(1)[call.integer("transB", 0) != 0 ? 1 : 0]);
  call.require_floats(0);
  return multiply(call.builder, a, *matrix_weights(call), start);
}

// Both have at least two axes, of which those before the last two broadcast.
View times(Call& call, const View& a, const View& b, const std::optional<View>& start) {
  require_depths(call, a.shape.back(), b.shape[b.rank() - 2]);
  const Dims batch =
      broadcast_shape(part_of(a.shape, 0, a.rank() - 2), part_of(b.shape, 0, b.rank() - 2));
  const auto spread = [&](const View& view) {
    return view.broadcast(joined(batch, part_of(view.shape, view.rank() - 2, view.rank())));
  };
  const View columns =
      spread(b).transposed(with_last(in_order(batch.size() + 2), std::ssize(batch)));
  return reduce(call.builder, {Reduce::dot, 1, spread(a).with_axis(batch.size() + 1),
                               columns.with_axis(batch.size()), start});
}

void matmul(Call& call) {
  call.require_rank(0, 1);
  call.require_rank(1, 1);
  const View a = operand(call, 0);
  if (has_matrix_weights(call)) {
    call.give(times_weights(call, a, std::nullopt));
    return;
  }
  const View b = operand(call, 1);
  View y = times(call, a.rank() == 1 ? a.with_axis(0) : a, b.rank() == 1 ? b.with_axis(1) : b,
                 std::nullopt);
  y = a.rank() == 1 ? y.at(y.rank() - 2, 0) : y;
  give_wrapped(call, b.rank() == 1 ? y.at(y.rank() - 1, 0) : y);
}

void gemm(Call& call) {
  call.require_rank(0, 2, 2);
  call.require_rank(1, 2, 2);
  const auto oriented = [&](std::size_t input, const char* flag) {
    const View view = operand(call, input);
    return call.integer(flag, 0) != 0 ? view.transposed({1, 0}) : view;
  };
  const float alpha = call.number("alpha", 1);
  const float beta = call.number("beta", 1);
  require(is_real(call.type(0)) || (alpha == 1 && beta == 1), "it cannot scale integers");
  std::optional<View> addend;
  if (call.has(2) && beta != 0) {
    addend = beta == 1 ? operand(call, 2) : call.map(Map::multiply, {operand(call, 2), beta});
  }
  const View a = oriented(0, "transA");
  const std::optional<View> start = alpha == 1 ? addend : std::nullopt;
  View y = has_matrix_weights(call) ? times_weights(call, a, start)
                                    : times(call, a, oriented(1, "transB"), start);
  if (alpha != 1) {
    y = call.map(Map::multiply, {y, alpha});
    y = addend ? call.map(Map::add, {y, addend->broadcast(y.shape)}) : y;
  }
  give_wrapped(call, y);
}

// An Einsum's operand. The axes that an ellipsis stands for have small numbers as their labels.
struct Labelled {
  View view;
  std::string labels;

  // With an axis for each of those labels, which include its own. A repeated one is a diagonal.
  [[nodiscard]] View along(std::string_view wanted) const {
    View result{view.memory, view.offset, Dims(wanted.size(), 1), Dims(wanted.size())};
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      require(view.shape[axis] == view.shape[labels.find(labels[axis])],
              "a diagonal is not square");
      result.shape[wanted.find(labels[axis])] = view.shape[axis];
      result.strides[wanted.find(labels[axis])] += view.strides[axis];
    }
    return result;
  }
};

void add_once(std::string& labels, char label) {
  if (labels.find(label) == std::string::npos) {
    labels.push_back(label);
  }
}

std::string labels_of(std::string term, std::size_t dotted_axes) {
  std::string numbers;
  for (; dotted_axes > 0; --dotted_axes) {
    numbers.push_back(static_cast<char>(dotted_axes));
  }
  const std::size_t dots = term.find("...");
  term = dots == std::string::npos ? term : term.erase(dots, 3);
  require(std::ranges::all_of(term, [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }),
          "its equation has something other than letters");
  return dots == std::string::npos ? term : term.insert(dots, numbers);
}

// Sums the product of one or two operands over the labels that are not kept.
Labelled contracted(Call& call, const Labelled& a, const Labelled* b, const std::string& kept) {
  // Terms need an axis that is kept, and one that is reduced.
  std::string all = " " + kept + ",";
  for (const char label : a.labels + (b != nullptr ? b->labels : "")) {
    add_once(all, label);
  }
  Terms terms{Reduce::sum, all.size() - 1 - kept.size(), a.along(all)};
  if (b != nullptr) {
    terms.reduce = Reduce::dot;
    terms.w = b->along(all);
  }
  return {reduce(call.builder, terms).at(0, 0), kept};
}

void einsum(Call& call) {
  std::string equation(call.text("equation", ""));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const bool is_implicit = arrow == std::string::npos;
  std::istringstream terms(equation.substr(0, arrow) + ",");
  std::vector<Labelled> operands;
  std::map<char, int> uses;
  std::size_t dotted = 0;
  for (std::string term; std::getline(terms, term, ',');) {
    const View view = operand(call, operands.size());
    const std::size_t own = view.rank() - std::min(labels_of(term, 0).size(), view.rank());
    operands.push_back({view, labels_of(term, own)});
    require(operands.back().labels.size() == view.rank(), "its equation does not fit ",
            ShapeText{view.shape});
    dotted = std::max(dotted, own);
    std::ranges::for_each(operands.back().labels, [&](char label) { ++uses[label]; });
  }
  require(operands.size() == call.input_count(), "its equation has ", operands.size(), " inputs");

  std::string result = labels_of(is_implicit ? "..." : equation.substr(arrow + 2), dotted);
  for (const auto& [label, count] : uses) {
    if (is_implicit && count == 1) {
      add_once(result, label);
    }
  }
  for (const char label : result) {
    require(uses[label]++ > 0 && std::ranges::count(result, label) == 1,
            "its equation's result is wrong");
  }

  Labelled total = operands[0];
  std::ranges::for_each(total.labels, [&](char label) { --uses[label]; });
  for (std::size_t i = 1; i + 1 < operands.size(); ++i) {
    std::ranges::for_each(operands[i].labels, [&](char label) { --uses[label]; });
    std::string kept;
    for (const char label : total.labels + operands[i].labels) {
      if (uses[label] > 0) {
        add_once(kept, label);
      }
    }
    total = contracted(call, total, &operands[i], kept);
  }
  give_wrapped(
      call, contracted(call, total, operands.size() > 1 ? &operands.back() : nullptr, result).view);
}

constexpr Operator kProductRows[] = {
    {"MatMul", matmul, 2, "", 1, prepare_matrix_weights},
    {"Gemm", gemm, 3, "alpha beta transA transB", 1, prepare_matrix_weights},
    {"Einsum", einsum, kAnyNumber, "equation"},
};

}  // namespace

Operators product_operators() { return kProductRows; }

}  // namespace lanemath::graph
