// Walks protobuf messages that lie in a file. protozero decodes each field's head from a small
// window, so the tensors between them are stepped over and never read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "dispatch/runtime/sizes.h"
#include "formats/weights/byte_source.h"

namespace lanemath::onnx {

inline constexpr std::size_t kMaxNameBytes = std::size_t{64} << 10;

struct Field {
  enum class Type { varint, fixed, delimited };

  uint32_t tag = 0;
  Type type = Type::varint;
  int64_t value = 0;  // of a varint
  Range bytes{};      // of the others, in the file
};

class Wire {
 public:
  explicit Wire(Source source) : source_(std::move(source)) {}

  [[nodiscard]] const Source& source() const { return source_; }

  void for_each_field(Range message, const std::function<void(const Field&)>& visit);

  // These refuse a field of another type.
  [[nodiscard]] Range message(const Field& field) const;
  [[nodiscard]] int64_t integer(const Field& field) const;
  void for_each_integer(const Field& field, const std::function<void(int64_t)>& visit);

  // These give valid UTF-8. A name past the limit is refused; of a word, which may be any text or
  // data, only the start is kept.
  std::string text(const Field& field);
  std::string word(const Field& field);

  // A StringStringEntryProto.
  std::pair<std::string, std::string> entry(const Field& field);

  [[noreturn]] void refuse(std::string_view cause) const;
  void require_within(std::size_t count, std::size_t limit, const char* things) const;

 private:
  Field next(Range& rest);
  int64_t next_varint(Range& rest);

  std::string read(Range range);
  [[nodiscard]] bool is_in_window(Range range) const;

  // The start of a range, which is enough for a field's head.
  std::string_view peek(Range range);

  Source source_;
  std::string window_;
  std::size_t window_start_ = 0;
};

}  // namespace lanemath::onnx
