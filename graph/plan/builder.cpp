#include "graph/plan/builder.h"

#include <algorithm>
#include <utility>

#include "graph/steps/program.h"

namespace lanemath::graph {
namespace {

// Bytes that are widened, rearranged and packed are copied about this often.
constexpr int64_t kCopiesOfWeights = 16;
constexpr double kBytesPerMicrosecond = 1000;

}  // namespace

Builder::Builder(int64_t weight_bytes)
    : bytes_left_(kMaxFoldedBytes + kCopiesOfWeights * weight_bytes),
      microseconds_left_(kMaxFoldingMicroseconds +
                         static_cast<double>(bytes_left_ - kMaxFoldedBytes) /
                             kBytesPerMicrosecond) {}

void Builder::spend(int64_t bytes) {
  bytes_left_ -= bytes;
  if (bytes_left_ < 0) {
    throw PastLimit("its constants take more memory than the limit of " +
                    std::to_string(kMaxFoldedBytes >> 20) + " MiB for folding");
  }
}

View Builder::allocate(Type type, const Dims& shape, const Dims& order, bool is_constant) {
  auto memory = std::make_shared<Memory>();
  memory->type = type;
  memory->count = count_of(shape);
  memory->extents = permuted(shape, order);
  const std::size_t bytes =
      checked_product("a tensor", static_cast<std::size_t>(memory->count), size_of(type));
  if (is_constant) {
    spend(static_cast<int64_t>(bytes));
    memory->home = Memory::Home::constant;
    memory->id = constants_++;
    memory->constant = Buffer<std::byte>(bytes + kOverreadBytes);
    std::memset(memory->constant.data() + bytes, 0, kOverreadBytes);
  } else {
    memory->id = memories_++;
  }
  return View::over(std::move(memory), shape, order);
}

View Builder::port(Memory::Home home, std::size_t index, Type type, const Dims& shape) {
  View view = allocate(type, shape, false);
  view.memory->home = home;
  view.memory->port = index;
  return view;
}

View Builder::constant(Type type, const Dims& shape, const void* elements) {
  View view = allocate(type, shape, true);
  std::copy_n(static_cast<const std::byte*>(elements), view.count() * size_of(type),
              view.data<std::byte>());
  return view;
}

View Builder::scalar(Type working, double value) {
  View view = allocate(working, {}, true);
  if (working == Type::float32) {
    *view.data<float>() = static_cast<float>(value);
  } else if (working == Type::float64) {
    *view.data<double>() = value;
  } else {
    constexpr double kPastInt64 = 0x1p63;
    *view.data<int64_t>() =
        value >= kPastInt64 ? INT64_MAX : static_cast<int64_t>(std::max(value, -kPastInt64));
  }
  return view;
}

void Builder::emit(Step step) {
  if (step.is_strided() && step.operands[0].count() == 0) {
    return;
  }
  if (step.results > 0 && step.operands[0].is_constant()) {
    microseconds_left_ -= step.microseconds();
    if (microseconds_left_ < 0) {
      throw PastLimit("computing its constants takes more work than the limit for folding");
    }
    run_on_constants(step);
    return;
  }
  if (node != nullptr) {
    step.nodes.push_back(node);
  }
  step.trips = nest.sure_trips;
  steps.push_back(std::move(step));
}

void Builder::emit(Routine routine, std::vector<View> results, const std::vector<View>& inputs) {
  if (std::ranges::all_of(results, [](const View& result) { return result.count() == 0; })) {
    return;
  }
  Step step{.kind = Step::Kind::routine, .results = results.size(), .routine = std::move(routine)};
  step.operands = std::move(results);
  step.operands.insert(step.operands.end(), inputs.begin(), inputs.end());
  emit(std::move(step));
}

void Builder::copy(const View& from, const View& to) {
  const auto is_working = [](Type type) { return type == working_type(type); };
  const bool is_direct =
      from.type() == to.type() || is_working(from.type()) || is_working(to.type());
  View source = (is_direct ? from : as(from, working_type(from.type()))).broadcast(to.shape);
  emit({.kind = Step::Kind::copy, .operands = {to.with_axis(0), source.with_axis(0)}});
}

View Builder::copied(const View& x, Type type, const Dims& order) {
  View result = allocate(type, x.shape, order, x.is_constant());
  copy(x, result);
  return result;
}

View Builder::copied_to_read(const View& x, Type type, const Dims& order) {
  constexpr int64_t kLeastShared = 1024;  // fewer elements take no more than a few steps do
  if (!x.is_constant() || x.count() < kLeastShared) {
    return copied(x, type, order);
  }
  const Dims key =
      joined(joined({static_cast<int64_t>(type), x.offset}, order), joined(x.shape, x.strides));
  if (std::shared_ptr<Memory> shared = x.memory->copies.find(key)) {
    return View::over(std::move(shared), x.shape, order);
  }
  View result = copied(x, type, order);
  x.memory->copies.add(key, result.memory);
  return result;
}

View Builder::as(const View& x, Type type) {
  return x.type() == type ? x : copied_to_read(x.compact(), type, x.order()).broadcast(x.shape);
}

View Builder::in_order_of(const View& x, const Dims& order) {
  const View once = x.compact();
  return once.transposed(order).is_row_major()
             ? x
             : copied_to_read(once, x.type(), order).broadcast(x.shape);
}

View Builder::row_major(const View& x, Type type) {
  return x.type() == type && x.is_row_major() ? x : copied_to_read(x, type, in_order(x.rank()));
}

bool all_constant(std::span<const View> views) {
  return std::ranges::all_of(views, &View::is_constant);
}

}  // namespace lanemath::graph
