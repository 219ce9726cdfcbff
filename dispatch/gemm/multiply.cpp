#include "dispatch/gemm/multiply.h"

#include <array>
#include <cstddef>
#include <cstdint>

#include "dispatch/gemm/multiplier.h"
#include "dispatch/gemm/plan.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

constexpr std::size_t kStackWorkspace = 20 << 10;
constexpr double kCyclesPerMicrosecond = 3500;

// Cuts c into a grid of blocks, one for each member. The squarer they are, the less of a and b is
// read twice.
template <class T>
MatrixProduct<T> share_of(const MatrixProduct<T>& p, Member member) {
  const std::size_t lanes = kernels<GemmKernels<T>>.lanes;
  const auto perimeter = [&](std::size_t down) {
    return divide_up(p.rows, down) + round_up(divide_up(p.columns * down, member.count), lanes);
  };
  std::size_t down = 1;
  for (std::size_t candidate = 2; candidate <= member.count; ++candidate) {
    if (member.count % candidate == 0 && perimeter(candidate) <= perimeter(down)) {
      down = candidate;
    }
  }
  const Range rows = part_of(p.rows, member.index % down, down, 4);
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
  const bool takes_whole = member.count == 1 || batch.size() >= 8 * member.count;
  const Range positions = takes_whole ? member.share_of(batch.size()) : Range{0, batch.size()};
  const MatrixProduct<T> share = takes_whole ? shape : share_of(shape, member);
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

}  // namespace

template <class T>
void multiply(const MatrixProduct<T>& first, const LoopNest<3>& batch) {
  const Plan plan = plan_for(first);
  const std::size_t threads =
      threads_worth(plan.cycles * static_cast<double>(batch.size()) / kCyclesPerMicrosecond);
  const std::size_t bytes = Arena::measure([&](Arena& arena) {
    const Multiplier<T> measured(plan, plan.mirrored ? first.mirrored() : first, arena);
  });

  std::array<std::byte, kStackWorkspace> stack;
  const bool fits_stack = threads * bytes <= stack.size();
  const auto heap = fits_stack ? Buffer<std::byte>() : Buffer<std::byte>(threads * bytes);
  std::byte* workspace = fits_stack ? stack.data() : heap.data();
  in_parallel(threads, [&](Member member) {
    run_share(plan, first, batch, member, workspace + member.index * bytes);
  });
}

template void multiply(const MatrixProduct<uint8_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint16_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint32_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<uint64_t>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<float>&, const LoopNest<3>&);
template void multiply(const MatrixProduct<double>&, const LoopNest<3>&);

}  // namespace lanemath
