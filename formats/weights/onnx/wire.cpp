#include "formats/weights/onnx/wire.h"

#include <algorithm>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"

namespace lanemath::onnx {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{16} << 10;

std::string at_byte(std::size_t offset) { return " at byte " + std::to_string(offset); }

}  // namespace

void Wire::for_each_field(Range message, const std::function<void(const Field&)>& visit) {
  while (message.size() > 0) {
    visit(next(message));
  }
}

Range Wire::message(const Field& field) const {
  if (field.type != Field::Type::delimited) {
    refuse("a number stands where a message or a text belongs" + at_byte(field.bytes.begin));
  }
  return field.bytes;
}

int64_t Wire::integer(const Field& field) const {
  if (field.type != Field::Type::varint) {
    refuse("a whole number is missing" + at_byte(field.bytes.begin));
  }
  return field.value;
}

std::string Wire::text(const Field& field) {
  require_within(message(field).size(), kMaxNameBytes, "bytes in one name");
  const std::string name = read(field.bytes);
  if (name.find('\0') != std::string::npos) {
    refuse("the name" + at_byte(field.bytes.begin) + " has a zero byte");
  }
  return valid_utf8(name);
}

std::string Wire::word(const Field& field) {
  constexpr std::size_t kLongestWord = 64;
  const Range bytes = message(field);
  return valid_utf8(read({bytes.begin, bytes.begin + std::min(bytes.size(), kLongestWord)}));
}

void Wire::for_each_integer(const Field& field, const std::function<void(int64_t)>& visit) {
  if (field.type != Field::Type::delimited) {
    visit(integer(field));
    return;
  }
  for (Range rest = field.bytes; rest.size() > 0;) {
    visit(next_varint(rest));
  }
}

std::pair<std::string, std::string> Wire::entry(const Field& field) {
  enum Tag { key = 1, value };
  std::pair<std::string, std::string> entry;
  for_each_field(message(field), [&](const Field& part) {
    if (part.tag == key) {
      entry.first = text(part);
    } else if (part.tag == value) {  // which may be a whole vocabulary, so it has no limit
      entry.second = valid_utf8(read(message(part)));
    }
  });
  return entry;
}

void Wire::refuse(std::string_view cause) const {
  fail(Failure::bad_file, source_->name(), " is a damaged or truncated ONNX file: ", cause);
}

void Wire::require_within(std::size_t count, std::size_t limit, const char* things) const {
  if (count > limit) {
    fail(Failure::bad_file, source_->name(), " has more ", things, " than the limit of ", limit);
  }
}

Field Wire::next(Range& rest) {
  const std::size_t start = rest.begin;
  const std::string_view head = peek(rest);
  protozero::pbf_reader reader(head.data(), head.size());
  try {
    reader.next();
  } catch (const protozero::exception&) {
    refuse("no field starts" + at_byte(start));
  }
  rest.begin += head.size() - reader.length();

  Field field{.tag = reader.tag(), .type = Field::Type::fixed};
  std::size_t size = 0;
  switch (reader.wire_type()) {
    case protozero::pbf_wire_type::varint:
      field.type = Field::Type::varint;
      field.value = next_varint(rest);
      break;
    case protozero::pbf_wire_type::length_delimited:
      field.type = Field::Type::delimited;
      size = static_cast<std::size_t>(next_varint(rest));
      break;
    case protozero::pbf_wire_type::fixed32:
      size = sizeof(uint32_t);
      break;
    default:
      size = sizeof(uint64_t);
  }
  if (size > rest.size()) {
    refuse("the field" + at_byte(start) + " is longer than what holds it");
  }
  field.bytes = {rest.begin, rest.begin + size};
  rest.begin += size;
  return field;
}

int64_t Wire::next_varint(Range& rest) {
  const std::string_view head = peek(rest);
  const char* cursor = head.data();
  try {
    const uint64_t value = protozero::decode_varint(&cursor, head.data() + head.size());
    rest.begin += static_cast<std::size_t>(cursor - head.data());
    return static_cast<int64_t>(value);
  } catch (const protozero::exception&) {
    refuse("the number" + at_byte(rest.begin) + " has no end");
  }
}

std::string Wire::read(Range range) {
  return is_in_window(range) ? window_.substr(range.begin - window_start_, range.size())
                             : source_->read_text(range.begin, range.size());
}

bool Wire::is_in_window(Range range) const {
  return range.begin >= window_start_ && range.end <= window_start_ + window_.size();
}

std::string_view Wire::peek(Range range) {
  const std::size_t size = std::min<std::size_t>(range.size(), protozero::max_varint_length);
  if (!is_in_window({range.begin, range.begin + size})) {
    window_ =
        source_->read_text(range.begin, std::min(kWindowBytes, source_->size() - range.begin));
    window_start_ = range.begin;
  }
  return std::string_view(window_).substr(range.begin - window_start_, size);
}

}  // namespace lanemath::onnx
