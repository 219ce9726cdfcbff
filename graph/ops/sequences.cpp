// Sequences, which are lists of tensors while a plan is made and leave no trace in it.
#include <algorithm>

#include "graph/ops/call.h"
#include "graph/plan/indexing.h"

namespace lanemath::graph {
namespace {

using Items = std::vector<Tensor>;

std::span<const Tensor> items_of(Call& call) {
  const Value& sequence = *call.value(0);
  require(sequence.items != nullptr, "its input 0 is a tensor; expected a sequence");
  return std::span(*sequence.items).first(sequence.length);
}

void give_items(Call& call, const std::shared_ptr<Items>& items) {
  call.give(std::make_shared<const Value>(Value{{}, items, items->size(), call.sources()}));
}

// A list that is built anew takes memory, as a constant does.
std::shared_ptr<Items> new_items(Call& call, int64_t count) {
  constexpr int64_t kBytesEach = 400;
  call.builder.spend(count * kBytesEach);
  return std::make_shared<Items>();
}

void sequence_construct(Call& call) {
  const auto items = std::make_shared<Items>();
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    items->push_back(call.tensor(i));
  }
  give_items(call, items);
}

int64_t place_in(int64_t position, int64_t length, int64_t end) {
  const int64_t place = position < 0 ? position + length : position;
  require(place >= 0 && place < end, "the position ", position,
          " is out of range for a sequence of ", length);
  return place;
}

void sequence_insert(Call& call) {
  const std::span<const Tensor> old = items_of(call);
  const int64_t length = std::ssize(old);
  const int64_t place = call.has(2) ? place_in(call.integer(2), length, length + 1) : length;
  std::shared_ptr<Items> items = call.value(0)->items;
  if (place != std::ssize(*items)) {
    items = new_items(call, length);
    items->assign(old.begin(), old.end());
  }
  items->insert(items->begin() + place, call.tensor(1));
  give_items(call, items);
}

void sequence_at(Call& call) {
  const std::span<const Tensor> items = items_of(call);
  const auto has_first_shape = [&](const Tensor& item) { return item.shape == items[0].shape; };
  if ((call.value(1)->sources & kData) != 0 && !items.empty() &&
      std::ranges::all_of(items, has_first_shape)) {
    call.give(
        gather(call.builder, stacked(items, 0), 0, reshape(call.builder, call.indices(1), {})));
    return;
  }
  call.give(items[place_in(call.integer(1), std::ssize(items), std::ssize(items))]);
}

void sequence_length(Call& call) {
  call.give(Type::int64, call.builder.constant({std::ssize(items_of(call))}).at(0, 0));
}

void split_to_sequence(Call& call) {
  const Tensor& x = call.tensor(0);
  const std::size_t axis = axis_in(call.integer("axis", 0), x.rank());
  const int64_t extent = x.shape[axis];
  const Dims sizes = call.has(1) ? call.integers(1) : Dims{1};
  const bool is_listed = call.has(1) && call.tensor(1).rank() > 0;
  const int64_t each = is_listed ? 1 : std::min(sizes[0], kMaxElements);
  require(each > 0, "its parts have the size ", each);
  const int64_t count = is_listed ? std::ssize(sizes) : (extent + each - 1) / each;
  const auto items = new_items(call, count);
  int64_t first = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t size = is_listed ? sizes[i] : std::min(each, extent - first);
    require(size >= 0 && size <= extent - first, "its parts do not add up to ", extent);
    Tensor part = x.sliced(axis, std::exchange(first, first + size), size);
    if (!call.has(1) && call.integer("keepdims", 1) == 0) {
      part = reshape(call.builder, part,
                     joined(part_of(x.shape, 0, axis), part_of(x.shape, axis + 1, x.rank())));
    }
    items->push_back(std::move(part));
  }
  require(first == extent, "its parts do not add up to ", extent);
  give_items(call, items);
}

void concat_from_sequence(Call& call) {
  const std::span<const Tensor> items = items_of(call);
  require(!items.empty(), "its sequence is empty");
  if (call.integer("new_axis", 0) == 0) {
    call.give(concatenated(items, axis_in(call.integer("axis"), items[0].rank())));
  } else {
    call.give(stacked(items, axis_in(call.integer("axis"), items[0].rank() + 1)));
  }
}

constexpr Operator kSequenceRows[] = {
    {"SequenceEmpty", sequence_construct, 0, "dtype"},
    {"SequenceConstruct", sequence_construct, kAnyNumber},
    {"SequenceInsert", sequence_insert, 3},
    {"SequenceAt", sequence_at, 2},
    {"SequenceLength", sequence_length},
    {"SplitToSequence", split_to_sequence, 2, "axis keepdims"},
    {"ConcatFromSequence", concat_from_sequence, 1, "axis new_axis"},
};

}  // namespace

Operators sequence_operators() { return kSequenceRows; }

}  // namespace lanemath::graph
