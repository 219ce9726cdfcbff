// Structs that start with their own size, and so can gain fields at the end. A program passes the
// size that its headers had, and only that much of its struct is read or written.
#pragma once

#include <lanemath/lanemath.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "capi/arguments.h"

namespace lanemath {

// The sizes that releases have had. Today's size is accepted whether or not it is listed.
template <class Struct>
inline constexpr std::array<std::size_t, 0> kReleasedSizes{};

template <>
inline constexpr std::array kReleasedSizes<lanemath_linear_config>{40U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_linear_io>{56U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_linear_options>{16U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_model_info>{72U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_optimizer_options>{88U, 104U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_rnn_config>{120U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_rnn_io>{120U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_rnn_options>{32U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_sru_config>{96U, 112U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_sru_io>{80U, 104U};
template <>
inline constexpr std::array kReleasedSizes<lanemath_sru_options>{32U};

template <class Struct>
std::size_t callers_size(const Struct* pointer, const char* name) {
  require(pointer != nullptr, name, " is null");
  std::size_t size = 0;
  std::memcpy(&size, pointer, sizeof size);
  require(size == sizeof(Struct) || std::ranges::count(kReleasedSizes<Struct>, size) > 0, name,
          "->struct_size is ", size, "; this release expects ", sizeof(Struct));
  return size;
}

// The fields that the caller's struct lacks come out as zeros, so zero is every field's default.
template <class Struct>
Struct read_struct(const Struct* pointer, const char* name) {
  Struct value{};
  std::memcpy(&value, pointer, callers_size(pointer, name));
  return value;
}

template <class Struct>
void write_struct(Struct* pointer, const char* name, Struct value) {
  value.struct_size = callers_size(pointer, name);
  std::memcpy(pointer, &value, value.struct_size);
}

template <class Options>
Options options_or_defaults(const Options* options) {
  return options == nullptr ? Options{} : read_struct(options, "options");
}

}  // namespace lanemath
