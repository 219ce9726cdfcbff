/* Trains a small convolutional network on Fashion-MNIST, one image at a time, through the CpuMath
 * exports. These know nothing of images: make_convolution() and make_pooling() describe each layer
 * to them in index tables.
 *
 *   train_convnet [IMAGES]     uses only so many training images, and as many test images
 *
 *   1x28x28 -> padded 5x5 convolution -> 8x28x28 -> max pooling  -> 8x14x14
 *           -> 3x3 convolution        -> 16x12x12 -> mean pooling -> 16x6x6 -> 10 scores
 */
#include <lanemath/cpumath.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/fashion_mnist.h"
#include "support/program.h"

/* Square images, one channel after another. */
typedef struct volume {
  int channels;
  int side;
  int size;
  float* values;
  float* gradient; /* of the loss */
} volume;

static volume make_volume(int channels, int side) {
  const int size = channels * side * side;
  return (volume){channels, side, size, floats(size), floats(size)};
}

static int index_of(const volume* v, int channel, int y, int x) {
  return (channel * v->side + y) * v->side + x;
}

/* Output r of a layer reads the pixels base[r] + offset, for each offset of its window. */
typedef struct layer {
  volume out;
  int* base;
  int* windows;   /* a convolution's runs */
  int* run_at;    /* where in `windows` each output's run starts */
  int* kernel_at; /* where in `weights` its kernel starts */
  float* weights;
} layer;

/* A run is {first weight, taps, offsets..., masks...}. This writes the one whose window has its top
 * left corner at (top, left), and masks the taps that fall outside the image. */
static void write_run(int* run, const volume* in, int width, int top, int left) {
  const int taps = in->channels * width * width;
  run[0] = 0;
  run[1] = taps;
  for (int t = 0; t < taps; ++t) {
    const int y = t / width % width;
    const int x = t % width;
    const bool inside = top + y >= 0 && top + y < in->side && left + x >= 0 && left + x < in->side;
    run[2 + t] = index_of(in, t / (width * width), y, x);
    run[2 + taps + t] = inside ? -1 : 0;
  }
}

static layer make_convolution(const volume* in, int kernels, int width, int padding) {
  const int taps = in->channels * width * width;
  const int run_size = 2 + 2 * taps;
  const int most_runs = (2 * padding + 1) * (2 * padding + 1);
  layer l = {.out = make_volume(kernels, in->side + 2 * padding - width + 1)};
  l.base = allocate(l.out.size, sizeof(int));
  l.run_at = allocate(l.out.size, sizeof(int));
  l.kernel_at = allocate(l.out.size, sizeof(int));
  l.windows = allocate((most_runs + 1) * run_size, sizeof(int));
  l.weights = random_floats(kernels * (taps + 1), sqrtf(3.0F / taps)); /* a bias after each */

  write_run(l.windows, in, width, 0, 0); /* run 0 is the whole window; its masks are never read */
  int end = run_size;
  for (int r = 0; r < l.out.size; ++r) {
    const int top = r / l.out.side % l.out.side - padding;
    const int left = r % l.out.side - padding;
    l.kernel_at[r] = r / (l.out.side * l.out.side) * (taps + 1);
    l.base[r] = index_of(in, 0, top, left);

    /* Outputs with the same masks share a run, which lets the library compute them together. */
    write_run(l.windows + end, in, width, top, left);
    int at = 0;
    while (memcmp(l.windows + at, l.windows + end, run_size * sizeof(int)) != 0) at += run_size;
    if (at == end) end += run_size;
    l.run_at[r] = at;
  }
  return l;
}

/* Over squares of 2 by 2. All outputs have the same window, {size, offsets...}. */
static layer make_pooling(const volume* in) {
  const int window[] = {4, 0, 1, in->side, in->side + 1};
  layer l = {.out = make_volume(in->channels, in->side / 2)};
  l.windows = memcpy(allocate(1, sizeof window), window, sizeof window);
  l.base = allocate(l.out.size, sizeof(int));
  for (int r = 0; r < l.out.size; ++r) {
    const int row = r / l.out.side;
    l.base[r] = index_of(in, row / l.out.side, 2 * (row % l.out.side), 2 * (r % l.out.side));
  }
  return l;
}

static void free_layer(const layer* l) {
  void* arrays[] = {l->out.values, l->out.gradient, l->base,   l->windows,
                    l->run_at,     l->kernel_at,    l->weights};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) free(arrays[i]);
}

static void convolve_and_rectify(const layer* l, const float* in) {
  MatMulDU(false, l->kernel_at, l->base, l->run_at, l->windows, l->weights, in, l->out.values,
           l->out.size);
  ApplyRectifiedLinearA(l->out.values, l->out.values, l->out.size);
}

