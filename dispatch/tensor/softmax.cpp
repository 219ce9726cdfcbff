// A group is the elements that sum to 1, and the batch is all the groups. The shape and the strides
// alone decide how a group is summed, so the threads cannot change a bit of the result.
#include "dispatch/tensor/softmax.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/team.h"
#include "dispatch/tensor/dot/scale.h"
#include "dispatch/tensor/loop_nest.h"
#include "kernels/softmax/softmax.h"

namespace lanemath {
namespace {

using GroupLoops = LoopNest<2>;
enum Operand { kIn, kOut };

// With fewer neighbouring groups than this, giving each a lane wastes too much of a vector.
constexpr std::size_t kFewestAbreast = 4;
// A longer group is worth cutting into pieces that threads can share.
constexpr std::size_t kLongestRow = std::size_t{1} << 16;
constexpr std::size_t kMostPieces = 128;

// Of terms that are not negative. It collects what each addition rounds away.
class PreciseSum {
 public:
  void add(double term) {
    const double sum = rough_ + term;
    lost_ += std::min(rough_, term) - (sum - std::max(rough_, term));
    rough_ = sum;
  }

  [[nodiscard]] double value() const { return rough_ + lost_; }

 private:
  double rough_ = 0;
  double lost_ = 0;
};

template <class T>
class Softmax {
 public:
  Softmax(const SoftmaxSteps<T>& steps, const View& x, std::optional<std::size_t> axis,
          const View& out)
      : steps_(steps), x_(x.data<const T>()), out_(out.data<T>()) {
    const auto add = [&](GroupLoops& loops, std::size_t i) {
      loops.add(x.extent(i), {x.stride(i), out.stride(i)});
      elements_.add(x.extent(i), {x.stride(i), out.stride(i)});
    };
    const auto order = out.axes_by_stride();
    for (const std::size_t i : std::span(order).first(x.rank())) {
      if (i != axis) {
        add(axis ? batch_ : group_, i);
      }
    }
    if (axis) {
      add(group_, *axis);
    }
  }

  // Whether the kernels can take the elements where they lie.
  [[nodiscard]] bool is_direct() const { return lies_in_columns() || group_is_contiguous(); }

  void run() const {
    if (lies_in_columns()) {
      run_kernel(steps_.columns, group_.inner().strides, kCacheLine / sizeof(T));
    } else if (group_is_contiguous() && group_.size() <= kLongestRow) {
      run_kernel(row_kernel(is_abreast()), batch_.inner().strides, 1);
    } else if (group_.size() <= kTile) {
      run_in_tiles();
    } else {
      run_in_pieces();
    }
  }

 private:
  using Kernel = typename SoftmaxSteps<T>::Groups;

  // Strided elements pass through a dense tile on the stack.
  static constexpr std::size_t kTile = 8192 / sizeof(T);
  using Tile = std::array<T, kTile>;

  struct PieceResults {
    std::array<T, kMostPieces> largest;
    std::array<double, kMostPieces> sums;
  };

  [[nodiscard]] bool is_abreast() const { return batch_.inner().extent >= kFewestAbreast; }

  [[nodiscard]] bool lies_in_columns() const {
    return is_abreast() && batch_.inner().is_contiguous();
  }

  [[nodiscard]] bool group_is_contiguous() const {
    return group_.depth() == 1 && group_.inner().is_contiguous();
  }

  [[nodiscard]] Kernel row_kernel(bool abreast) const {
    return abreast && group_.size() <= steps_.longest_short_row ? steps_.short_rows : steps_.rows;
  }

  [[nodiscard]] double microseconds() const {
    constexpr double kBytesPerMicrosecond = 20000;
    constexpr std::size_t kElementsWorthOfStarting = 4;  // a group's fixed cost
    const std::size_t work = elements_.size() + kElementsWorthOfStarting * batch_.size();
    return static_cast<double>(work * sizeof(T)) / kBytesPerMicrosecond;
  }

  void run_kernel(Kernel kernel, GroupLoops::Offsets strides, std::size_t grain) const {
    Team(microseconds()).run(divide_up(batch_.size(), grain), [&](Member member) {
      const Range groups = member.share_of(batch_.size(), grain);
      batch_.for_each_run(groups, [&](GroupLoops::Offsets at, std::size_t count) {
        kernel(x_ + at[kIn], strides[kIn], out_ + at[kOut], strides[kOut], group_.size(), count);
      });
    });
  }

  // For strided groups that fit a tile.
  void run_in_tiles() const {
    const std::size_t n = group_.size();
    const auto stride = static_cast<int64_t>(n);
    const Kernel kernel = row_kernel(batch_.size() >= kFewestAbreast);
    Team(microseconds()).run(batch_.size(), [&](Member member) {
      alignas(kCacheLine) Tile tile;
      const Range groups = member.share_of(batch_.size());
      for (std::size_t first = groups.begin; first < groups.end; first += kTile / n) {
        const std::size_t count = std::min(kTile / n, groups.end - first);
        const Range positions{first * n, (first + count) * n};
        gather(kIn, positions, tile.data());
        kernel(tile.data(), stride, tile.data(), stride, n, count);
        scatter(tile.data(), positions);
      }
    });
  }

