// Fourier transforms. A length is factored, and each small factor is a matrix product, with the
// roots of unity as a map between two. That is O(n log n), and needs no kernel of its own.
#include <algorithm>
#include <array>
#include <numbers>

#include "graph/ops/call.h"
#include "graph/plan/costs.h"
#include "graph/plan/indexing.h"
#include "graph/plan/reductions.h"

namespace lanemath::graph {
namespace {

// A larger factor takes more arithmetic, and a smaller one leaves vectors half empty.
constexpr int64_t kLargestFactor = 32;

int64_t first_factor(int64_t n) {
  if (n > kLargestFactor && n % kPlannedLanes == 0) {
    return n % kLargestFactor == 0 && n > kLargestFactor * kPlannedLanes ? kLargestFactor
                                                                         : kPlannedLanes;
  }
  int64_t factor = n;
  for (int64_t f = 2; n > kLargestFactor && f * f <= n; ++f) {
    factor = n % f == 0 && (f <= kLargestFactor || factor == n) ? f : factor;
  }
  return factor;
}

// The parts of e^(2 pi i j k / n) times `scale`, as [j][k]. A negative n turns the other way.
struct Roots {
  View real;
  View imaginary;
};

Roots roots_of_unity(Call& call, int64_t js, int64_t ks, int64_t n, double scale) {
  Builder& builder = call.builder;
  const int64_t period = std::abs(n);
  const View angles = call.map(Map::multiply, {builder.as(counting(builder, period), Type::float64),
                                               2 * std::numbers::pi / static_cast<double>(n)});
  const View turns =
      call.map(Map::multiply, {counting(builder, js).with_axis(1), counting(builder, ks)});
  const View places = call.map(Map::modulo, {turns, static_cast<double>(period)});
  const auto part = [&](Map function) {
    const View wave = call.map(Map::multiply, {call.map(function, {angles}), scale});
    return take(builder, builder.as(wave, Type::float32), 0, places);
  };
  return {part(Map::cos), part(Map::sin)};
}

// Along a new last axis.
View paired(Builder& builder, const View& first, const View& second) {
  const std::array parts{Tensor(Type::float32, first), Tensor(Type::float32, second)};
  return place(builder, stacked(parts, first.rank()), in_order(first.rank() + 1));
}

// x is [...][n][1 or 2], and so is the result, with 2. Its parts lie apart, so that each fills
// vectors.
View small_transform(Call& call, const View& x, int64_t sign, double scale) {
  const std::size_t axis = x.rank() - 2;
  const int64_t n = x.shape[axis];
  const auto [real, imaginary] = roots_of_unity(call, n, n, sign * n, scale);
  const View of_real = paired(call.builder, real, imaginary);
  const View of_imaginary = paired(call.builder, call.map(Map::negate, {imaginary}), real);
  const View matrix = paired(call.builder, of_real, of_imaginary).sliced(3, 0, x.shape.back());
  View w = call.builder.in_order_of(matrix, {0, 3, 2, 1}).transposed({2, 1, 0, 3});
  while (w.rank() < x.rank() + 2) {
    w = w.with_axis(0);
  }
  const View y = reduce(call.builder, {Reduce::dot, 2, x.with_axis(axis).with_axis(axis), w});
  return y.transposed(with_last(in_order(x.rank()), static_cast<int64_t>(axis)));
}

View transform(Call& call, const View& x, int64_t sign, double scale) {
  Builder& builder = call.builder;
  const std::size_t axis = x.rank() - 2;
  const int64_t n = x.shape[axis];
  const int64_t factor = first_factor(n);
  if (factor == n) {
    return small_transform(call, x, sign, scale);
  }
  const int64_t rest = n / factor;
  Dims swap = in_order(x.rank() + 1);
  std::swap(swap[axis], swap[axis + 1]);
  const View columns = x.sliced(axis, 0, factor, rest).with_axis(axis, rest, x.strides[axis]);
  const View rows = small_transform(call, columns, sign, scale).transposed(swap);

  const auto [real, imaginary] = roots_of_unity(call, factor, rest, sign * n, 1);
  const View quarter_turn = paired(builder, call.map(Map::negate, {imaginary}), imaginary);
  const View crossed = call.map(Map::multiply, {rows.sliced(axis + 2, 1, 2, -1), quarter_turn});
  const View turned = call.map(Map::multiply_add, {rows, real.with_axis(2), crossed});
  return reshape(builder, transform(call, turned, sign, 1).transposed(swap),
                 x.sliced(axis + 1, 0, 2).shape);
}

// Cut or padded with zeros, along the axis before the last.
View with_length(Builder& builder, const View& x, int64_t length) {
  Dims after(x.rank());
  after[x.rank() - 2] = length - x.shape[x.rank() - 2];
  return view_of(builder,
                 pad({Type::float32, x}, Dims(x.rank()), after, builder.scalar(Type::float32, 0)));
}

void require_parts(const View& x) {
  require(x.shape.back() == 1 || x.shape.back() == 2, "its input ", ShapeText{x.shape},
          " does not end with an axis of 1 or 2");
}

// Each bin but the first and the middle one also stands for its mirror image.
View with_mirror_images(Call& call, const View& half, int64_t n) {
  const View weights = call.builder.allocate(Type::float32, {n / 2 + 1, 1}, true);
  for (int64_t bin = 0; bin <= n / 2; ++bin) {
    weights.data<float>()[bin] = 2 * bin % n == 0 ? 1 : 2;
  }
  return call.map(Map::multiply, {with_length(call.builder, half, n / 2 + 1), weights});
}

void dft(Call& call) {
  call.require_rank(0, 2);
  const std::size_t last = call.tensor(0).rank() - 1;
  constexpr int64_t kHasAxisInput = 20;
  const int64_t asked = call.has(2)
                            ? call.integer(2)
                            : call.integer("axis", call.node.opset >= kHasAxisInput ? -2 : 1);
  const auto axis = static_cast<int64_t>(axis_in(asked, last + 1));
  require(std::cmp_less(axis, last), "its axis is that of the complex parts");
  const Dims order = with_last(with_last(in_order(last + 1), axis), static_cast<int64_t>(last));
  const View x = call.floats(0).transposed(order);
  require_parts(x);

  const bool is_inverse = call.integer("inverse", 0) != 0;
  const bool is_one_sided = call.integer("onesided", 0) != 0;
  const bool is_to_real = is_inverse && is_one_sided;
  const int64_t given = x.shape[last - 1];
  const int64_t n = call.has(1) ? call.integer(1) : is_to_real ? 2 * (given - 1) : given;
  require(n > 0 && n <= kMaxElements, "its length is ", n);
  View y =
      transform(call, with_length(call.builder, is_to_real ? with_mirror_images(call, x, n) : x, n),
                is_inverse ? 1 : -1, is_inverse ? 1 / static_cast<double>(n) : 1);
  if (is_one_sided) {
    y = is_to_real ? y.sliced(last, 0, 1) : y.sliced(last - 1, 0, n / 2 + 1);
  }
  call.give(y.transposed(inverse_of(order)));
}

void stft(Call& call) {
  call.require_rank(0, 2, 3);
  const View given = call.floats(0);
  const View signal = given.rank() == 2 ? given.with_axis(2) : given;
  require_parts(signal);
  const int64_t step = call.integer(1);
  const int64_t length = call.has(3) ? call.integer(3) : count_of(call.shape(2));
  require(step > 0 && length > 0 && length <= signal.shape[1], "frames of ", length,
          " with a step of ", step, " do not fit its signal ", ShapeText{signal.shape});
  const int64_t count = (signal.shape[1] - length) / step + 1;
  View frames = signal.sliced(1, 0, count, step).with_axis(2, length, signal.strides[1]);
  count_of(frames.shape);
  if (call.has(2)) {
    call.require_shape(2, {length});
    frames = call.map(Map::multiply, {frames, call.floats(2).with_axis(1)});
  }
  const View y = transform(call, frames, -1, 1);
  call.give(call.integer("onesided", 1) != 0 ? y.sliced(2, 0, length / 2 + 1) : y);
}

constexpr Operator kSignalRows[] = {
    {"DFT", dft, 3, "axis inverse onesided"},
    {"STFT", stft, 4, "onesided"},
};

}  // namespace

Operators signal_operators() { return kSignalRows; }

}  // namespace lanemath::graph
