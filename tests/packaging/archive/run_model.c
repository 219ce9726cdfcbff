/* Runs the trained SRU on two threads, from a file in the current folder whose name is not ASCII.
 * run_model.py does the same. */
#include <lanemath/lanemath.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSteps = 28, kBatch = 64, kInputs = 28, kUnits = 128 };

static void check(lanemath_status status) {
  if (status != LANEMATH_OK) {
    fprintf(stderr, "%s\n", lanemath_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  static float x[kSteps * kBatch * kInputs];
  static float h[kSteps * kBatch * kUnits];
  for (size_t i = 0; i < sizeof x / sizeof *x; ++i) {
    x[i] = (float)(i % 11) / 10;
  }

  lanemath_weights* weights = NULL;
  lanemath_sru* model = NULL;
  const lanemath_sru_io io = {
      .struct_size = sizeof io, .steps = kSteps, .batch = kBatch, .x = x, .h = h};
  check(lanemath_set_num_threads(2));
  check(lanemath_weights_open("modèle 模型.safetensors", &weights));
  check(lanemath_sru_create(weights, NULL, &model));
  check(lanemath_sru_run(model, &io));
  lanemath_sru_destroy(model);
  lanemath_weights_destroy(weights);

  double sum = 0;
  for (size_t i = 0; i < sizeof h / sizeof *h; ++i) {
    sum += h[i];
  }
  printf("level %s, sum %.0f\n", lanemath_isa(), sum);
  return EXIT_SUCCESS;
}
