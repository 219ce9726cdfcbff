#include "dispatch/tensor/dot/multiply.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/tensor/dot/multiplier.h"
#include "dispatch/tensor/dot/plan.h"

namespace lanemath {
namespace {

constexpr double kCyclesPerMicrosecond = 3500;

// Cuts c into a grid of blocks, one for each member. The squarer they are, the less of a and b is
// read twice.
template <class T>
MatrixProduct<T> share_of(const MatrixProduct<T>& p, std::size_t row_grain, Member member) {
  const std::size_t lanes = lanes_of<T>();
  const auto perimeter = [&](std::size_t down) {
    return divide_up(p.rows, down) + round_up(divide_up(p.columns * down, member.count), lanes);
  };
  std::size_t down = 1;
  for (std::size_t candidate = 2; candidate <= member.count; ++candidate) {
    if (member.count % candidate == 0 && perimeter(candidate) <= perimeter(down)) {
      down = candidate;
    }
  }
  const Range rows = part_of(p.rows, member.index % down, down, row_grain);
  const Range columns = part_of(p.columns, member.index / down, member.count / down, lanes);
  return rows.size() == 0 || columns.size() == 0 ? MatrixProduct<T>{} : p.block(rows, columns);
}

template <class T>
void run_share(const Plan& plan, const MatrixProduct<T>& first, const LoopNest<3>& batch,
               Member member, void* workspace) {
  const MatrixProduct<T> shape = plan.mirrored ? first.mirrored() : first;
  Arena arena(workspace);
  const Multiplier<T> multiplier(plan, shape, arena);

  // Members take whole products if there are enough to go round evenly.
  const bool takes_whole =
      member.count == 1 || plan.method == Method::small || batch.size() >= 8 * member.count;
  const Range positions = takes_whole ? member.share_of(batch.size()) : Range{0, batch.size()};
  const MatrixProduct<T> share = takes_whole ? shape : share_of(shape, plan.row_grain, member);
  for (std::size_t position = positions.begin; position < positions.end && share.rows > 0;
       ++position) {
    const auto [a, b, c] = batch.offsets_at(position);
    MatrixProduct<T> p = share;
    p.a.data += plan.mirrored ? b : a;
    p.b.data += plan.mirrored ? a : b;
    p.c.data += c;
    multiplier.run(p);
  }
}

// The most threads that could each have some work.
template <class T>
std::size_t most_shares(const Plan& plan, const MatrixProduct<T>& p, std::size_t products) {
  return plan.method == Method::small
             ? products
             : products * divide_up(p.rows, plan.row_grain) * vectors_for<T>(p.columns);
}

}  // namespace

template <class T>
void multiply(const MatrixProduct<T>& first, const LoopNest<3>& batch) {
  const Plan plan = plan_for(first);
  const MatrixProduct<T> shape = plan.mirrored ? first.mirrored() : first;
  const double microseconds =
      plan.cycles * static_cast<double>(batch.size()) / kCyclesPerMicrosecond;
  const auto useful = [&](std::size_t threads) {
    return threads == 1 ? 1 : std::min(threads, most_shares(plan, shape, batch.size()));
  };
  Team team(microseconds);
  const std::size_t threads = useful(team.size());
  // OpenBLAS's bits depend on how the product is cut, so the cut must not follow the team's size.
  const std::size_t fixed_shares =
      plan.method == Method::openblas ? useful(threads_worth(microseconds)) : 0;

  const std::size_t bytes =
      Arena::measure([&](Arena& arena) { const Multiplier<T> measured(plan, shape, arena); });
  const auto workspace =
      bytes > Arena().size() ? CallBuffer<std::byte>(threads * bytes) : CallBuffer<std::byte>();
  team.run(threads, [&](Member member) {
    void* memory = workspace.data() == nullptr ? nullptr : workspace.data() + member.index * bytes;
    const std::size_t shares = fixed_shares > 0 ? fixed_shares : member.count;
    const Range mine = member.share_of(shares);
    for (std::size_t share = mine.begin; share < mine.end; ++share) {
      run_share(plan, first, batch, {share, shares}, memory);
    }
  });
}

template void multiply(const MatrixProduct<uint8_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint16_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint32_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint64_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<float>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<double>&, const LoopNest<3>&);

}  // namespace lanemath
