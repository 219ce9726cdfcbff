// What operators turn into: a few kinds of step over views. They have no addresses yet, and their
// strides may still change.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/values/view.h"
#include "kernels/graph/map.h"
#include "kernels/graph/reduce.h"

namespace lanemath::graph {

// Work that no strided kernel does, on row-major operands.
struct Routine {
  const char* name = "";
  std::function<void(void* const* operands, Range slices, std::size_t threads)> run;
  std::size_t slices = 1;  // parts that threads can share; with one, it may start threads itself
  bool can_fail = false;   // by throwing, and then it has one slice
  int64_t multiply_adds = 0;
  int64_t weight_bytes = 0;
};

// In all kinds before `routine` the operands have one shape. Its axes are the result's, from the
// outermost in memory, and then those that are reduced. The last of the result's holds the columns.
struct Step {
  enum class Kind {
    copy,  // of any strides, and converting
    map,
    product,  // these three are the kernels of kernels/graph/reduce.h
    across,
    along,
    routine,
    label,
    jump,  // to a label, if its one operand, a float, is 0
  };

  Kind kind = Kind::copy;
  std::vector<View> operands{};
  std::size_t results = 1;  // they come first

  Map map = Map::identity;
  Reduce reduce = Reduce::dot;
  std::size_t reduced_axes = 0;
  float divisor = 1;
  std::optional<Bounds> bounds{};
  Routine routine{};
  std::size_t label = 0;

  std::vector<const std::string*> nodes{};  // that it does the work of
  int64_t trips = 1;                        // of the loops around it, as far as they are known

  [[nodiscard]] bool is_strided() const { return kind < Kind::routine; }
  [[nodiscard]] bool is_reduction() const { return kind >= Kind::product && kind <= Kind::along; }
  [[nodiscard]] bool is_map(Map function) const {
    return kind == Kind::map && map == function && !operands.empty();
  }
  [[nodiscard]] bool is_control() const { return kind > Kind::routine; }
  [[nodiscard]] std::size_t column_axis() const { return operands[0].rank() - reduced_axes - 1; }

  // Whether its kernel could take that view as operand `index`.
  [[nodiscard]] bool accepts(std::size_t index, const View& view) const;

  // Whether it would read past the end of that view's memory, which only our own allows for.
  [[nodiscard]] bool overreads(std::size_t index, const View& view) const;

  [[nodiscard]] int64_t multiply_adds() const;
  [[nodiscard]] double microseconds() const;  // roughly, on one thread
  [[nodiscard]] const char* name() const;
};

}  // namespace lanemath::graph
