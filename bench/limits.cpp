// What one core can do. A case's demands name these operations.
#include "bench/plain/limits.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "bench/harness/case.h"

namespace bench {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

void add_arithmetic(const char* operation, const char* probe) {
  add({.family = "limits", .operation = operation, .flops = kProbeOperations})
      .plain([=](Trial& trial) { trial.measure(trial.find<void()>(probe)); });
}

void add_bandwidth(const char* operation, const char* probe, size_t footprint) {
  const size_t bytes = std::max<size_t>(footprint / 1024, 1) * 1024;
  const int passes = static_cast<int>(std::max<size_t>(kMebibyte / bytes, 1));
  add({.family = "limits", .operation = operation, .bytes = static_cast<double>(bytes) * passes})
      .plain([=](Trial& trial) {
        const auto sweep = trial.find<decltype(probe_store)>(probe);
        void* data = std::memset(trial.zeros<char>(bytes), 1, bytes);
        trial.measure([&] { sweep(data, bytes, passes); });
      });
}

// Linux on Arm often reports no caches.
size_t cache_bytes(int name, size_t usual) {
  const long reported = sysconf(name);
  return reported > 0 ? reported : usual;
}

void add_limits_family() {
  add_arithmetic("fma-f32", "probe_f32");
  add_arithmetic("fma-bf16", "probe_bf16");
  add_arithmetic("fma-int8", "probe_int8");

  const size_t l1 = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, kMebibyte / 32);
  const size_t l2 = cache_bytes(_SC_LEVEL2_CACHE_SIZE, kMebibyte / 2);
  const size_t l3 = cache_bytes(_SC_LEVEL3_CACHE_SIZE, 8 * kMebibyte);
  add_bandwidth("read-l1", "probe_read", l1 / 2);
  add_bandwidth("store-l1", "probe_store", l1 / 2);
  add_bandwidth("read-l2", "probe_read", l2 / 4);
  add_bandwidth("read-l3", "probe_read", std::min(4 * l2, l3 / 2));
  add_bandwidth("read-memory", "probe_read", std::clamp(4 * l3, 256 * kMebibyte, 1024 * kMebibyte));
}

const Registration limits_registration(add_limits_family);

}  // namespace
}  // namespace bench
