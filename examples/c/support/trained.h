/* What the examples that run a trained model share. */
#ifndef TRAINED_H
#define TRAINED_H

#include <lanemath/lanemath.h>
#include <stdio.h>
#include <stdlib.h>

#include "program.h"

static inline void check(lanemath_status status) {
  if (status != LANEMATH_OK) die("%s", lanemath_last_error());
}

/* Prints a result, and dies if it is more than `tolerance` images away from `expected`. */
static inline void report(const char* name, int right, int count, double seconds, int expected,
                          int tolerance) {
  printf("  %-4s  %d of %d right (%.2f%%; PyTorch gets %d), %.0f images a second\n", name, right,
         count, 100.0 * right / count, expected, count / seconds);
  if (abs(right - expected) > tolerance) {
    die("expected %d right, give or take %d", expected, tolerance);
  }
}

#endif
