#include "graph/plan/repetition.h"

#include <algorithm>

#include "graph/plan/indexing.h"
#include "graph/plan/maps.h"
#include "graph/plan/placing.h"

namespace lanemath::graph {
namespace {

View variable(Builder& builder, const Tensor& initial) {
  View view = builder.allocate(working_type(initial.type), initial.shape, false);
  view.memory->is_rewritten = true;
  place_into(builder, initial, view);
  return view;
}

void count_trip(Builder& builder, const View& tally) {
  const auto run = [node = builder.node](void* const* operands, Range, std::size_t) {
    if (++*static_cast<int64_t*>(operands[0]) > kMaxTrips) {
      refuse_at(node, "it takes more trips than the limit of ", kMaxTrips);
    }
  };
  builder.emit({.name = "counting", .run = run, .can_fail = true}, {tally}, {});
}

}  // namespace

Repetition::Repetition(Builder& builder, int64_t trips, const std::optional<View>& condition,
                       std::span<const Tensor> initial)
    : builder_(builder),
      trips_(trips),
      outer_(builder.nest),
      top_(builder.new_label()),
      bottom_(builder.new_label()) {
  if (!condition && trips > kMaxTrips / outer_.sure_trips) {
    throw PastLimit("with the loops around it, it takes more trips than the limit of " +
                    std::to_string(kMaxTrips));
  }
  const View zero = builder.scalar(Type::int64, 0);
  counter_ = variable(builder, {Type::int64, zero});
  goes_on_ = variable(builder, {Type::boolean, goes_on(zero, condition)});
  for (const Tensor& tensor : initial) {
    carried_.push_back(variable(builder, tensor));
  }
  const View tally = outer_.tally ? *outer_.tally : variable(builder, {Type::int64, zero});
  mark(builder, top_);
  jump_unless(builder, goes_on_, bottom_);
  builder.nest = {outer_.sure_trips * (condition ? 1 : std::max<int64_t>(trips, 1)),
                  outer_.possible_trips * static_cast<double>(trips), tally};
}

View Repetition::goes_on(const View& counter, const std::optional<View>& condition) {
  const View has_trips =
      builder_.as(map(builder_, Map::less, {counter, static_cast<double>(trips_)}), Type::float32);
  return condition ? map(builder_, Map::min,
                         {has_trips, reshape(builder_, builder_.as(*condition, Type::float32), {})})
                   : has_trips;
}

View Repetition::stack(const View& value) {
  View all = builder_.allocate(value.type(), joined({trips_}, value.shape), false);
  put(builder_, all, counter_, value);
  return all;
}

void Repetition::end(std::span<const Tensor> next, const std::optional<View>& condition) {
  if (builder_.nest.possible_trips > kMaxTrips) {
    count_trip(builder_, builder_.nest.tally.value());
  }
  const View count = map(builder_, Map::add, {counter_, 1.0});
  builder_.copy(goes_on(count, condition), goes_on_);

  std::vector<Tensor> values(next.begin(), next.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    require(values[i].shape == carried_[i].shape, "a carried value changes its shape from ",
            ShapeText{carried_[i].shape}, " to ", ShapeText{values[i].shape});
    const auto& pieces = values[i].pieces;
    const auto may_change = [](const Piece& piece) { return piece.view.memory->is_rewritten; };
    if (pieces.size() == 1 && pieces[0].view.has_same_elements(carried_[i])) {
      values[i].pieces.clear();
    } else if (std::ranges::any_of(pieces, may_change)) {
      values[i] = {values[i].type, place(builder_, values[i], in_order(values[i].rank()))};
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    place_into(builder_, values[i], carried_[i]);
  }
  builder_.copy(count, counter_);
  jump(builder_, top_);
  mark(builder_, bottom_);
  builder_.nest = outer_;
}

void jump_unless(Builder& builder, const View& condition, std::size_t label) {
  const View truth = builder.as(condition, Type::float32);
  builder.emit({.kind = Step::Kind::jump, .operands = {truth}, .results = 0, .label = label});
}

void jump(Builder& builder, std::size_t label) {
  jump_unless(builder, builder.scalar(Type::float32, 0), label);
}

void mark(Builder& builder, std::size_t label) {
  builder.emit({.kind = Step::Kind::label, .results = 0, .label = label});
}

}  // namespace lanemath::graph
