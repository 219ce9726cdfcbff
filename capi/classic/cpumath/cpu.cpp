#include "dispatch/runtime/cpu.h"

#include <lanemath/cpumath.h>

using namespace lanemath;

int ChkAvx() { return this_cpu().avx && this_cpu().os_saves_ymm ? 1 : 0; }
