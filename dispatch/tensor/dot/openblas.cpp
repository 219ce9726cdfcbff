#include "dispatch/tensor/dot/openblas.h"

#include <strings.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <optional>
#include <string>

#include "dispatch/os/os.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/shared_word.h"

namespace lanemath {
namespace {

template <class T>
using CblasGemm = void(int layout, int a_form, int b_form, int m, int n, int k, T alpha, const T* a,
                       int lda, const T* b, int ldb, T beta, T* c, int ldc);

struct OpenBlas {
  char description[256];  // a copy, since OpenBLAS rewrites its own whenever anyone asks for it

  // It has working memory for only so many callers at once, and past that it prints or exits.
  uint32_t most_callers;

  CblasGemm<float>* sgemm;
  CblasGemm<double>* dgemm;

  // Of the OpenMP runtime that it uses, which need not be ours.
  int (*get_max_threads)();
  void (*set_num_threads)(int);
};

template <class Function>
bool find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(os::find_symbol(library, name));
  return function != nullptr;
}

template <class Function>
bool find_as_imported(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(os::find_import(library, name));
  return function != nullptr;
}

Level level_of_core(const char* core) {
  if (this_cpu().neon) {
    return Level::neon;  // all of its Arm kernels have that
  }
  const auto is_one_of = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names,
                               [&](const char* name) { return strcasecmp(core, name) == 0; });
  };
  if (is_one_of({"SkylakeX", "Cooperlake", "SapphireRapids"})) {
    return Level::avx512;
  }
  return is_one_of({"Haswell", "Zen"}) ? Level::avx2 : Level::sse4;
}

uint32_t most_callers_in(const char* description) {
  constexpr char kKey[] = "MAX_THREADS=";
  const char* found = std::strstr(description, kKey);
  return found == nullptr
             ? 1
             : std::max<uint32_t>(std::strtoul(found + std::strlen(kKey), nullptr, 10), 1);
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
  (void)std::snprintf(blas.description, sizeof blas.description, "%s", get_config());
  blas.most_callers = most_callers_in(blas.description);
  return blas;
}

std::optional<OpenBlas> load() try {
  std::string name = os::trusted_variable("LANEMATH_OPENBLAS");
  if (name.empty()) {
    name = os::kOpenBlasName;
  }
  void* library = strcasecmp(name.c_str(), "off") == 0 ? nullptr : os::load_library(name);
  if (library == nullptr) {
    return std::nullopt;
  }
  const std::optional<OpenBlas> blas = examine(library);
  if (!blas) {
    os::unload_library(library);
  }
  return blas;
} catch (const std::exception&) {
  return std::nullopt;  // other threads may be waiting for the search to end
}

// Not a function's static, whose guard a forked child would inherit with nobody to release it.
enum Search : uint32_t { kNotBegun, kUnderWay, kFound, kAbsent };
constinit SharedWord search;
OpenBlas openblas;  // once it is found

constinit SharedWord callers;

void start_afresh() {
  // A library that was half loaded at the fork stays so, and the child does without it.
  const uint32_t state = search.get();
  std::construct_at(&search)->set(state == kUnderWay ? kAbsent : state);
  std::construct_at(&callers);
}

const bool survives_fork = os::call_in_forked_child(start_afresh);

bool is_found() {
  if (search.replace(kNotBegun, kUnderWay)) {
    const std::optional<OpenBlas> blas = load();
    openblas = blas.value_or(OpenBlas{});
    search.set(blas ? kFound : kAbsent);
  }
  search.wait_until([](uint32_t state) { return state != kUnderWay; });
  return search.get() == kFound;
}

void enter() {
  const auto has_room = [](uint32_t count) { return count < openblas.most_callers; };
  uint32_t count = 0;
  do {
    callers.wait_until(has_room);
    count = callers.get();
  } while (!has_room(count) || !callers.replace(count, count + 1));
}

void leave() {
  uint32_t count = 0;
  do {
    count = callers.get();
  } while (!callers.replace(count, count - 1));
}

template <class T>
void multiply(CblasGemm<T>* gemm, const BlasProduct<T>& p) {
  constexpr int kRowMajor = 101;
  const auto form = [](const BlasOperand<T>& operand) { return operand.is_transposed ? 112 : 111; };

  enter();
  // This count belongs to the calling thread alone, so nobody sees it change.
  const int callers_threads = openblas.get_max_threads();
  openblas.set_num_threads(1);
  gemm(kRowMajor, form(p.a), form(p.b), p.rows, p.columns, p.depth, 1, p.a.data, p.a.stride,
       p.b.data, p.b.stride, 0, p.c, p.c_stride);
  openblas.set_num_threads(callers_threads);
  leave();
}

}  // namespace

const char* usable_openblas() {
  // OpenBLAS maps hundreds of megabytes, and tries for ever if it cannot.
  return !os::address_space_limit() && survives_fork && is_found() ? openblas.description : nullptr;
}

void openblas_multiply(const BlasProduct<float>& product) { multiply(openblas.sgemm, product); }

void openblas_multiply(const BlasProduct<double>& product) { multiply(openblas.dgemm, product); }

}  // namespace lanemath
