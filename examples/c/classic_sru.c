/* Runs the trained classifier through the classic sru_inference, where the batch is the innermost
 * axis. That works because the model was trained as the 2017 cell (v1 and use_tanh).
 *
 *   classic_sru fashion_sru.safetensors
 */
#include <lanemath/sru_classic.h>

#include "support/fashion_mnist.h"
#include "support/trained_sru.h"

enum { STEPS = IMAGE_SIDE, BATCH = 80 };

typedef struct layer {
  int inputs;
  float w[4][UNITS * UNITS]; /* w_x, w_f, w_r and w_skip, each [UNITS][inputs] */
  float b[2][UNITS * BATCH]; /* b_f and b_r */
} layer;

/* PyTorch stores [inputs][UNITS][terms], and one bias for all the sequences. */
static void load_layer(const lanemath_weights* weights, const char* weight_name,
                       const char* bias_name, int inputs, layer* l) {
  l->inputs = inputs;
  const int terms = l->inputs == UNITS ? 3 : 4;
  float* weight = read_tensor(weights, weight_name, l->inputs * UNITS * terms);
  float* bias = read_tensor(weights, bias_name, 2 * UNITS);
  for (int unit = 0; unit < UNITS; ++unit) {
    for (int i = 0; i < l->inputs; ++i) {
      for (int term = 0; term < terms; ++term) {
        l->w[term][unit * l->inputs + i] = weight[(i * UNITS + unit) * terms + term];
      }
    }
    for (int n = 0; n < BATCH; ++n) {
      l->b[0][unit * BATCH + n] = bias[unit];
      l->b[1][unit * BATCH + n] = bias[UNITS + unit];
    }
  }
  free(weight);
  free(bias);
}

static void run_layer(layer* l, void* scratch, float* x, float* h) {
  static float c_0[UNITS * BATCH];
  if (sru_inference(scratch, BATCH, STEPS, l->inputs, UNITS, l->w[0], l->w[1], l->w[2], l->w[3],
                    l->b[0], l->b[1], c_0, x, h, true, 0) != 0) {
    die("%s", lanemath_last_error());
  }
}

/* The linear layer, on the mean of h over time. */
static void run_head(const float* weight, const float* bias, const float* h,
                     float scores[CLASSES * BATCH]) {
  float sum[UNITS * BATCH] = {0};
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < UNITS * BATCH; ++i) sum[i] += h[t * UNITS * BATCH + i];
  }
  for (int c = 0; c < CLASSES; ++c, scores += BATCH) {
    for (int n = 0; n < BATCH; ++n) scores[n] = bias[c];
    for (int unit = 0; unit < UNITS; ++unit) {
      const float factor = weight[c * UNITS + unit] / STEPS;
      for (int n = 0; n < BATCH; ++n) scores[n] += factor * sum[unit * BATCH + n];
    }
  }
}

int main(int argc, char** argv) {
  static layer lower;
  static layer upper;
  static float x[IMAGE_PIXELS * BATCH];
  static float h[2][STEPS * UNITS * BATCH];
  static float scores[CLASSES * BATCH];

  if (argc != 2) die("usage: %s fashion_sru.safetensors", argv[0]);
  lanemath_weights* weights = NULL;
  check(lanemath_weights_open(argv[1], &weights));
  load_layer(weights, "rnn.rnn_lst.0.weight", "rnn.rnn_lst.0.bias", IMAGE_SIDE, &lower);
  load_layer(weights, "rnn.rnn_lst.1.weight", "rnn.rnn_lst.1.bias", UNITS, &upper);
  float* head_weight = read_tensor(weights, "head.weight", CLASSES * UNITS);
  float* head_bias = read_tensor(weights, "head.bias", CLASSES);
  void* scratch = allocate(sru_get_size(BATCH, UNITS, STEPS), 1);
  images test = read_test_images();

  const double start = seconds_now();
  int right = 0;
  for (int first = 0; first < test.count; first += BATCH) {
    const float* pixels = test.pixels + first * IMAGE_PIXELS;
    for (int i = 0; i < IMAGE_PIXELS; ++i) {
      for (int n = 0; n < BATCH; ++n) x[i * BATCH + n] = pixels[n * IMAGE_PIXELS + i];
    }
    run_layer(&lower, scratch, x, h[0]);
    run_layer(&upper, scratch, h[0], h[1]);
    run_head(head_weight, head_bias, h[1], scores);
    for (int n = 0; n < BATCH; ++n)
      right += best_class(scores + n, BATCH) == test.labels[first + n];
    show_progress("classifying", first + BATCH, test.count);
  }
  report("f32", right, test.count, seconds_now() - start, RIGHT_IN_PYTORCH, 2);

  free_images(&test);
  free(scratch);
  free(head_weight);
  free(head_bias);
  lanemath_weights_destroy(weights);
  return 0;
}
