/* What the examples that run models/fashion_sru.safetensors share. */
#ifndef TRAINED_SRU_H
#define TRAINED_SRU_H

#include <lanemath/lanemath.h>
#include <stdio.h>
#include <stdlib.h>

#include "program.h"

enum { UNITS = 128, RIGHT_IN_PYTORCH = 8883 };

static inline void check(lanemath_status status) {
  if (status != LANEMATH_OK) die("%s", lanemath_last_error());
}

/* For free(). */
static inline float* read_tensor(const lanemath_weights* weights, const char* name, int count) {
  float* values = floats(count);
  check(lanemath_weights_read(weights, name, values, count));
  return values;
}

/* Prints a result, and dies if it is more than `tolerance` images away from PyTorch's. */
static inline void report(const char* name, int right, int count, double seconds, int tolerance) {
  printf("  %-4s  %d of %d right (%.2f%%), %.0f images a second\n", name, right, count,
         100.0 * right / count, count / seconds);
  if (abs(right - RIGHT_IN_PYTORCH) > tolerance) {
    die("expected %d right, give or take %d", RIGHT_IN_PYTORCH, tolerance);
  }
}

#endif
