/* Classifies Fashion-MNIST's test images with an LSTM, straight from the file that torch.save
 * wrote.
 *
 *   classify_lstm fashion_lstm.pt
 */
#include <lanemath/lanemath.h>

#include "support/fashion_mnist.h"
#include "support/trained.h"

/* The batch divides the 10,000 images. */
enum { BATCH = 40, RIGHT_IN_PYTORCH = 8920 };

static int count_right(const lanemath_rnn* lstm, const lanemath_linear* head, const images* set) {
  lanemath_rnn_config config = {.struct_size = sizeof config};
  check(lanemath_rnn_get_config(lstm, &config));

  /* An image is a sequence of pixel rows, so with batch_first the pixels serve as they lie. */
  lanemath_rnn_io io = {.struct_size = sizeof io,
                        .steps = IMAGE_SIDE,
                        .batch = BATCH,
                        .y = floats(config.output_size * BATCH * IMAGE_SIDE),
                        .h = floats(config.h_size * BATCH * config.num_layers)};
  const float* last_h = io.h + config.h_size * BATCH * (config.num_layers - 1);
  check(lanemath_rnn_workspace_size(lstm, io.steps, io.batch, &io.workspace_bytes));
  io.workspace = allocate(io.workspace_bytes, 1);

  int right = 0;
  for (int first = 0; first < set->count; first += BATCH) {
    float scores[BATCH * CLASSES];
    io.x = set->pixels + first * IMAGE_PIXELS;
    check(lanemath_rnn_run(lstm, &io));
    check(lanemath_linear_run(head, BATCH, last_h, scores));
    for (int i = 0; i < BATCH; ++i) {
      right += best_class(scores + i * CLASSES, 1) == set->labels[first + i];
    }
    show_progress("classifying", first + BATCH, set->count);
  }
  free(io.workspace);
  free(io.h);
  free(io.y);
  return right;
}

static void classify(const lanemath_weights* weights, const images* set, const char* name,
                     lanemath_precision precision, int tolerance) {
  const lanemath_rnn_options options = {.struct_size = sizeof options,
                                        .arguments = "{\"batch_first\": true}",
                                        .precision = precision};
  lanemath_rnn* lstm = NULL;
  lanemath_linear* head = NULL;
  check(lanemath_rnn_create(weights, &options, &lstm));
  check(lanemath_linear_load(weights, "head", NULL, &head));

  const double start = seconds_now();
  const int right = count_right(lstm, head, set);
  report(name, right, set->count, seconds_now() - start, RIGHT_IN_PYTORCH, tolerance);
  lanemath_linear_destroy(head);
  lanemath_rnn_destroy(lstm);
}

int main(int argc, char** argv) {
  if (argc != 2) die("usage: %s fashion_lstm.pt", argv[0]);
  lanemath_weights* weights = NULL;
  check(lanemath_weights_open(argv[1], &weights));
  images test = read_test_images();

  printf("Level %s, up to %d thread(s).\n", lanemath_isa(), lanemath_get_num_threads());
  classify(weights, &test, "f32", LANEMATH_PRECISION_F32, 0);
  classify(weights, &test, "bf16", LANEMATH_PRECISION_BF16, 10);
  classify(weights, &test, "int8", LANEMATH_PRECISION_INT8, 30);

  free_images(&test);
  lanemath_weights_destroy(weights);
  return 0;
}
