#include "fashion_mnist.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "program.h"

/* An IDX file: big-endian words that give its type and its shape, then the bytes. */
static unsigned char* read_idx(const char* name, int rank, const int* shape) {
  const char* folder = getenv("FASHION_MNIST_DIR");
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder ? folder : FASHION_MNIST_DIR, name);
  gzFile file = gzopen(path, "rb");
  if (!file) die("cannot open %s: install dataset-fashion-mnist or set FASHION_MNIST_DIR", path);

  int size = 1;
  for (int axis = -1; axis < rank; ++axis) {
    const unsigned expected = axis < 0 ? 0x800 + rank : shape[axis];
    unsigned word = 0;
    for (int i = 0; i < 4; ++i) word = word << 8 | (unsigned)gzgetc(file);
    if (word != expected) die("%s does not have Fashion-MNIST's header", path);
    if (axis >= 0) size *= shape[axis];
  }

  unsigned char* bytes = allocate(size, 1);
  if (gzread(file, bytes, size) != size || gzclose(file) != Z_OK) die("%s is damaged", path);
  return bytes;
}

static images read_images(const char* pixels_name, const char* labels_name, int count) {
  const int shape[] = {count, IMAGE_SIDE, IMAGE_SIDE};
  const size_t size = (size_t)count * IMAGE_PIXELS;
  const images set = {count, floats(size), read_idx(labels_name, 1, shape)};
  for (int i = 0; i < count; ++i) {
    if (set.labels[i] >= CLASSES) die("%s has the label %d", labels_name, set.labels[i]);
  }

  unsigned char* bytes = read_idx(pixels_name, 3, shape);
  for (size_t i = 0; i < size; ++i) set.pixels[i] = (float)bytes[i] / 255;
  free(bytes);
  return set;
}

images read_training_images(void) {
  return read_images("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz", 60000);
}

images read_test_images(void) {
  return read_images("t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz", 10000);
}

void free_images(images* set) {
  free(set->pixels);
  free(set->labels);
}

int best_class(const float* scores, int stride) {
  int best = 0;
  for (int i = 1; i < CLASSES; ++i) {
    if (scores[i * stride] > scores[best * stride]) best = i;
  }
  return best;
}
