/* Zalando Research's Fashion-MNIST, from Debian's dataset-fashion-mnist or $FASHION_MNIST_DIR. */
#ifndef FASHION_MNIST_H
#define FASHION_MNIST_H

enum { IMAGE_SIDE = 28, IMAGE_PIXELS = IMAGE_SIDE * IMAGE_SIDE, CLASSES = 10 };

typedef struct images {
  int count;
  float* pixels;         /* [count][IMAGE_SIDE][IMAGE_SIDE], from 0 to 1 */
  unsigned char* labels; /* [count], below CLASSES */
} images;

/* 60,000 and 10,000 images. On failure these say why, and end the program. */
images read_training_images(void);
images read_test_images(void);

void free_images(images* set);

/* The class with the highest score, where class i's is scores[i * stride]. */
int best_class(const float* scores, int stride);

#endif
