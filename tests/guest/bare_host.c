/* A host with neither C++ nor OpenMP, which loads the library itself.
 *
 *   bare_host LIBRARY inert     loading starts, maps and changes next to nothing
 *   bare_host LIBRARY product   a large product on many threads is right
 *   bare_host LIBRARY reload    so is each of 1,000, with the library unloaded in between
 *   bare_host LIBRARY policy    only a long call starts threads after a pause, and they then sleep
 *   bare_host LIBRARY fork      a child goes on, after $OTHER_OPENMP was loaded globally first
 *   bare_host LIBRARY level     prints the level and its extensions */
#include <dlfcn.h>
#include <lanemath/tensor.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void expect(int condition, const char* what) {
  if (!condition) {
    fprintf(stderr, "expected %s\n", what);
    exit(EXIT_FAILURE);
  }
}

static void* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  expect(library != NULL, "the library to load");
  return library;
}

/* A number from /proc/self/status. */
static long status_of(const char* key) {
  FILE* file = fopen("/proc/self/status", "r");
  expect(file != NULL, "a status file");
  char line[256];
  long value = -1;
  while (fgets(line, sizeof line, file) != NULL) {
    if (strncmp(line, key, strlen(key)) == 0) {
      value = strtol(line + strlen(key), NULL, 10);
    }
  }
  fclose(file);
  expect(value > 0, key);
  return value;
}

static unsigned long float_controls(void) {
#ifdef __aarch64__
  unsigned long fpcr = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
  return fpcr;
#else
  const unsigned exception_flags = 0x3F;
  unsigned short x87 = 0;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (unsigned long)x87 << 32 | (__builtin_ia32_stmxcsr() & ~exception_flags);
#endif
}

static void check_inert(const char* path) {
  const long kilobytes = status_of("VmSize:");
  const unsigned long controls = float_controls();
  load(path);
  expect(status_of("Threads:") == 1, "no new thread");
  expect(status_of("VmSize:") - kilobytes < 16L * 1024, "under 16 MB of address space");
  expect(float_controls() == controls, "the same floating-point controls");
  expect(dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD) == NULL, "OpenBLAS not to be loaded");
}

/* Squares a matrix of ones. */
static void square_ones(void* library, int64_t side, int threads) {
  lanemath_status (*set_num_threads)(int) = NULL;
  lanemath_status (*dot)(const lanemath_tensor*, const lanemath_tensor*, const lanemath_tensor*) =
      NULL;
  *(void**)&set_num_threads = dlsym(library, "lanemath_set_num_threads");
  *(void**)&dot = dlsym(library, "lanemath_dot");

  const int64_t count = side * side;
  float* values = calloc(2 * count, sizeof(float));
  expect(values != NULL, "room for the matrices");
  for (int64_t i = 0; i < count; ++i) {
    values[i] = 1;
  }
  const int64_t shape[] = {side, side};
  const lanemath_tensor ones = {values, LANEMATH_FLOAT32, 2, shape, NULL};
  const lanemath_tensor square = {values + count, LANEMATH_FLOAT32, 2, shape, NULL};
  expect(set_num_threads(threads) == LANEMATH_OK, "the thread count to be taken");
  expect(dot(&ones, &ones, &square) == LANEMATH_OK, "the product to succeed");
  for (int64_t i = 0; i < count; ++i) {
    expect(values[count + i] == (float)side, "the right product");
  }
  free(values);
}

static void check_product(void* library, int64_t side, int threads) {
  square_ones(library, side, threads);
  expect(status_of("Threads:") > 1, "the product to have used threads");
}

static void pause_for(long milliseconds) {
  const struct timespec span = {0, milliseconds * 1000000};
  nanosleep(&span, NULL);
}

static void check_policy(void* library) {
  for (int frame = 0; frame < 20; ++frame) {
    square_ones(library, 160, 2);
    pause_for(10);
  }
  expect(status_of("Threads:") == 1, "no thread for short calls that come with gaps");
  check_product(library, 800, 2);
  pause_for(50);
  const clock_t before = clock();
  pause_for(200);
  expect(clock() - before < CLOCKS_PER_SEC / 100, "the idle threads to sleep");
}

/* The process ends with its last thread, so the library's have to end by themselves. */
static void check_retirement(void* library) {
  check_product(library, 800, 2);
  for (int tenths = 0; tenths < 200 && status_of("Threads:") > 1; ++tenths) {
    pause_for(100);
  }
  expect(status_of("Threads:") == 1, "the idle threads to end");
  check_product(library, 800, 2);
  pthread_exit(NULL);
}

/* As PyTorch's wheels do. The library's calls to OpenMP then go to this one, if it has them. */
static void check_fork(const char* path) {
  const char* other = getenv("OTHER_OPENMP");
  expect(other != NULL && dlopen(other, RTLD_NOW | RTLD_GLOBAL) != NULL, "another OpenMP to load");
  void* library = load(path);
  check_product(library, 800, 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    check_product(library, 800, 2);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  expect(status == 0, "the child to finish");
  check_product(library, 800, 2);
}

int main(int argc, char** argv) {
  expect(argc == 3, "a library and a scenario");
  const char* path = argv[1];
  const char* scenario = argv[2];
  if (strcmp(scenario, "inert") == 0) {
    check_inert(path);
  } else if (strcmp(scenario, "product") == 0) {
    /* The stacks of 64 threads would take 512 MB. */
    check_product(load(path), 1500, 64);
  } else if (strcmp(scenario, "reload") == 0) {
    setenv("LANEMATH_THREAD_POLICY", "fixed", 1); /* for so short a product */
    for (int round = 0; round < 1000; ++round) {
      void* library = load(path);
      check_product(library, 160, 2);
      expect(dlclose(library) == 0, "the library to unload");
    }
  } else if (strcmp(scenario, "policy") == 0) {
    check_policy(load(path));
  } else if (strcmp(scenario, "retirement") == 0) {
    check_retirement(load(path));
  } else if (strcmp(scenario, "fork") == 0) {
    check_fork(path);
  } else {
    expect(strcmp(scenario, "level") == 0, "a known scenario");
    void* library = load(path);
    const char* (*isa)(void) = NULL;
    const char* (*extensions)(void) = NULL;
    *(void**)&isa = dlsym(library, "lanemath_isa");
    *(void**)&extensions = dlsym(library, "lanemath_isa_extensions");
    printf("%s%s%s\n", isa(), *extensions() != '\0' ? " " : "", extensions());
  }
  return EXIT_SUCCESS;
}
