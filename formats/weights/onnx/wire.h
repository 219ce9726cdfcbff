// Walks protobuf messages that lie in a file. The fields' heads are decoded from a small window, so
// the tensors between them are stepped over and never read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dispatch/runtime/sizes.h"
#include "formats/weights/byte_source.h"

namespace lanemath::onnx {

inline constexpr std::size_t kMaxNameBytes = std::size_t{64} << 10;

// Two bytes of a file can stand for a node or an attribute, which takes a hundred times as many in
// memory. This holds the most nodes that a model may have, with a few names and an attribute each.
inline constexpr std::size_t kMaxDescriptionBytes = std::size_t{512} << 20;

struct Field {
  enum class Type { varint, fixed, delimited };

  uint32_t tag = 0;
  Type type = Type::varint;
  int64_t value = 0;      // of a varint
  Range bytes{};          // of the others, in the file
  std::size_t start = 0;  // of its head
};

class Wire {
 public:
  explicit Wire(Source source) : source_(std::move(source)) {}

  [[nodiscard]] const Source& source() const { return source_; }

  template <class Visit>
  void for_each_field(Range message, const Visit& visit) {
    while (message.size() > 0) {
      visit(next(message));
    }
  }

  // These refuse a field of another type.
  [[nodiscard]] Range message(const Field& field) const;
  [[nodiscard]] int64_t integer(const Field& field) const;
  void append_floats(const Field& field, std::vector<float>& floats);

  template <class Visit>
  void for_each_integer(const Field& field, const Visit& visit) {
    if (field.type != Field::Type::delimited) {
      visit(integer(field));
      return;
    }
    for (Range rest = field.bytes; rest.size() > 0;) {
      visit(next_varint(rest));
    }
  }

  // These give valid UTF-8. A name has a limit and no zero byte; a text may be a whole vocabulary.
  std::string name(const Field& field);
  std::string text(const Field& field);

  // A StringStringEntryProto.
  std::pair<std::string, std::string> entry(const Field& field);

  // It lasts until the next call.
  std::string_view view(Range range);

  // Appends an element to a list, whose memory counts towards the limit.
  template <class Element>
  Element& add(std::vector<Element>& list) {
    if (list.size() == list.capacity()) {
      const std::size_t more = std::max<std::size_t>(list.size(), 1);
      count_memory(more * sizeof(Element));
      list.reserve(list.size() + more);
    }
    return list.emplace_back();
  }
  void count_memory(std::size_t bytes);

  [[noreturn]] void refuse(std::string_view cause) const;
  void require_within(std::size_t count, std::size_t limit, const char* things) const;

 private:
  Field next(Range& rest);
  int64_t next_varint(Range& rest);

  Source source_;
  std::string window_;
  std::size_t window_start_ = 0;
  std::size_t memory_ = 0;
};

}  // namespace lanemath::onnx
