/* Uses every struct that release 1.0.0 had, and prints what it gets. Each struct ends where an
 * unmapped page begins, so the library crashes if it touches a field that these headers lack. */
#define _DEFAULT_SOURCE
#include <lanemath/lanemath.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void check(lanemath_status status) {
  if (status != LANEMATH_OK) {
    fprintf(stderr, "%s\n", lanemath_last_error());
    exit(1);
  }
}

/* Zeros, apart from the size at its start. */
static void* new_struct(size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) abort();
  size_t* start = (size_t*)(pages + page - size);
  *start = size;
  return start;
}

static void run_sru(const char* path) {
  lanemath_sru_options* options = new_struct(sizeof *options);
  lanemath_sru_config* config = new_struct(sizeof *config);
  lanemath_sru_io* io = new_struct(sizeof *io);
  lanemath_weights* weights = NULL;
  lanemath_sru* model = NULL;
  options->precision = LANEMATH_PRECISION_BF16;
  check(lanemath_weights_open(path, &weights));
  check(lanemath_sru_create(weights, options, &model));
  check(lanemath_sru_get_config(model, config));
  if (config->struct_size != sizeof *config) abort();

  float x[28] = {1, 0.5F};
  float h[128];
  io->steps = io->batch = 1;
  io->x = x;
  io->h = h;
  check(lanemath_sru_run(model, io));
  printf("SRU: %d units, precision %d, h %a\n", (int)config->hidden_size, config->precision, h[0]);
  lanemath_sru_destroy(model);
  lanemath_weights_destroy(weights);
}

static void run_linear(void) {
  lanemath_linear_options* options = new_struct(sizeof *options);
  lanemath_linear_config* config = new_struct(sizeof *config);
  lanemath_linear* layer = NULL;
  const float weight[] = {1, 2};
  options->activation = LANEMATH_RELU;
  check(lanemath_linear_create(2, 1, weight, NULL, options, &layer));
  check(lanemath_linear_get_config(layer, config));
  printf("Linear: %d inputs, activation %d\n", (int)config->in_features, config->activation);
  lanemath_linear_destroy(layer);
}

static void run_optimizer(void) {
  lanemath_optimizer_options* options = new_struct(sizeof *options);
  double value = 1;
  const double grad = 500;
  const lanemath_parameter parameter = {1, &value, &grad, {NULL, NULL}};
  check(lanemath_optimizer_defaults(LANEMATH_SGD, options));
  check(lanemath_optimizer_step(options, 1, LANEMATH_FLOAT64, 1, &parameter));
  printf("SGD: %g\n", value);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  run_sru(argv[1]);
  run_linear();
  run_optimizer();
  return 0;
}
