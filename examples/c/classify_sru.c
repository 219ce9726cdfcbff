/* Classifies Fashion-MNIST's test images with an SRU trained in PyTorch, in each precision.
 *
 *   classify_sru fashion_sru.safetensors
 */
#include <lanemath/lanemath.h>
#include <string.h>

#include "support/fashion_mnist.h"
#include "support/trained_sru.h"

/* An image is a sequence of pixel rows. The batch divides the 10,000 images. */
enum { STEPS = IMAGE_SIDE, BATCH = 40 };

typedef struct classifier {
  lanemath_sru* rnn;
  lanemath_linear* head;
} classifier;

static classifier load_classifier(const lanemath_weights* weights, lanemath_precision precision) {
  classifier model;
  const lanemath_sru_options rnn = {.struct_size = sizeof rnn, .precision = precision};
  check(lanemath_sru_create(weights, &rnn, &model.rnn));

  const lanemath_linear_options head = {.struct_size = sizeof head, .precision = precision};
  check(lanemath_linear_load(weights, "head", &head, &model.head));
  return model;
}

/* Time is the outermost axis of the model's input. */
static void gather_rows(const float* pixels, float x[STEPS][BATCH][IMAGE_SIDE]) {
  for (int image = 0; image < BATCH; ++image) {
    for (int t = 0; t < STEPS; ++t, pixels += IMAGE_SIDE) {
      memcpy(x[t][image], pixels, sizeof x[t][image]);
    }
  }
}

static void average_over_time(const float* h, float mean[BATCH * UNITS]) {
  memset(mean, 0, sizeof(float) * BATCH * UNITS);
  for (int t = 0; t < STEPS; ++t, h += BATCH * UNITS) {
    for (int i = 0; i < BATCH * UNITS; ++i) mean[i] += h[i] * (1.0F / STEPS);
  }
}

static int count_right(classifier model, const images* set) {
  static float x[STEPS][BATCH][IMAGE_SIDE];
  static float h[STEPS * BATCH * UNITS];
  static float mean[BATCH * UNITS];
  static float scores[BATCH * CLASSES];

  lanemath_sru_io io = {
      .struct_size = sizeof io, .steps = STEPS, .batch = BATCH, .x = (float*)x, .h = h};
  check(lanemath_sru_workspace_size(model.rnn, STEPS, BATCH, &io.workspace_bytes));
  io.workspace = allocate(io.workspace_bytes, 1);

  int right = 0;
  for (int first = 0; first < set->count; first += BATCH) {
    gather_rows(set->pixels + first * IMAGE_PIXELS, x);
    check(lanemath_sru_run(model.rnn, &io));
    average_over_time(h, mean);
    check(lanemath_linear_run(model.head, BATCH, mean, scores));
    for (int i = 0; i < BATCH; ++i) {
      right += best_class(scores + i * CLASSES, 1) == set->labels[first + i];
    }
    show_progress("classifying", first + BATCH, set->count);
  }
  free(io.workspace);
  return right;
}

static void evaluate(const lanemath_weights* weights, const images* set, const char* name,
                     lanemath_precision precision, int tolerance) {
  const classifier model = load_classifier(weights, precision);
  const double start = seconds_now();
  const int right = count_right(model, set);
  report(name, right, set->count, seconds_now() - start, RIGHT_IN_PYTORCH, tolerance);
  lanemath_sru_destroy(model.rnn);
  lanemath_linear_destroy(model.head);
}

int main(int argc, char** argv) {
  if (argc != 2) die("usage: %s fashion_sru.safetensors", argv[0]);
  lanemath_weights* weights = NULL;
  check(lanemath_weights_open(argv[1], &weights));
  images test = read_test_images();

  printf("Level %s, up to %d thread(s).\n", lanemath_isa(), lanemath_get_num_threads());
  evaluate(weights, &test, "f32", LANEMATH_PRECISION_F32, 2);
  evaluate(weights, &test, "bf16", LANEMATH_PRECISION_BF16, 10);
  evaluate(weights, &test, "int8", LANEMATH_PRECISION_INT8, 30);

  free_images(&test);
  lanemath_weights_destroy(weights);
  return 0;
}
