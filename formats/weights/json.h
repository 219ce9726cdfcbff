// JSON from untrusted text. nlohmann/json parses it, but into this tree: its own allocates while
// being destroyed, which ends the process if memory has run out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/runtime/error.h"

namespace lanemath {

inline constexpr std::size_t kMaxJsonDepth = 16;
inline constexpr std::size_t kMaxJsonValues = 1'000'000;

struct Json {
  // An integer too large for 64 signed bits counts as a real.
  enum class Kind { null, boolean, integer, real, string, array, object };

  Kind kind = Kind::null;
  int64_t integer = 0;  // of a boolean or an integer
  double real = 0;      // of an integer or a real
  std::string text;     // a string's contents, or the spelling of another scalar
  std::string key;      // of a member of an object
  std::vector<Json>
      items;  // an array's elements, or an object's members in the order of their keys

  [[nodiscard]] bool is_count() const { return kind == Kind::integer && integer >= 0; }

  // The member of an object, or null.
  [[nodiscard]] const Json* find(std::string_view name) const;
};

// Fails with `failure` on bad syntax, a repeated key or a passed limit. `what` names the text.
Json parse_json(std::string_view text, Failure failure, std::string_view what);

// In both, a byte that is not part of valid UTF-8 becomes U+FFFD.
std::string to_json_string(const std::string& text);
std::string valid_utf8(std::string_view text);

// The shortest text that gives a finite number back.
std::string to_json_number(double number);

}  // namespace lanemath
