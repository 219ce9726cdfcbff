/* The sound in a WAV file. */
#ifndef WAV_H
#define WAV_H

#include <stddef.h>

typedef struct sound {
  float* samples; /* from -1 to 1, for free() */
  size_t count;
} sound;

/* Reads integer or floating-point samples, averages the channels, and resamples them to `rate`.
 * On failure it says why, and ends the program. */
sound read_wav(const char* path, int rate);

#endif
