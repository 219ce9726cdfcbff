/* What the examples that run models/fashion_sru.safetensors share. */
#ifndef TRAINED_SRU_H
#define TRAINED_SRU_H

#include "trained.h"

enum { UNITS = 128, RIGHT_IN_PYTORCH = 8883 };

/* For free(). */
static inline float* read_tensor(const lanemath_weights* weights, const char* name, int count) {
  float* values = floats(count);
  check(lanemath_weights_read(weights, name, values, count));
  return values;
}

#endif
