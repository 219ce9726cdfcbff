// Which products reach OpenBLAS, and what that does to the process. Each scenario runs in a child,
// so that it is the first to need OpenBLAS.
#include <dlfcn.h>
#include <lanemath/tensor.h>
#include <omp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/openblas/mock.h"
#include "tests/support/huge_zeros.h"
#include "tests/support/values.h"

// Catch2 cannot report from a child, so there a failure prints its line and exits.
#define EXPECT(condition) expect(condition, #condition, __LINE__)

using namespace lanemath::test;

namespace {

constexpr int64_t kLarge = 1024;
constexpr int64_t kLargeDouble = 2048;
constexpr int kAbsent = 77;
constexpr const char* kSystemOpenBlas = "libopenblas.so.0";

void expect(bool holds, const char* condition, int line) {
  if (!holds) {
    (void)std::fprintf(stderr, "%s:%d: expected %s\n", __FILE__, line, condition);
    _exit(EXIT_FAILURE);
  }
}

using Environment = std::map<std::string, std::string>;

// The child's exit status, or -1 if it crashed or hung.
int in_child(const Environment& environment, const std::function<void()>& scenario) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    setenv("LANEMATH_OPENBLAS", MOCK_OPENBLAS, 1);
    unsetenv("OPENBLAS_CORETYPE");
    for (const auto& [name, value] : environment) {
      setenv(name.c_str(), value.c_str(), 1);
    }
    scenario();
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool is_loaded(const char* library) { return dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

template <class T = float>
struct Square {
  explicit Square(int64_t n = kLarge, T value = 0) : shape{n, n}, values(n * n, value) {}

  lanemath_tensor view() {
    const lanemath_dtype dtype = std::is_integral_v<T> ? LANEMATH_INT8
                                 : sizeof(T) == 4      ? LANEMATH_FLOAT32
                                                       : LANEMATH_FLOAT64;
    return {values.data(), dtype, 2, shape, strides.empty() ? nullptr : strides.data()};
  }

  int64_t shape[2];
  std::vector<int64_t> strides;
  std::vector<T> values;
};

template <class T = float>
std::vector<T> product(const lanemath_tensor& a, const lanemath_tensor& b) {
  Square<T> c(a.shape[0]);
  const lanemath_tensor out = c.view();
  EXPECT(lanemath_dot(&a, &b, &out) == LANEMATH_OK);
  return std::move(c.values);
}

// The first element of a product of ones: n from our own GEMM, or the mock's mark.
template <class T = float>
T corner(int64_t n = kLarge) {
  Square<T> ones(n, 1);
  return product<T>(ones.view(), ones.view())[0];
}

void expect_own_route() {
  EXPECT(corner() == kLarge);
  EXPECT(lanemath_openblas() == nullptr);
  EXPECT(!is_loaded(MOCK_OPENBLAS));
}

// Bit for bit what OpenBLAS gives, and close to the truth, with either operand transposed.
void expect_openblas_results(unsigned seed) {
  using Sgemm = void(int, int, int, int, int, int, float, const float*, int, const float*, int,
                     float, float*, int);
  Random random(seed);
  Square a;
  Square b;
  a.values = random.values(a.values.size());
  b.values = random.values(b.values.size());
  const bool a_is_transposed = seed % 2 == 1;
  (a_is_transposed ? a : b).strides = {1, kLarge};
  const std::vector<float> got = product(a.view(), b.view());

  auto* sgemm = reinterpret_cast<Sgemm*>(
      dlsym(dlopen(kSystemOpenBlas, RTLD_LAZY | RTLD_NOLOAD), "cblas_sgemm"));
  EXPECT(sgemm != nullptr);
  std::vector<float> want(got.size());
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  sgemm(101, a_is_transposed ? 112 : 111, a_is_transposed ? 111 : 112, kLarge, kLarge, kLarge, 1,
        a.values.data(), kLarge, b.values.data(), kLarge, 0, want.data(), kLarge);
  omp_set_num_threads(threads);
  const Tolerance tolerance{lanemath_get_num_threads() == 1 ? 0 : 1e-3, 0};
  EXPECT(
      std::ranges::equal(got, want, [&](float x, float y) { return is_close(x, y, tolerance); }));
}

}  // namespace

TEST_CASE("only large float and double products load OpenBLAS and go to it", "[openblas]") {
  CHECK(in_child({}, [] {
          EXPECT(corner(256) == 256);
          EXPECT(corner<int8_t>(kLarge + 1) == 1);
          EXPECT(!is_loaded(MOCK_OPENBLAS));
          EXPECT(corner() == kMockMark);
          EXPECT(corner<double>(kLargeDouble) == kMockMark);
          EXPECT(std::string(lanemath_openblas()) == "Mock MAX_THREADS=2");
        }) == 0);
}

TEST_CASE("our own GEMM takes over from an OpenBLAS that will not do", "[openblas]") {
  const Environment environment = GENERATE(
      Environment{{"LANEMATH_OPENBLAS", "off"}}, Environment{{"LANEMATH_OPENBLAS", "libabsent.so"}},
      Environment{{"LANEMATH_OPENBLAS", "libm.so.6"}}, Environment{{"MOCK_FLAVOUR", "0"}},
      Environment{{"MOCK_FLAVOUR", "1"}}, Environment{{"MOCK_CONFIG", "Mock USE64BITINT"}});
  CAPTURE(environment.begin()->first, environment.begin()->second);
  CHECK(in_child(environment, expect_own_route) == 0);
}

#ifdef __x86_64__
TEST_CASE("our own GEMM takes over from an OpenBLAS with narrower vectors", "[openblas]") {
  CHECK(in_child({{"MOCK_CORE", "Prescott"}}, expect_own_route) == 0);
}
#endif

TEST_CASE("OpenBLAS is not loaded under a limit on memory", "[openblas]") {
  const auto resource = GENERATE(RLIMIT_AS, RLIMIT_DATA);
  CHECK(in_child({}, [&] {
          const rlimit limit{rlim_t{1} << 50, RLIM_INFINITY};  // leaves room for a sanitizer
          EXPECT(setrlimit(resource, &limit) == 0);
          expect_own_route();
        }) == 0);
}

TEST_CASE("strides that OpenBLAS cannot take stay with our own GEMM", "[openblas][huge]") {
  CHECK(in_child({}, [] {
          Square<float> ones(kLarge, 1);
          Square<float> repeated(kLarge, 1);
          repeated.strides = {0, 1};
          EXPECT(product(repeated.view(), ones.view())[0] == kLarge);

          constexpr int64_t kFar = int64_t{1} << 31;
          const auto zeros = huge_zeros(kLarge * kFar);
          zeros[0] = 3;
          const int64_t strides[] = {kFar, 1};
          const lanemath_tensor far{zeros.get(), LANEMATH_FLOAT32, 2, ones.shape, strides};
          EXPECT(product(far, ones.view())[0] == 3);
        }) == 0);
}

TEST_CASE("each of our threads calls OpenBLAS once, and the host's count stays", "[openblas]") {
  CHECK(in_child({}, [] {
          omp_set_num_threads(5);
          Square<float> ones(kLarge, 1);
          for (const int threads : {1, 4}) {
            lanemath_set_num_threads(threads);
            EXPECT(std::ranges::count(product(ones.view(), ones.view()), kMockMark) == threads);
            EXPECT(omp_get_max_threads() == 5);
          }
        }) == 0);
}

TEST_CASE("64 callers never crowd OpenBLAS", "[openblas]") {
  CHECK(in_child({}, [] {
          Square<float> ones(kLarge, 1);
          const lanemath_tensor input = ones.view();
          std::vector<std::jthread> callers;
          while (callers.size() < 64) {
            callers.emplace_back([&] {
              const auto c = huge_zeros(kLarge * kLarge);
              const lanemath_tensor out{c.get(), LANEMATH_FLOAT32, 2, ones.shape, nullptr};
              EXPECT(lanemath_dot(&input, &input, &out) == LANEMATH_OK && c[0] == kMockMark);
            });
          }
        }) == 0);
}

TEST_CASE("a child that is forked while OpenBLAS loads does without it", "[openblas]") {
  const auto scenario = [] {
    int gate[2];
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, gate) == 0);
    setenv("MOCK_GATE", std::to_string(gate[1]).c_str(), 1);
    const std::jthread first([] { EXPECT(corner() == kMockMark); });
    char byte = 0;
    EXPECT(read(gate[0], &byte, 1) == 1);
    EXPECT(in_child({}, [] { EXPECT(lanemath_openblas() == nullptr); }) == 0);
    const std::jthread second([] { EXPECT(lanemath_openblas() != nullptr); });
    EXPECT(write(gate[0], &byte, 1) == 1);
  };
  CHECK(in_child({}, scenario) == 0);
}

