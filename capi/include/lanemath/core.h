/* Statuses, element types, and what the library chose on this machine. */
#ifndef LANEMATH_CORE_H
#define LANEMATH_CORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t lanemath_status;
enum {
  LANEMATH_OK = 0,
  LANEMATH_INVALID_ARGUMENT = 1, /* a null pointer, a wrong shape, a value out of range */
  LANEMATH_UNSUPPORTED = 2,      /* a well-formed request that Lanemath does not serve */
  LANEMATH_OUT_OF_MEMORY = 3,
  LANEMATH_IO_ERROR = 4, /* a file could not be opened or read */
  LANEMATH_BAD_FILE = 5, /* a file is not what it should be */
  LANEMATH_INTERNAL_ERROR = 6
};

typedef int32_t lanemath_dtype;
enum {
  LANEMATH_INT8 = 0,
  LANEMATH_UINT8 = 1,
  LANEMATH_INT16 = 2,
  LANEMATH_UINT16 = 3,
  LANEMATH_INT32 = 4,
  LANEMATH_UINT32 = 5,
  LANEMATH_INT64 = 6,
  LANEMATH_UINT64 = 7,
  LANEMATH_FLOAT32 = 8,
  LANEMATH_FLOAT64 = 9,
  LANEMATH_FLOAT16 = 10,  /* for stored weights, and a graph's inputs and outputs */
  LANEMATH_BFLOAT16 = 11, /* likewise */
  LANEMATH_BOOL = 12      /* a byte that is 0 or 1; for a graph's inputs and outputs only */
};

/* How a layer holds its weights and multiplies by them. Inputs, outputs and state are float.
 * A matrix stays in f32 if its weights and bias show features too unlike in size to be narrowed. */
typedef int32_t lanemath_precision;
enum {
  LANEMATH_PRECISION_F32 = 0,
  LANEMATH_PRECISION_BF16 = 1, /* weights and inputs rounded to bfloat16, sums in float */
  LANEMATH_PRECISION_INT8 = 2  /* a scale for each output and each input row, sums in int32 */
};

/* The release, such as "1.0.0". */
const char* lanemath_version(void);

/* The level in use: "baseline", "sse4", "avx2" or "avx512", or on Arm "neon". It is chosen once, at
 * load. The environment variable LANEMATH_ISA can lower it. */
const char* lanemath_isa(void);

/* The level's extensions that int8 and bf16 products use here, with a space between two; "" if
 * none. They are "avxvnni" at avx2, "avx512vnni" and "avx512bf16" at avx512, "dotprod" and "bf16"
 * at neon. */
const char* lanemath_isa_extensions(void);

/* Why this thread's latest failed call failed; "" if none has. Valid until its next failure. */
const char* lanemath_last_error(void);

/* Sets how many threads a large call may use, from 1 to 1024, for the whole process. 0 restores
 * the default, which respects the affinity mask, the container's CPU quota and OMP_NUM_THREADS. */
lanemath_status lanemath_set_num_threads(int count);
int lanemath_get_num_threads(void);

#ifdef __cplusplus
}
#endif

#endif
