#include "formats/weights/onnx/wire.h"

#include <cstring>
#include <protozero/exception.hpp>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>
#include <span>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"

namespace lanemath::onnx {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{16} << 10;

std::string at_byte(std::size_t offset) { return " at byte " + std::to_string(offset); }

}  // namespace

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

void Wire::append_floats(const Field& field, std::vector<float>& floats) {
  const bool is_one = field.type == Field::Type::fixed && field.bytes.size() == sizeof(float);
  const bool is_packed =
      field.type == Field::Type::delimited && field.bytes.size() % sizeof(float) == 0;
  if (!is_one && !is_packed) {
    refuse("a float is missing" + at_byte(field.bytes.begin));
  }
  for (std::size_t at = field.bytes.begin; at < field.bytes.end; at += sizeof(float)) {
    std::memcpy(&add(floats), view({at, at + sizeof(float)}).data(), sizeof(float));
  }
}

std::string Wire::name(const Field& field) {
  require_within(message(field).size(), kMaxNameBytes, "bytes in one name");
  const std::string_view name = view(field.bytes);
  if (name.find('\0') != std::string_view::npos) {
    refuse("the name" + at_byte(field.bytes.begin) + " has a zero byte");
  }
  return valid_utf8(name);
}

std::string Wire::text(const Field& field) { return valid_utf8(view(message(field))); }

std::pair<std::string, std::string> Wire::entry(const Field& field) {
  enum Tag { key = 1, value };
  std::pair<std::string, std::string> entry;
  count_memory(2 * sizeof entry);  // with its place in a map
  for_each_field(message(field), [&](const Field& part) {
    if (part.tag == key) {
      entry.first = name(part);
    } else if (part.tag == value) {
      entry.second = text(part);
    }
  });
  return entry;
}

std::string_view Wire::view(Range range) {
  if (range.begin < window_start_ || range.end > window_start_ + window_.size()) {
    window_.resize(std::max(range.size(), std::min(kWindowBytes, source_->size() - range.begin)));
    window_start_ = range.begin;
    source_->read(range.begin, std::as_writable_bytes(std::span(window_)));
  }
  return {window_.data() + (range.begin - window_start_), range.size()};
}

void Wire::count_memory(std::size_t bytes) {
  memory_ += bytes;
  if (memory_ > kMaxDescriptionBytes) {
    fail(Failure::bad_file, source_->name(),
         " has so many nodes, names and attributes that they pass the limit of ",
         kMaxDescriptionBytes >> 20, " MiB in memory");
  }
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
  using protozero::pbf_wire_type;
  constexpr int kTypeBits = 3;
  Field field{.type = Field::Type::fixed, .start = rest.begin};
  const auto head = static_cast<uint64_t>(next_varint(rest));
  field.tag = static_cast<uint32_t>(head >> kTypeBits);
  const bool has_tag = field.tag != 0 && head <= UINT32_MAX;
  uint64_t size = 0;
  switch (has_tag ? static_cast<pbf_wire_type>(head % (1U << kTypeBits)) : pbf_wire_type::unknown) {
    case pbf_wire_type::varint:
      field.type = Field::Type::varint;
      field.value = next_varint(rest);
      break;
    case pbf_wire_type::length_delimited:
      field.type = Field::Type::delimited;
      size = static_cast<uint64_t>(next_varint(rest));
      break;
    case pbf_wire_type::fixed32:
      size = sizeof(uint32_t);
      break;
    case pbf_wire_type::fixed64:
      size = sizeof(uint64_t);
      break;
    default:
      refuse("no field starts" + at_byte(field.start));
  }
  if (size > rest.size()) {
    refuse("the field" + at_byte(field.start) + " is longer than what holds it");
  }
  field.bytes = {rest.begin, rest.begin + static_cast<std::size_t>(size)};
  rest.begin = field.bytes.end;
  return field;
}

int64_t Wire::next_varint(Range& rest) {
  const std::size_t longest = std::min<std::size_t>(rest.size(), protozero::max_varint_length);
  const std::string_view head = view({rest.begin, rest.begin + longest});
  const char* cursor = head.data();
  try {
    const uint64_t value = protozero::decode_varint(&cursor, head.data() + head.size());
    rest.begin += static_cast<std::size_t>(cursor - head.data());
    return static_cast<int64_t>(value);
  } catch (const protozero::exception&) {
    refuse("the number" + at_byte(rest.begin) + " has no end");
  }
}

}  // namespace lanemath::onnx
