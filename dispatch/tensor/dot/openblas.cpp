#include "dispatch/tensor/dot/openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <strings.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <optional>

#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

template <class T>
using CblasGemm = void(int layout, int a_form, int b_form, int m, int n, int k, T alpha, const T* a,
                       int lda, const T* b, int ldb, T beta, T* c, int ldc);

struct OpenBlas {
  const char* description;
  CblasGemm<float>* sgemm;
  CblasGemm<double>* dgemm;

  // Of the OpenMP runtime that it uses, which need not be ours.
  int (*get_max_threads)();
  void (*set_num_threads)(int);
};

template <class Function>
bool find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

// As the dynamic linker does for the library's own calls: the program's symbols come first.
template <class Function>
bool find_as_imported(void* library, const char* name, Function*& function) {
  return find(dlopen(nullptr, RTLD_LAZY), name, function) || find(library, name, function);
}

Level level_of_core(const char* core) {
  const auto is_one_of = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names,
                               [&](const char* name) { return strcasecmp(core, name) == 0; });
  };
  if (is_one_of({"SkylakeX", "Cooperlake", "SapphireRapids"})) {
    return Level::avx512;
  }
  return is_one_of({"Haswell", "Zen"}) ? Level::avx2 : Level::sse4;
}

// Only the OpenMP flavour will do. The pthread flavour's thread count is a setting of the whole
// process, and the serial flavour may not be called from two threads at once.
std::optional<OpenBlas> examine(void* library) {
  constexpr int kOpenMpFlavour = 2;
  const char* (*get_config)() = nullptr;
  const char* (*get_corename)() = nullptr;
  int (*get_parallel)() = nullptr;
  OpenBlas blas{};
  const bool serves = find(library, "openblas_get_config", get_config) &&
                      find(library, "openblas_get_corename", get_corename) &&
                      find(library, "openblas_get_parallel", get_parallel) &&
                      find(library, "cblas_sgemm", blas.sgemm) &&
                      find(library, "cblas_dgemm", blas.dgemm) &&
                      get_parallel() == kOpenMpFlavour &&
                      find_as_imported(library, "omp_get_max_threads", blas.get_max_threads) &&
                      find_as_imported(library, "omp_set_num_threads", blas.set_num_threads) &&
                      level_of_core(get_corename()) >= active_isa().level &&
                      std::strstr(get_config(), "USE64BITINT") == nullptr;
  if (!serves) {
    return std::nullopt;
  }
  // OpenBLAS rewrites its own copy whenever anyone asks for it.
  static char description[256];
  (void)std::snprintf(description, sizeof description, "%s", get_config());
  blas.description = description;
  return blas;
}

// OpenBLAS has working memory for only so many callers at once, and past that it prints or exits.
sem_t seats;
unsigned seat_count = 1;

void vacate_seats() { sem_init(&seats, 0, seat_count); }

void set_out_seats(const char* description) {
  constexpr char kKey[] = "MAX_THREADS=";
  if (const char* found = std::strstr(description, kKey)) {
    seat_count = std::max<unsigned>(std::strtoul(found + std::strlen(kKey), nullptr, 10), 1);
  }
  vacate_seats();
  pthread_atfork(nullptr, nullptr, vacate_seats);
}

std::optional<OpenBlas> load() {
  const char* name = secure_getenv("LANEMATH_OPENBLAS");
  if (name == nullptr || *name == '\0') {
    name = "libopenblas.so.0";
  }
  void* library = strcasecmp(name, "off") == 0 ? nullptr : dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return std::nullopt;
  }
  const std::optional<OpenBlas> blas = examine(library);
  if (blas) {
    set_out_seats(blas->description);
  } else {
    dlclose(library);
  }
  return blas;
}

const std::optional<OpenBlas>& loaded() {
  static const std::optional<OpenBlas> blas = load();
  return blas;
}

// OpenBLAS maps hundreds of megabytes, and tries for ever if it cannot.
bool memory_is_limited() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  });
}

template <class T>
void multiply(const OpenBlas& blas, CblasGemm<T>* gemm, const BlasProduct<T>& p) {
  constexpr int kRowMajor = 101;
  const auto form = [](const BlasOperand<T>& operand) { return operand.is_transposed ? 112 : 111; };

  while (sem_wait(&seats) != 0) {  // a signal interrupted the wait
  }
  // This count belongs to the calling thread alone, so nobody sees it change.
  const int callers_threads = blas.get_max_threads();
  blas.set_num_threads(1);
  gemm(kRowMajor, form(p.a), form(p.b), p.rows, p.columns, p.depth, 1, p.a.data, p.a.stride,
       p.b.data, p.b.stride, 0, p.c, p.c_stride);
  blas.set_num_threads(callers_threads);
  sem_post(&seats);
}

}  // namespace

const char* usable_openblas() {
  return !memory_is_limited() && loaded() ? loaded()->description : nullptr;
}

void openblas_multiply(const BlasProduct<float>& product) {
  multiply(*loaded(), loaded()->sgemm, product);
}

void openblas_multiply(const BlasProduct<double>& product) {
  multiply(*loaded(), loaded()->dgemm, product);
}

}  // namespace lanemath
