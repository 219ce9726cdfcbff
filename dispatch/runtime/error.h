// Failures travel as exceptions up to the exports, which turn them into statuses.
#pragma once

#include <cstdint>
#include <locale>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>

namespace lanemath {

// Numbered as the public statuses are.
enum class Failure { invalid_argument = 1, unsupported, out_of_memory, io_error, bad_file };

class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : runtime_error(message), failure_(failure) {}
  [[nodiscard]] Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

// Prints as [2, 3] in a message.
struct ShapeText {
  std::span<const int64_t> extents;
};

inline std::ostream& operator<<(std::ostream& text, ShapeText shape) {
  text << '[';
  for (std::size_t i = 0; i < shape.extents.size(); ++i) {
    text << (i == 0 ? "" : ", ") << shape.extents[i];
  }
  return text << ']';
}

// Throws an Error whose message is the parts, one after another.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Failure failure, const Parts&... parts) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  text.imbue(std::locale::classic());
  (text << ... << parts);
  throw Error(failure, text.str());
}

// Refuses an argument unless `condition` holds. The message is built only then.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail<std::decay_t<const Parts>...>(Failure::invalid_argument, parts...);
  }
}

}  // namespace lanemath
