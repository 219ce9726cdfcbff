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
ProductPlan<T>::ProductPlan(const MatrixProduct<T>& first, const LoopNest<3>& batch)
    : plan_(plan_for(first)),
      microseconds_(plan_.cycles * static_cast<double>(batch.size()) / kCyclesPerMicrosecond) {
  const MatrixProduct<T> shape = plan_.mirrored ? first.mirrored() : first;
  most_shares_ = most_shares(plan_, shape, batch.size());
  const std::size_t bytes =
      Arena::measure([&](Arena& arena) { const Multiplier<T> measured(plan_, shape, arena); });
  bytes_each_ = bytes > Arena().size() ? bytes : 0;
}

template <class T>
void ProductPlan<T>::run(const MatrixProduct<T>& first, const LoopNest<3>& batch, Team& team,
                         std::byte* workspace) const {
  // OpenBLAS's bits depend on how the product is cut, so the cut must not follow the team's size.
  const std::size_t fixed_shares =
      plan_.method == Method::openblas ? std::min(threads_worth(microseconds_), most_shares_) : 0;
  team.run(most_shares_, [&](Member member) {
    void* memory = bytes_each_ == 0 ? nullptr : workspace + member.index * bytes_each_;
    const std::size_t shares = fixed_shares > 0 ? fixed_shares : member.count;
    const Range mine = member.share_of(shares);
    for (std::size_t share = mine.begin; share < mine.end; ++share) {
      run_share(plan_, first, batch, {share, shares}, memory);
    }
  });
}

template <class T>
void multiply(const MatrixProduct<T>& first, const LoopNest<3>& batch) {
  const ProductPlan<T> plan(first, batch);
  Team team(plan.microseconds());
  const std::size_t bytes = plan.workspace_bytes(team.size());
  const auto workspace = bytes > 0 ? CallBuffer<std::byte>(bytes) : CallBuffer<std::byte>();
  plan.run(first, batch, team, workspace.data());
}

template class ProductPlan<float>;
template void multiply(const MatrixProduct<uint8_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint16_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint32_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint64_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<float>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<double>&, const LoopNest<3>&);

}  // namespace lanemath
