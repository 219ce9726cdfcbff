// The window that a convolution or a pooling slides over [batch][channel][places...].
#pragma once

#include "graph/ops/call.h"

namespace lanemath::graph {

struct Window {
  struct Axis {
    int64_t taps;
    int64_t stride;
    int64_t dilation;
    int64_t before;  // padding
    int64_t after;
    int64_t outputs = 0;
    int64_t first_tap = 0;  // those before it only meet padding

    [[nodiscard]] int64_t span() const { return (taps - 1) * dilation + 1; }
  };

  std::vector<Axis> axes;

  // With the node's attributes as they stand, for a kernel of that shape.
  static Window from_attributes(Call& call, const Dims& kernel);

  // The same, with its padding and outputs settled for the node's first input.
  static Window sliding(Call& call, const Dims& kernel);

  // Gives x padded or cut to just what the window reads, and leaves out the taps that only meet
  // padding. After this the window is for the result.
  Tensor fit(const Tensor& x, const View& filler);

  // As [batch][outputs...][channel][taps...].
  [[nodiscard]] View over(const View& fitted) const;
};

// Orders of [batch][channel][places...] in memory.
inline Dims channels_first(std::size_t rank) { return in_order(rank); }
inline Dims channels_last(std::size_t rank) { return with_last(in_order(rank), 1); }

// A layout that a fitted input may be given, with the cycles that it takes to get it.
struct Layout {
  View view;  // if it is new, it has no elements yet
  double cycles;
  Dims order;  // empty if it stays where it is
};

std::vector<Layout> layouts_for(Builder& builder, const Tensor& x);
View laid_out(Builder& builder, const Tensor& x, const Layout& layout);

}  // namespace lanemath::graph
