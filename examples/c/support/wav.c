#include "wav.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

#define ADVICE "Convert it, as with `ffmpeg -i IN -c:a pcm_s16le OUT.wav`"

enum { INTEGER = 1, FLOATING = 3, EXTENSIBLE = 0xFFFE };
enum { LOWEST_RATE = 4000, HIGHEST_RATE = 768000 };

/* A program that writes to a pipe cannot know the size, and puts in one of at least this. */
static const uint32_t UNKNOWN_SIZE = 0x7FFF0000;

typedef struct format {
  unsigned encoding, channels, rate;
  unsigned width; /* of a sample, in bytes */
} format;

static uint64_t little_endian(const unsigned char* bytes, unsigned width) {
  uint64_t value = 0;
  while (width-- > 0) value = value << 8 | bytes[width];
  return value;
}

static format parse_format(const unsigned char* chunk, const char* path) {
  format f = {.encoding = little_endian(chunk, 2),
              .channels = little_endian(chunk + 2, 2),
              .rate = little_endian(chunk + 4, 4),
              .width = (little_endian(chunk + 14, 2) + 7) / 8};
  if (f.encoding == EXTENSIBLE) f.encoding = little_endian(chunk + 24, 2);
  const bool is_integer = f.encoding == INTEGER && f.width >= 1 && f.width <= 4;
  if (!is_integer && !(f.encoding == FLOATING && (f.width == 4 || f.width == 8))) {
    die("%s has encoding %u; expected plain integers or floats. " ADVICE, path, f.encoding);
  }
  if (f.channels == 0 || little_endian(chunk + 12, 2) != (uint64_t)f.channels * f.width) {
    die("%s is damaged: its frames' size does not fit its channels", path);
  }
  if (f.rate < LOWEST_RATE || f.rate > HIGHEST_RATE) {
    die("%s has a rate of %u Hz; expected %d to %d", path, f.rate, LOWEST_RATE, HIGHEST_RATE);
  }
  return f;
}

static double decode(const unsigned char* bytes, format f) {
  const uint64_t bits = little_endian(bytes, f.width);
  if (f.encoding == INTEGER) {
    /* Only samples of one byte are unsigned. Flipping the sign makes the others so too. */
    const uint64_t middle = UINT64_C(1) << (8 * f.width - 1);
    return (double)(f.width == 1 ? bits : bits ^ middle) / (double)middle - 1;
  }
  const union {
    uint32_t bits;
    float value;
  } narrow = {(uint32_t)bits};
  const union {
    uint64_t bits;
    double value;
  } wide = {bits};
  return f.width == 4 ? narrow.value : wide.value;
}

static sound decode_all(const unsigned char* bytes, size_t size, format f, const char* path) {
  const size_t count = size / ((size_t)f.channels * f.width);
  if (count == 0) die("%s has no sound", path);
  const sound mono = {floats(count), count};
  for (size_t i = 0; i < count; ++i) {
    for (unsigned channel = 0; channel < f.channels; ++channel, bytes += f.width) {
      mono.samples[i] += (float)(decode(bytes, f) / f.channels);
    }
    if (!isfinite(mono.samples[i])) die("%s is damaged: sample %zu is not finite", path, i);
  }
  return mono;
}

/* With a windowed sinc, which also removes what the lower of the two rates cannot hold. */
static sound resample(sound in, double from, double to) {
  enum { LOBES = 8, STEPS_IN_LOBE = 512 };
  float filter[LOBES * STEPS_IN_LOBE + 1] = {1};
  for (int i = 1; i < LOBES * STEPS_IN_LOBE; ++i) {
    const double x = M_PI * i / STEPS_IN_LOBE;
    filter[i] = (float)(sin(x) / x * (1 + cos(x / LOBES)) / 2);
  }
  const double band = fmin(1, to / from);
  const size_t count = (size_t)ceil((double)in.count * to / from);
  const sound out = {floats(count), count};
  for (size_t i = 0; i < count; ++i) {
    const double centre = (double)i * from / to;
    const size_t end = (size_t)fmin((double)in.count, ceil(centre + LOBES / band));
    for (size_t j = (size_t)fmax(0, ceil(centre - LOBES / band)); j < end; ++j) {
      const long step = lround(fabs((double)j - centre) * band * STEPS_IN_LOBE);
      out.samples[i] += (float)band * filter[step] * in.samples[j];
    }
  }
  free(in.samples);
  return out;
}

/* It may be a pipe, whose size nobody knows. */
static unsigned char* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (!file) die("cannot open %s: %s", path, strerror(errno));
  unsigned char* bytes = NULL;
  *size = 0;
  for (size_t room = BUFSIZ; !feof(file); room *= 2) {
    unsigned char* larger = realloc(bytes, room);
    if (!larger) die("out of memory");
    bytes = larger;
    *size += fread(bytes + *size, 1, room - *size, file);
    if (ferror(file)) die("cannot read %s: %s", path, strerror(errno));
    if (*size < 12 || memcmp(bytes, "RIFF", 4) != 0 || memcmp(bytes + 8, "WAVE", 4) != 0) {
      die("%s is not a RIFF WAV file. " ADVICE, path);
    }
  }
  fclose(file);
  return bytes;
}

sound read_wav(const char* path, int rate) {
  size_t size = 0;
  unsigned char* file = read_file(path, &size);
  format f = {0};
  /* A chunk is a name, a size, and that many bytes padded to an even number. */
  for (size_t at = 12; at + 8 <= size;) {
    const unsigned char* name = file + at;
    const bool is_data = memcmp(name, "data", 4) == 0;
    size_t length = little_endian(name + 4, 4);
    at += 8;
    if (is_data && length >= UNKNOWN_SIZE && length > size - at) length = size - at;
    if (length > size - at) break;
    if (memcmp(name, "fmt ", 4) == 0) {
      unsigned char fields[40] = {0};
      memcpy(fields, file + at, length < sizeof fields ? length : sizeof fields);
      f = parse_format(fields, path);
    } else if (is_data && f.channels != 0) {
      const sound mono = decode_all(file + at, length, f, path);
      free(file);
      return f.rate == (unsigned)rate ? mono : resample(mono, f.rate, rate);
    }
    at += length + length % 2;
  }
  die("%s is cut short or damaged: it lacks a format followed by all its samples", path);
}