TEST_CASE("a product is cut the same way for OpenBLAS when it gets no team", "[openblas]") {
  const auto scenario = [] {
    lanemath_set_num_threads(2);
    Square ones(kLarge, 1.0F);
    const auto marks = [&] {
      return std::ranges::count(product(ones.view(), ones.view()), kMockMark);
    };
    EXPECT(marks() == 2);
#pragma omp parallel num_threads(1)
    EXPECT(marks() == 2);
  };
  CHECK(in_child({}, scenario) == 0);
}

TEST_CASE("the real OpenBLAS gives right answers, on both sides of a fork", "[openblas]") {
  const int status = in_child({{"LANEMATH_OPENBLAS", ""}}, [] {
    if (lanemath_openblas() == nullptr) {
      _exit(kAbsent);
    }
    const auto get_num_threads = reinterpret_cast<int (*)()>(
        dlsym(dlopen(kSystemOpenBlas, RTLD_LAZY | RTLD_NOLOAD), "openblas_get_num_threads"));
    const int hosts_threads = get_num_threads();
    lanemath_set_num_threads(1);
    expect_openblas_results(0);
    lanemath_set_num_threads(2);
    expect_openblas_results(1);
    EXPECT(in_child({}, [] { expect_openblas_results(2); }) == 0);
    EXPECT(corner<double>(kLargeDouble) == kLargeDouble);
    EXPECT(get_num_threads() == hosts_threads);
  });
  if (status == kAbsent) {
    WARN("skipped: there is no OpenMP flavour of OpenBLAS that knows this CPU");
  } else {
    CHECK(status == 0);
  }
}
