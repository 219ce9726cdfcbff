#include "dispatch/classic/sru.h"

#include <lanemath/sru_classic.h>

#include "capi/arguments.h"
#include "capi/guard.h"
#include "dispatch/runtime/sizes.h"

using namespace lanemath;

unsigned long sru_get_size(int batch, int units, int steps) {
  if (batch < 0 || units <= 0 || steps < 0) {
    return 0;
  }
  // The original's formula, so that programs which compute it themselves keep working.
  const uint64_t per_step = static_cast<uint64_t>(batch) * units + 4;
  unsigned long bytes = 0;
  return __builtin_mul_overflow(per_step, uint64_t{24} * steps, &bytes) ? 0 : bytes;
}

// NOLINTBEGIN(readability-non-const-parameter): the prototype is the original's
int sru_inference(void* scratch, int batch, int steps, int inputs, int units, float* w_x,
                  float* w_f, float* w_r, float* w_skip, float* b_f, float* b_r, float* c_0,
                  float* x, float* h_out, bool return_sequences, int /*mode*/) {
  const lanemath_status status = guarded(__func__, [&] {
    const ClassicSru call{.batch = count_of(batch, "N (the batch)"),
                          .steps = count_of(steps, "T (the steps)"),
                          .inputs = count_of(inputs, "I (the inputs)", 1),
                          .units = count_of(units, "H (the units)", 1),
                          .w_x = w_x,
                          .w_f = w_f,
                          .w_r = w_r,
                          .w_skip = inputs == units ? nullptr : w_skip,
                          .b_f = b_f,
                          .b_r = b_r,
                          .c_0 = c_0,
                          .x = x,
                          .h = h_out,
                          .return_sequences = return_sequences};
    if (batch == 0 || (steps == 0 && return_sequences)) {
      return;
    }
    require(steps > 0, "T (the steps) is 0, so there is no last step to return");
    checked_product("x", call.steps, call.inputs, call.batch, sizeof(float));
    checked_product("h_out", call.steps, call.units, call.batch, sizeof(float));
    checked_product("w_x", call.units, call.inputs, sizeof(float));

    require(scratch != nullptr, "scratch is null");
    require(w_x != nullptr, "w_x is null");
    require(w_f != nullptr, "w_f is null");
    require(w_r != nullptr, "w_r is null");
    require(w_skip != nullptr || inputs == units, "w_skip is null, but I is ", inputs, " and H is ",
            units);
    require(c_0 != nullptr, "c_0 is null");
    require(x != nullptr, "x is null");
    require(h_out != nullptr, "h_out is null");
    run_classic_sru(call, scratch);
  });
  return status == LANEMATH_OK ? 0 : -1;
}
// NOLINTEND(readability-non-const-parameter)
