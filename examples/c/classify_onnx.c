/* Classifies Fashion-MNIST's test images with a whole model, an LSTM and its head, as PyTorch
 * exported it.
 *
 *   classify_onnx fashion_lstm.onnx
 */
#include <lanemath/lanemath.h>

#include "support/fashion_mnist.h"
#include "support/trained.h"

/* The batch divides the 10,000 images. */
enum { BATCH = 40, RIGHT_IN_PYTORCH = 8920 };

static int count_right(const lanemath_plan* plan, const images* set) {
  float scores[BATCH * CLASSES];
  lanemath_plan_info info = {.struct_size = sizeof info};
  check(lanemath_plan_get_info(plan, &info));
  if (info.output_count != 1 || info.outputs[0].bytes != sizeof scores) {
    die("the model does not give %d scores for each image", CLASSES);
  }

  const void* pixels = NULL;
  const lanemath_graph_io io = {.struct_size = sizeof io,
                                .inputs = &pixels,
                                .input_count = 1,
                                .outputs = (void*[]){scores},
                                .output_count = 1};
  int right = 0;
  for (int first = 0; first < set->count; first += BATCH) {
    pixels = set->pixels + first * IMAGE_PIXELS;
    check(lanemath_plan_run(plan, &io));
    for (int i = 0; i < BATCH; ++i) {
      right += best_class(scores + i * CLASSES, 1) == set->labels[first + i];
    }
    show_progress("classifying", first + BATCH, set->count);
  }
  return right;
}

static void classify(const char* path, const images* set, const char* name,
                     lanemath_precision precision, int tolerance) {
  const lanemath_graph_options options = {.struct_size = sizeof options, .precision = precision};
  const int64_t shape[] = {BATCH, IMAGE_SIDE, IMAGE_SIDE};
  const lanemath_tensor input = {NULL, LANEMATH_FLOAT32, 3, shape, NULL};
  lanemath_graph* graph = NULL;
  lanemath_plan* plan = NULL;
  check(lanemath_graph_open(path, &options, &graph));
  check(lanemath_plan_create(graph, &input, 1, &plan));

  const double start = seconds_now();
  const int right = count_right(plan, set);
  report(name, right, set->count, seconds_now() - start, RIGHT_IN_PYTORCH, tolerance);
  lanemath_plan_destroy(plan);
  lanemath_graph_destroy(graph);
}

int main(int argc, char** argv) {
  if (argc != 2) die("usage: %s fashion_lstm.onnx", argv[0]);
  images test = read_test_images();

  printf("Level %s, up to %d thread(s).\n", lanemath_isa(), lanemath_get_num_threads());
  classify(argv[1], &test, "f32", LANEMATH_PRECISION_F32, 0);
  classify(argv[1], &test, "bf16", LANEMATH_PRECISION_BF16, 10);
  classify(argv[1], &test, "int8", LANEMATH_PRECISION_INT8, 30);

  free_images(&test);
  return 0;
}
