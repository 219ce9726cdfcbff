#include <functional>

#include "tests/checked/optimizer_support.h"

using namespace lanemath::test;

namespace {

// The valid arguments of both kinds of step, for a test to spoil.
struct StepCall {
  std::vector<float> start = {1, 2, 3, 4, 5, 6};
  Trained<float> sound{start};
  Trained<float> other{start};
  lanemath_optimizer_options options = defaults_of(LANEMATH_ADAM);
  int64_t step = 1;
  lanemath_dtype dtype = LANEMATH_FLOAT32;
  int64_t count = 2;
  lanemath_parameter parameters[2] = {sound.with_grad(start.data()), other.with_grad(start.data())};
  lanemath_parameter& last = parameters[1];
  int64_t width = 2;
  int64_t rows[2] = {2, 0};
};

void require_refusal(lanemath_status status, const StepCall& call, const char* cause) {
  CAPTURE(cause);
  REQUIRE(status == LANEMATH_INVALID_ARGUMENT);
  REQUIRE_THAT(lanemath_last_error(), Contains(cause));
  const Trained<float> untouched(call.start);
  REQUIRE((call.sound.same_bits_as(untouched) && call.other.same_bits_as(untouched)));
}

void list_refuses(const char* cause, const std::function<void(StepCall&)>& spoil) {
  StepCall call;
  spoil(call);
  require_refusal(
      lanemath_optimizer_step(&call.options, call.step, call.dtype, call.count, call.parameters),
      call, cause);
}

void rows_refuse(const char* cause, const std::function<void(StepCall&)>& spoil) {
  StepCall call;
  spoil(call);
  require_refusal(lanemath_optimizer_step_rows(&call.options, call.step, call.dtype, &call.last,
                                               call.width, call.count, call.rows),
                  call, cause);
}

void both_refuse(const char* cause, const std::function<void(StepCall&)>& spoil) {
  list_refuses(cause, spoil);
  rows_refuse(cause, spoil);
}

}  // namespace

TEST_CASE("The optimizers refuse bad options", "[optimizer]") {
  both_refuse("struct_size is 8", [](StepCall& call) { call.options.struct_size = 8; });
  both_refuse("algorithm is 5", [](StepCall& call) { call.options.algorithm = 5; });
  both_refuse("lr is -1", [](StepCall& call) { call.options.lr = -1; });
  both_refuse("eps is nan", [](StepCall& call) { call.options.eps = kNan; });
  both_refuse("weight_decay is inf", [](StepCall& call) { call.options.weight_decay = kInfinity; });
  both_refuse("beta2 is 1; expected at least 0 and below 1",
              [](StepCall& call) { call.options.beta2 = 1; });
  both_refuse("momentum is 0.9; expected 0, since",
              [](StepCall& call) { call.options.momentum = 0.9; });
  both_refuse("nesterov needs a momentum", [](StepCall& call) {
    call.options = defaults_of(LANEMATH_SGD);
    call.options.nesterov = 1;
  });
  both_refuse("maximize is 2", [](StepCall& call) { call.options.maximize = 2; });
  both_refuse("initial_accumulator_value is 1; expected 0, since",
              [](StepCall& call) { call.options.initial_accumulator_value = 1; });
  both_refuse("amsgrad is 1; expected 0, since", [](StepCall& call) {
    call.options = defaults_of(LANEMATH_ADADELTA);
    call.options.amsgrad = 1;
  });
  both_refuse("step is 0", [](StepCall& call) { call.step = 0; });
  both_refuse("dtype is 4", [](StepCall& call) { call.dtype = LANEMATH_INT32; });
}

TEST_CASE("The optimizers refuse bad arrays before they step any", "[optimizer]") {
  both_refuse("count is -1", [](StepCall& call) { call.count = -1; });
  both_refuse("overflows", [](StepCall& call) { call.count = INT64_MAX; });
  both_refuse("size is -2", [](StepCall& call) { call.last.size = -2; });
  both_refuse("overflows", [](StepCall& call) { call.last.size = int64_t{1} << 62; });
  list_refuses("parameters[1].state[1] is null",
               [](StepCall& call) { call.last.state[1] = nullptr; });
  rows_refuse("table->grad is null", [](StepCall& call) { call.last.grad = nullptr; });
  both_refuse("grad is not aligned", [](StepCall& call) {
    call.last.grad = static_cast<const char*>(call.last.grad) + 1;
  });
  list_refuses("parameters[1].state[0] overlaps parameters[1].values",
               [](StepCall& call) { call.last.state[0] = call.last.values; });
  rows_refuse("table->values overlaps table->grad",
              [](StepCall& call) { call.last.grad = &call.other.values[2]; });
}

TEST_CASE("The optimizers refuse bad rows", "[optimizer]") {
  rows_refuse("rows[1] is 3; the table has 3 rows", [](StepCall& call) { call.rows[1] = 3; });
  rows_refuse("rows[1] is -1", [](StepCall& call) { call.rows[1] = -1; });
  rows_refuse("width is 0", [](StepCall& call) { call.width = 0; });
  rows_refuse("size is 6; expected a multiple of the width, 4",
              [](StepCall& call) { call.width = 4; });
  rows_refuse("table->values overlaps rows", [](StepCall& call) { call.last.values = call.rows; });
}

TEST_CASE("The optimizers refuse null pointers", "[optimizer]") {
  StepCall call;
  const auto* options = &call.options;
  require_refusal(lanemath_optimizer_defaults(LANEMATH_ADAM, nullptr), call, "options is null");
  require_refusal(lanemath_optimizer_defaults(-1, &call.options), call, "algorithm is -1");
  require_refusal(lanemath_optimizer_step(nullptr, 1, call.dtype, 2, call.parameters), call,
                  "options is null");
  require_refusal(lanemath_optimizer_step(options, 1, call.dtype, 2, nullptr), call,
                  "parameters is null");
  require_refusal(lanemath_optimizer_step_rows(options, 1, call.dtype, nullptr, 2, 2, call.rows),
                  call, "table is null");
  require_refusal(lanemath_optimizer_step_rows(options, 1, call.dtype, &call.last, 2, 2, nullptr),
                  call, "rows is null");
}
