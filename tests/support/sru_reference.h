// sru.SRU in plain double precision, with the errors that a precision of the library may add.
#pragma once

#include "tests/support/estimate.h"
#include "tests/support/sru_model.h"

namespace lanemath::test {

struct SruEstimates {
  Estimates h;
  Estimates c;
};

SruEstimates reference_sru(const SruSpec& spec, const StateDict& tensors, const SruInputs& inputs,
                           lanemath_precision precision = LANEMATH_PRECISION_F32);

inline void require_within(const SruOutputs& got, const SruEstimates& want) {
  {
    INFO("in h");
    require_within(got.h, want.h);
  }
  INFO("in c");
  require_within(got.c, want.c);
}

}  // namespace lanemath::test
