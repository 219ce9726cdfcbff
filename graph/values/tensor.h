// A value of a graph, as a patchwork of views.
//
// Concat, Pad and a ScatterND with known indices only list pieces, and a Slice picks among them. So
// a cache that is cut, joined and put back is copied once, when something needs it in one place.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/values/view.h"

namespace lanemath::graph {

struct Piece {
  Dims corner;  // where its first element stands in the tensor
  View view;    // never empty
};

struct Tensor {
  Type type = Type::float32;  // as ONNX sees it
  Dims shape;
  std::vector<Piece> pieces;  // which cover it once

  Tensor() = default;
  Tensor(Type element_type, const View& view);

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] bool is_constant() const;

  [[nodiscard]] Tensor transposed(const Dims& order) const;

  // A step of 0 repeats an element.
  [[nodiscard]] Tensor sliced(std::size_t axis, int64_t first, int64_t count,
                              int64_t step = 1) const;

  // Empty if a piece cannot stay one view.
  [[nodiscard]] std::optional<Tensor> reshaped(const Dims& to) const;

  // With `patch` in the place of the elements from `corner` on.
  [[nodiscard]] Tensor patched(const Dims& corner, const Tensor& patch) const;
};

// Refuses parts whose other axes or types differ.
Tensor concatenated(std::span<const Tensor> parts, std::size_t axis);

// The same along a new axis.
Tensor stacked(std::span<const Tensor> parts, std::size_t axis);

}  // namespace lanemath::graph