/* Also passes the gradient on, if `in` has room for one. */
static void descend(const layer* l, const volume* in, float rate) {
  ApplyRectifiedLinearDerivativeA(l->out.values, l->out.gradient, l->out.size);
  if (in->gradient) {
    MatMulTranDU(false, l->kernel_at, l->base, l->run_at, l->windows, l->weights, l->out.gradient,
                 in->gradient, in->size, l->out.size);
  }
  AddXYTranDU(-rate, l->out.gradient, in->values, l->kernel_at, l->base, l->run_at, l->windows,
              l->weights, l->out.size);
}

/* The `A` functions take vectors padded to a multiple of 4. */
enum { PADDED_CLASSES = 12 };

typedef struct network {
  volume image;
  layer first, max, second, mean;
  float* top; /* [PADDED_CLASSES][mean.out.size] */
  float scores[PADDED_CLASSES];
} network;

static network make_network(void) {
  network n = {.image = {1, IMAGE_SIDE, IMAGE_PIXELS, NULL, NULL}};
  n.first = make_convolution(&n.image, 8, 5, 2);
  n.max = make_pooling(&n.first.out);
  n.second = make_convolution(&n.max.out, 16, 3, 0);
  n.mean = make_pooling(&n.second.out);
  n.top = random_floats(PADDED_CLASSES * n.mean.out.size, 0.05F);
  return n;
}

static int classify(network* n, float* pixels) {
  const layer* max = &n->max;
  const layer* mean = &n->mean;
  n->image.values = pixels;
  convolve_and_rectify(&n->first, pixels);
  MaxU(false, max->base, NULL, max->windows, n->first.out.values, max->out.values, max->out.size);
  convolve_and_rectify(&n->second, max->out.values);
  MeanU(false, mean->base, NULL, mean->windows, n->second.out.values, mean->out.values,
        mean->out.size);
  MatMulA(false, n->top, mean->out.values, n->scores, CLASSES, mean->out.size);
  return best_class(n->scores, 1);
}

/* One step of gradient descent on the cross-entropy. */
static void learn(network* n, float* pixels, int label, float rate) {
  const layer* max = &n->max;
  const layer* mean = &n->mean;
  float gradient[PADDED_CLASSES] = {0};
  classify(n, pixels);
  ApplySoftMaxU(n->scores, gradient, CLASSES);
  gradient[label] -= 1;
  MatMulTranA(false, n->top, gradient, mean->out.gradient, mean->out.size, CLASSES);
  AddXYTranA(-rate, gradient, mean->out.values, n->top, CLASSES, mean->out.size, 0);
  MeanBackU(false, mean->base, NULL, mean->windows, mean->out.gradient, n->second.out.gradient,
            n->second.out.size, mean->out.size);
  descend(&n->second, &max->out, rate);
  MaxBackU(false, max->base, NULL, max->windows, max->out.gradient, n->first.out.gradient,
           n->first.out.values, n->first.out.size, max->out.size);
  descend(&n->first, &n->image, rate);
}

static double percent_right(network* n, const images* set) {
  int right = 0;
  for (int i = 0; i < set->count; ++i) {
    right += classify(n, set->pixels + i * IMAGE_PIXELS) == set->labels[i];
  }
  return 100.0 * right / set->count;
}

static long image_limit(int argc, char** argv) {
  if (argc == 1) return LONG_MAX;
  char* end = NULL;
  const long limit = strtol(argv[1], &end, 10);
  if (argc > 2 || *end != '\0' || limit < 1000) die("usage: %s [IMAGES], at least 1000", argv[0]);
  return limit;
}

int main(int argc, char** argv) {
  const long limit = image_limit(argc, argv);
  images training = read_training_images();
  images test = read_test_images();
  const int goal = limit < training.count ? 70 : 88;
  if (limit < training.count) training.count = (int)limit;
  if (limit < test.count) test.count = (int)limit;
  network n = make_network();

  const float rates[] = {0.01F, 0.005F, 0.001F};
  double accuracy = 0;
  for (int epoch = 0; epoch < 3; ++epoch) {
    const double start = seconds_now();
    for (int i = 0; i < training.count; ++i) {
      learn(&n, training.pixels + i * IMAGE_PIXELS, training.labels[i], rates[epoch]);
      show_progress("training", i + 1, training.count);
    }
    const double speed = training.count / (seconds_now() - start);
    accuracy = percent_right(&n, &test);
    printf("  epoch %d: %.2f%% of the test images right, %.0f training images a second\n",
           epoch + 1, accuracy, speed);
  }

  free_layer(&n.first);
  free_layer(&n.max);
  free_layer(&n.second);
  free_layer(&n.mean);
  free(n.top);
  free_images(&training);
  free_images(&test);
  if (accuracy < goal) die("expected an accuracy of %d%% or more", goal);
  return 0;
}
