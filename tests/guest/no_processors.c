/* A host whose OpenMP finds no processors, as libgomp may on Windows when there are over 64. */
#include <lanemath/core.h>
#include <stdlib.h>

static int was_asked = 0;

int omp_get_num_procs(void) {
  was_asked = 1;
  return 0;
}

int main(void) {
  return lanemath_get_num_threads() >= 1 && was_asked ? EXIT_SUCCESS : EXIT_FAILURE;
}
