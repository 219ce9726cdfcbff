#include <lanemath/core.h>

#include <array>
#include <cstdio>

#include "capi/guard.h"
#include "dispatch/runtime/borrowed_memory.h"
#include "dispatch/runtime/error.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/thread_count.h"

using namespace lanemath;

namespace {

const auto extensions = []() noexcept {
  const auto [int8, bf16] = extension_names(active_isa());
  const char* gap = *int8 != '\0' && *bf16 != '\0' ? " " : "";
  std::array<char, 32> text{};
  (void)std::snprintf(text.data(), text.size(), "%s%s%s", int8, gap, bf16);
  return text;
}();

}  // namespace

const char* lanemath_version() { return LANEMATH_VERSION; }

const char* lanemath_isa() { return name_of(active_isa().level); }

const char* lanemath_isa_extensions() { return extensions.data(); }

const char* lanemath_last_error() { return last_error(); }

lanemath_status lanemath_set_num_threads(int count) {
  return guarded(__func__, [&] {
    require(count >= 0 && count <= kMaxThreads, "count is ", count, "; expected 0 to ",
            kMaxThreads);
    set_thread_limit(count);
    free_spare_memory();  // its sizes were for the old count
  });
}

int lanemath_get_num_threads() { return thread_limit(); }
