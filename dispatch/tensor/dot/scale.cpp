#include "dispatch/tensor/dot/scale.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"
#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/loop_nest.h"

namespace lanemath {
namespace {

using ScaleLoops = LoopNest<2>;
enum ScaleOperand { kFrom, kTo };

// The loop that runs along x's memory, if that is not the innermost and both are long enough to
// transpose.
const ScaleLoops::Loop* loop_across(const ScaleLoops& nest) {
  constexpr std::size_t kLeastSide = 8;
  const auto runs_along_x = [](const ScaleLoops::Loop& loop) {
    return loop.strides[kFrom] == 1 && loop.extent >= kLeastSide;
  };
  const auto loops = nest.loops();
  const auto found = std::ranges::find_if(loops, runs_along_x);
  const bool crosses =
      found != loops.end() && !runs_along_x(nest.inner()) && nest.inner().extent >= kLeastSide;
  return crosses ? &*found : nullptr;
}

template <class T>
void prefetch(const T* run, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kCacheLine / sizeof(T)) {
    __builtin_prefetch(run + i, 0, 2);
  }
}

// Along the output's memory, each element of x would come from another cache line. So squares of x
// are transposed into a tile, and written out from there.
template <class T>
void scale_transposing(T factor, const T* x, T* out, const ScaleLoops& nest,
                       const ScaleLoops::Loop& down, Member member) {
  constexpr std::size_t kSide = 64;
  const ScaleLoops::Loop& along = nest.inner();
  ScaleLoops batch;
  for (const ScaleLoops::Loop& loop : nest.loops()) {
    if (&loop != &down && &loop != &along) {
      batch.add(loop.extent, loop.strides);
    }
  }
  alignas(kCacheLine) std::array<T, kSide * kSide> tile;
  const std::size_t bands = divide_up(down.extent, kSide);
  const Range mine = member.share_of(batch.size() * bands);
  for (std::size_t band = mine.begin; band < mine.end; ++band) {
    const ScaleLoops::Offsets at = batch.offsets_at(band / bands);
    const Matrix<const T> from{x + at[kFrom], down.strides[kFrom], along.strides[kFrom]};
    const Matrix<T> to{out + at[kTo], down.strides[kTo], along.strides[kTo]};
    const std::size_t top = band % bands * kSide;
    const std::size_t height = std::min(kSide, down.extent - top);
    for (const Range columns : Blocks({0, along.extent}, kSide)) {
      tensor_kernels<T>().pack(height, columns.size(), from_corner(from, top, columns.begin),
                               tile.data(), lanes_of<T>(), kSide);
      for (std::size_t row = 0; row < height; ++row) {
        tensor_kernels<T>().scale(columns.size(), factor, &tile[row * kSide], 1,
                                  from_corner(to, top + row, columns.begin).data, to.column_stride);
        // The processor cannot follow so many short runs, so each row asks for a part of the next
        // square.
        if (columns.end + row < along.extent) {
          prefetch(from_corner(from, top, columns.end + row).data, height);
        }
        if (columns.end < along.extent) {
          prefetch(from_corner(to, top + row, columns.end).data,
                   std::min(kSide, along.extent - columns.end));
        }
      }
    }
  }
}

}  // namespace

template <class T>
void scale(T factor, const View* x, const View& out) {
  static constexpr T kOne = 1;
  const T* from = x != nullptr ? x->data<T>() : &kOne;
  ScaleLoops loops;
  const auto axes = out.axes_by_stride();
  for (const std::size_t axis : std::span(axes).first(out.rank())) {
    loops.add(out.extent(axis), {x != nullptr ? x->stride(axis) : 0, out.stride(axis)});
  }
  const auto steps = loops.inner().strides;
  const ScaleLoops::Loop* across = loop_across(loops);
  constexpr double kBytesPerMicrosecond = 5e4;
  Team team(static_cast<double>(out.size() * sizeof(T)) / kBytesPerMicrosecond);
  team.run(team.size(), [&](Member member) {
    if (across != nullptr) {
      scale_transposing(factor, from, out.data<T>(), loops, *across, member);
      return;
    }
    loops.for_each_run(member.share_of(out.size(), 64), [&](auto at, std::size_t count) {
      tensor_kernels<T>().scale(count, factor, from + at[kFrom], steps[kFrom],
                                out.data<T>() + at[kTo], steps[kTo]);
    });
  });
}

template void scale(uint8_t, const View*, const View&);
template void scale(uint16_t, const View*, const View&);
template void scale(uint32_t, const View*, const View&);
template void scale(uint64_t, const View*, const View&);
template void scale(float, const View*, const View&);
template void scale(double, const View*, const View&);

}  // namespace lanemath
