#include "formats/weights/stored_types.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

namespace lanemath {
namespace {

struct Float16 {
  uint16_t bits;

  explicit operator float() const {
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t exponent = (bits >> 10) & 0x1FU;
    const uint32_t fraction = bits & 0x3FFU;
    if (exponent == 0) {
      const float denormal = static_cast<float>(fraction) * 0x1p-24F;
      return sign == 0 ? denormal : -denormal;
    }
    const uint32_t rebiased = exponent == 0x1F ? 0xFF : exponent - 15 + 127;
    return std::bit_cast<float>(sign | rebiased << 23 | fraction << 13);
  }
};

struct BrainFloat16 {
  uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

// The upper half of a Float16.
struct Float8E5M2 {
  uint8_t bits;

  explicit operator float() const {
    return static_cast<float>(Float16{static_cast<uint16_t>(bits << 8)});
  }
};

// It has no infinities: the largest exponent holds numbers too, except for one NaN.
struct Float8E4M3 {
  uint8_t bits;

  explicit operator float() const {
    if ((bits & 0x7F) == 0x7F) {
      return std::numeric_limits<float>::quiet_NaN();
    }
    const Float16 same_fields{static_cast<uint16_t>((bits & 0x80) << 8 | (bits & 0x7F) << 7)};
    return static_cast<float>(same_fields) * 0x1p8F;  // the exponents' biases are 15 and 7
  }
};

template <class Element>
void to_floats(const std::byte* elements, std::ptrdiff_t step, std::ptrdiff_t count, float* values,
               std::ptrdiff_t value_step) {
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    Element element{};
    std::memcpy(&element, elements + i * step, sizeof element);
    values[i * value_step] = static_cast<float>(element);
  }
}

constexpr auto kTypes = std::to_array<StoredType>({
    {"I8", 1, nullptr},
    {"U8", 1, nullptr},
    {"I16", 2, nullptr},
    {"U16", 2, nullptr},
    {"I32", 4, nullptr},
    {"U32", 4, nullptr},
    {"I64", 8, nullptr},
    {"U64", 8, nullptr},
    {"F32", 4, to_floats<float>},
    {"F64", 8, to_floats<double>},
    {"F16", 2, to_floats<Float16>},
    {"BF16", 2, to_floats<BrainFloat16>},
    {"F8_E4M3", 1, to_floats<Float8E4M3>},
    {"F8_E5M2", 1, to_floats<Float8E5M2>},
});
constexpr std::size_t kTypesOnlyInFiles = 2;

}  // namespace

std::span<const StoredType> stored_types() {
  return std::span(kTypes).first(kTypes.size() - kTypesOnlyInFiles);
}

const StoredType* find_stored_type(std::string_view name) {
  for (const StoredType& type : kTypes) {
    if (type.name == name) {
      return &type;
    }
  }
  return nullptr;
}

}  // namespace lanemath
