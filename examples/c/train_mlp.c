/* Trains a 784-128-10 network on Fashion-MNIST, one image at a time, through the CpuMath exports.
 * It reaches the library as ML.NET does, with dlopen, so any CpuMathNative can take its place.
 *
 *   train_mlp LIBRARY.so
 */
#include <dlfcn.h>
#include <lanemath/cpumath.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/fashion_mnist.h"
#include "support/program.h"

/* The `A` functions take vectors padded to a multiple of 4. */
enum { HIDDEN = 128, PADDED_CLASSES = 12 };

static struct {
  __typeof__(AddScaleU)* AddScaleU;
  __typeof__(AddXYTranA)* AddXYTranA;
  __typeof__(ApplyRectifiedLinearA)* ApplyRectifiedLinearA;
  __typeof__(ApplyRectifiedLinearDerivativeA)* ApplyRectifiedLinearDerivativeA;
  __typeof__(ApplySoftMaxU)* ApplySoftMaxU;
  __typeof__(MatMulA)* MatMulA;
  __typeof__(MatMulTranA)* MatMulTranA;
} cpumath;

static void* find(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (!function) die("%s", dlerror());
  return function;
}

#define BIND(library, name) (*(void**)& cpumath.name = find(library, #name))
static void load_cpumath(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (!library) die("%s", dlerror());
  BIND(library, AddScaleU);
  BIND(library, AddXYTranA);
  BIND(library, ApplyRectifiedLinearA);
  BIND(library, ApplyRectifiedLinearDerivativeA);
  BIND(library, ApplySoftMaxU);
  BIND(library, MatMulA);
  BIND(library, MatMulTranA);

  const char* (*isa)(void) = NULL;
  *(void**)&isa = dlsym(library, "lanemath_isa");
  if (isa) printf("Lanemath chose the level %s.\n", isa());
}

typedef struct layer {
  int inputs;
  int outputs;
  int padded_outputs;
  float* weight; /* [padded_outputs][inputs] */
  float* bias;
  float* y;
  float* gradient; /* of the loss, with respect to y before its activation */
} layer;

static layer make_layer(int inputs, int outputs, int padded_outputs) {
  return (layer){.inputs = inputs,
                 .outputs = outputs,
                 .padded_outputs = padded_outputs,
                 .weight = random_floats(padded_outputs * inputs, sqrtf(6.0F / (inputs + outputs))),
                 .bias = floats(padded_outputs),
                 .y = floats(padded_outputs),
                 .gradient = floats(padded_outputs)};
}

static void free_layer(const layer* l) {
  free(l->weight);
  free(l->bias);
  free(l->y);
  free(l->gradient);
}

static void apply(const layer* l, const float* x) {
  memcpy(l->y, l->bias, l->padded_outputs * sizeof(float));
  cpumath.MatMulA(true, l->weight, x, l->y, l->outputs, l->inputs);
}

static void descend(const layer* l, const float* x, float rate) {
  cpumath.AddXYTranA(-rate, l->gradient, x, l->weight, l->outputs, l->inputs, 0);
  cpumath.AddScaleU(-rate, l->gradient, l->bias, l->outputs);
}

static int classify(const layer* hidden, const layer* top, const float* image) {
  apply(hidden, image);
  cpumath.ApplyRectifiedLinearA(hidden->y, hidden->y, HIDDEN);
  apply(top, hidden->y);
  return best_class(top->y, 1);
}

/* One step of gradient descent on the cross-entropy. */
static void learn(const layer* hidden, const layer* top, const float* image, int label,
                  float rate) {
  classify(hidden, top, image);
  cpumath.ApplySoftMaxU(top->y, top->gradient, CLASSES);
  top->gradient[label] -= 1;
  cpumath.MatMulTranA(false, top->weight, top->gradient, hidden->gradient, HIDDEN, CLASSES);
  cpumath.ApplyRectifiedLinearDerivativeA(hidden->y, hidden->gradient, HIDDEN);
  descend(top, hidden->y, rate);
  descend(hidden, image, rate);
}

static double percent_right(const layer* hidden, const layer* top, const images* set) {
  int right = 0;
  for (int i = 0; i < set->count; ++i) {
    right += classify(hidden, top, set->pixels + i * IMAGE_PIXELS) == set->labels[i];
  }
  return 100.0 * right / set->count;
}

int main(int argc, char** argv) {
  if (argc != 2) die("usage: %s LIBRARY.so", argv[0]);
  load_cpumath(argv[1]);
  images training = read_training_images();
  images test = read_test_images();
  const layer hidden = make_layer(IMAGE_PIXELS, HIDDEN, HIDDEN);
  const layer top = make_layer(HIDDEN, CLASSES, PADDED_CLASSES);

  const float rates[] = {0.01F, 0.005F, 0.002F};
  double accuracy = 0;
  for (int epoch = 0; epoch < 3; ++epoch) {
    const double start = seconds_now();
    for (int i = 0; i < training.count; ++i) {
      learn(&hidden, &top, training.pixels + i * IMAGE_PIXELS, training.labels[i], rates[epoch]);
      show_progress("training", i + 1, training.count);
    }
    const double speed = training.count / (seconds_now() - start);
    accuracy = percent_right(&hidden, &top, &test);
    printf("  epoch %d: %.2f%% of the test images right, %.0f training images a second\n",
           epoch + 1, accuracy, speed);
  }

  free_layer(&hidden);
  free_layer(&top);
  free_images(&training);
  free_images(&test);
  if (accuracy < 86) die("expected an accuracy of 86%% or more");
  return 0;
}