  // For long groups. Threads take whole ones if there are plenty, or else share each.
  void run_in_pieces() const {
    Team team(microseconds());
    const std::size_t threads = std::min(team.size(), batch_.size() * piece_count());
    const bool plenty = batch_.size() % threads == 0 || batch_.size() >= 8 * threads;
    PieceResults shared;
    team.run(threads, [&](Member member) {
      PieceResults own;
      const Range groups = plenty ? member.share_of(batch_.size()) : Range{0, batch_.size()};
      for (std::size_t group = groups.begin; group < groups.end; ++group) {
        run_long_group(group, plenty ? Member{} : member, plenty ? own : shared);
      }
    });
  }

  [[nodiscard]] std::size_t piece_count() const {
    return std::min(kMostPieces, divide_up(group_.size(), 2 * kTile));
  }

  void run_long_group(std::size_t group, Member member, PieceResults& results) const {
    const std::size_t pieces = piece_count();
    const Range mine = member.share_of(pieces);

    for (std::size_t piece = mine.begin; piece < mine.end; ++piece) {
      T most = -std::numeric_limits<T>::infinity();
      stream(group, piece, kIn, false, [&](const T* from, T* /*to*/, std::size_t n) {
        most = std::max(most, steps_.largest(from, n));
      });
      results.largest[piece] = most;
    }
    member.wait_for_team();

    const T largest = *std::max_element(results.largest.begin(), results.largest.begin() + pieces);
    for (std::size_t piece = mine.begin; piece < mine.end; ++piece) {
      PreciseSum sum;
      stream(group, piece, kIn, true, [&](const T* from, T* to, std::size_t n) {
        sum.add(steps_.exponentiate(from, to, n, largest));
      });
      results.sums[piece] = sum.value();
    }
    member.wait_for_team();

    PreciseSum whole;
    for (const double part : std::span(results.sums).first(pieces)) {
      whole.add(part);
    }
    const auto sum = static_cast<T>(whole.value());
    for (std::size_t piece = mine.begin; piece < mine.end; ++piece) {
      stream(group, piece, kOut, true,
             [&](const T* /*from*/, T* to, std::size_t n) { steps_.normalize(to, n, sum); });
    }
  }

  // Calls step(from, to, n) on dense stretches of a piece. `from` holds the elements of `source`,
  // and `to` stands for those of the output if the step `writes`.
  template <class Step>
  void stream(std::size_t group, std::size_t piece, Operand source, bool writes,
              const Step& step) const {
    const Range part = part_of(group_.size(), piece, piece_count(), kTile);
    const std::size_t start = group * group_.size();
    if (group_is_contiguous()) {
      const GroupLoops::Offsets at = elements_.offsets_at(start + part.begin);
      step(data_of(source) + at[source], out_ + at[kOut], part.size());
      return;
    }
    alignas(kCacheLine) Tile tile;
    for (std::size_t first = part.begin; first < part.end; first += kTile) {
      const Range positions{start + first, start + std::min(first + kTile, part.end)};
      gather(source, positions, tile.data());
      step(tile.data(), tile.data(), positions.size());
      if (writes) {
        scatter(tile.data(), positions);
      }
    }
  }

  [[nodiscard]] const T* data_of(Operand operand) const { return operand == kIn ? x_ : out_; }

  void gather(Operand source, Range positions, T* tile) const {
    const int64_t stride = elements_.inner().strides[source];
    elements_.for_each_run(positions, [&](GroupLoops::Offsets at, std::size_t count) {
      const T* from = data_of(source) + at[source];
      for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
        *tile++ = from[i * stride];
      }
    });
  }

  void scatter(const T* tile, Range positions) const {
    const int64_t stride = elements_.inner().strides[kOut];
    elements_.for_each_run(positions, [&](GroupLoops::Offsets at, std::size_t count) {
      for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
        out_[at[kOut] + i * stride] = *tile++;
      }
    });
  }

  const SoftmaxSteps<T>& steps_;
  const T* x_;
  T* out_;
  GroupLoops batch_;
  GroupLoops group_;
  GroupLoops elements_;  // the batch's loops, then the group's
};

template <class T>
void softmax_of(SoftmaxForm form, const View& x, std::optional<std::size_t> axis, const View& out) {
  const auto& forms = kernels<SoftmaxKernels<T>>;
  const SoftmaxSteps<T>& steps = form == SoftmaxForm::plain ? forms.plain : forms.logarithm;
  if (x.size() == 0) {
    return;
  }
  const RoundToNearest rounding;
  const Softmax<T> as_given(steps, x, axis, out);
  if (!as_given.is_direct()) {
    // One copy in memory's order is quicker than collecting each group.
    if (const Softmax<T> in_place(steps, out, axis, out); in_place.is_direct()) {
      scale<T>(1, &x, out);
      in_place.run();
      return;
    }
  }
  as_given.run();
}

}  // namespace

void softmax(SoftmaxForm form, const View& x, std::optional<std::size_t> axis, const View& out) {
  if (x.type() == ElementType::float32) {
    softmax_of<float>(form, x, axis, out);
  } else if (x.type() == ElementType::float64) {
    softmax_of<double>(form, x, axis, out);
  } else {
    fail(Failure::unsupported, "the input is ", name_of(x.type()), "; expected FLOAT32 or FLOAT64");
  }
}

}  // namespace lanemath
