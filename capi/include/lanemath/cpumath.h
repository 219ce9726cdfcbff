/* The exports of ML.NET's CpuMathNative. */
#ifndef LANEMATH_CPUMATH_H
#define LANEMATH_CPUMATH_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* dst[i] += a * src[i] */
void AddScaleU(float a, const float* src, float* dst, int n);

/* 1 if the processor and the operating system support AVX, else 0. An int, because .NET reads all
 * 32 bits of the result. */
int ChkAvx(void);

#ifdef __cplusplus
}
#endif

#endif
