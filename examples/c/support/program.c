#include "program.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void die(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void* allocate(size_t count, size_t size) {
  void* memory = calloc(count, size);
  if (!memory) die("out of memory");
  return memory;
}

float* floats(size_t count) { return allocate(count, sizeof(float)); }

float* random_floats(size_t count, float bound) {
  static unsigned short state[3] = {1, 2, 3};
  float* values = floats(count);
  for (size_t i = 0; i < count; ++i) values[i] = bound * (float)(2 * erand48(state) - 1);
  return values;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void show_progress(const char* activity, int done, int total) {
  static const char bar[] = "==============================";
  static int shown = -1;
  const int percent = (int)(100LL * done / total);
  if (percent == shown) return;
  shown = percent;
  if (!isatty(STDERR_FILENO)) return;

  const int width = sizeof bar - 1;
  fputs("\r\033[K", stderr);
  if (done < total) {
    fprintf(stderr, "  %s [%-*.*s] %d%%", activity, width, width * percent / 100, bar, percent);
  }
}
