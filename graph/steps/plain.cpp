#include "graph/steps/plain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "dispatch/runtime/resolver.h"

namespace lanemath::graph {
namespace {

using std::ptrdiff_t;

struct Truth {
  uint8_t byte;

  template <class T>
  explicit Truth(T value) : byte(value != 0) {}
  explicit operator float() const { return static_cast<float>(std::min<int>(byte, 1)); }
};

// A float16 or a bfloat16, by the bits of its fraction.
template <int fraction_bits>
struct Short {
  static constexpr int kShift = 23 - fraction_bits;
  static constexpr int kBias = (1 << (14 - fraction_bits)) - 1;
  static constexpr uint32_t kInfinity = 0x7FFF >> fraction_bits << fraction_bits;
  static constexpr uint32_t kRebias = uint32_t{127 - kBias} << 23;
  static constexpr uint32_t kFloatInfinity = 0x7F800000;
  // Only a float16's denormals are normal floats. They are multiples of this one's last place.
  static constexpr float kDenormalRounder = 0.5F;

  uint16_t bits;

  explicit Short(float value) {
    const auto magnitude = std::bit_cast<uint32_t>(std::abs(value));
    const uint32_t half = (1U << (kShift - 1)) - 1 + (magnitude >> kShift & 1);
    uint32_t narrow = std::min((magnitude - kRebias + half) >> kShift, kInfinity);
    if (magnitude > kFloatInfinity) {
      narrow = 0x7FFF;
    } else if (kRebias != 0 && magnitude < kRebias + (1U << 23)) {
      narrow = std::bit_cast<uint32_t>(std::abs(value) + kDenormalRounder) -
               std::bit_cast<uint32_t>(kDenormalRounder);
    }
    bits = static_cast<uint16_t>(narrow | (std::signbit(value) ? 0x8000 : 0));
  }

  explicit operator float() const {
    const uint32_t narrow = bits & 0x7FFFU;
    const uint32_t normal =
        narrow >= kInfinity ? narrow << kShift | kFloatInfinity : (narrow << kShift) + kRebias;
    const float denormal =
        std::bit_cast<float>(std::bit_cast<uint32_t>(kDenormalRounder) + narrow) - kDenormalRounder;
    const bool is_denormal = kRebias != 0 && narrow < (1U << fraction_bits);
    return std::bit_cast<float>((is_denormal ? std::bit_cast<uint32_t>(denormal) : normal) |
                                (bits ^ narrow) << 16);
  }
};

template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_class_v<From>) {
    return converted<To>(static_cast<float>(value));
  } else if constexpr (std::is_integral_v<To> && sizeof(To) <= 4 &&
                       std::is_floating_point_v<From>) {
    return static_cast<To>(static_cast<int32_t>(std::abs(value) < 0x1p31F ? value : -0x1p31F));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return static_cast<To>(std::abs(value) < 0x1p63F ? static_cast<int64_t>(value) : INT64_MIN);
  } else if constexpr (std::is_class_v<To> && !std::is_same_v<To, Truth>) {
    return To(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <class T>
T& element(const Block& block, void* const* operands, size_t index, size_t row, size_t column) {
  return static_cast<T*>(operands[index])[static_cast<ptrdiff_t>(row) * block.row[index] +
                                          static_cast<ptrdiff_t>(column) * block.column[index]];
}

struct First {
  template <class T>
  T operator()(T x, T /*y*/, T /*z*/) const {
    return x;
  }
};

// With the usual strides as constants, the compiler can use vectors.
template <class To, class From, class Function, bool y_moves>
void each_in_order(To* result, const From* x, const From* y, const From* z, size_t columns) {
  for (size_t c = 0; c < columns; ++c) {
    result[c] = converted<To>(Function{}(x[c], y[y_moves ? c : 0], z[c]));
  }
}

// An operand that a step lacks repeats its first argument.
template <class To, class From, class Function>
void each(const Block& block, void* const* operands, size_t rows, size_t columns) {
  const Block strides = block;  // which a store of bytes cannot change
  const auto* steps = strides.column;
  const bool is_in_order = steps[0] == 1 && steps[1] == 1 && (steps[2] | 1) == 1 && steps[3] == 1;
  const auto in_order = steps[2] == 1
                            ? each_in_order<To, From, Function, true>
                            : each_in_order<To, From, Function, std::is_same_v<Function, First>>;
  for (size_t r = 0; r < rows; ++r) {
    const auto row = [&](size_t i) { return &element<From>(strides, operands, i, r, 0); };
    if (is_in_order) {
      in_order(&element<To>(strides, operands, 0, r, 0), row(1), row(2), row(3), columns);
      continue;
    }
    for (size_t c = 0; c < columns; ++c) {
      const auto argument = [&](size_t i) { return element<From>(strides, operands, i, r, c); };
      element<To>(strides, operands, 0, r, c) =
          converted<To>(Function{}(argument(1), argument(2), argument(3)));
    }
  }
}

template <class Visit>
BlockKernel with_working_type(Type type, Visit visit) {
  if (type == Type::int64) {
    return visit(std::type_identity<int64_t>{});
  }
  return type == Type::float64 ? visit(std::type_identity<double>{})
                               : visit(std::type_identity<float>{});
}

template <class Visit>
BlockKernel with_type(Type type, Visit visit) {
  // clang-format off
  switch (type) {
    case Type::int8: return visit(std::type_identity<int8_t>{});
    case Type::uint8: return visit(std::type_identity<uint8_t>{});
    case Type::int32: return visit(std::type_identity<int32_t>{});
    case Type::float16: return visit(std::type_identity<Short<10>>{});
    case Type::bfloat16: return visit(std::type_identity<Short<7>>{});
    case Type::boolean: return visit(std::type_identity<Truth>{});
    default: return with_working_type(type, visit);
  }
  // clang-format on
}

// The type in which sums and products wrap.
template <class T>
auto ring(T value) {
  return static_cast<std::conditional_t<std::is_integral_v<T>, uint64_t, T>>(value);
}

template <class T>
T sum(T x, T y) {
  return static_cast<T>(ring(x) + ring(y));
}

template <class T>
T product(T x, T y) {
  return static_cast<T>(ring(x) * ring(y));
}

template <class T>
T quotient(T x, T y) {
  if (std::is_integral_v<T> && (y == 0 || y == -1)) {
    return product(x, y);
  }
  return x / y;
}

template <class T>
T remainder(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return y == 0 || y == -1 ? 0 : x % y;
  } else {
    return std::fmod(x, y);  // which is exact, and so the same everywhere
  }
}

template <class T>
T modulo(T x, T y) {
  const T rest = remainder(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class T>
T least(T x, T y) {
  return std::isnan(x) || x < y ? x : y;
}

template <class T>
T most(T x, T y) {
  return std::isnan(x) || x > y ? x : y;
}

// For a whole exponent, by squaring.
template <class T>
T power(T base, T exponent) {
  T result = 1;
  const auto whole = converted<int64_t>(exponent);
  for (uint64_t bits = whole < 0 ? 0 - ring(whole) : ring(whole); bits != 0; bits >>= 1) {
    result = (bits & 1) != 0 ? product(result, base) : result;
    base = product(base, base);
  }
  return whole < 0 ? quotient<T>(1, result) : result;
}

template <class T, class Function>
constexpr BlockKernel kernel_of(Function /*unused*/) {
  return each<T, T, Function>;
}

template <class T>
BlockKernel map_in(Map function) {
  // clang-format off
  switch (function) {
    case Map::negate: return kernel_of<T>([](T x, T, T) { return product<T>(x, -1); });
    case Map::abs: return kernel_of<T>([](T x, T, T) { return product<T>(x, std::signbit(x) ? -1 : 1); });
    case Map::sign: return kernel_of<T>([](T x, T, T) { return x > 0 ? T{1} : x < 0 ? T{-1} : x; });
    case Map::square: return kernel_of<T>([](T x, T, T) { return product(x, x); });
    case Map::sqrt: return kernel_of<T>([](T x, T, T) { return std::sqrt(x); });
    case Map::floor: return kernel_of<T>([](T x, T, T) { return std::floor(x); });
    case Map::ceil: return kernel_of<T>([](T x, T, T) { return std::ceil(x); });
    case Map::round: return kernel_of<T>([](T x, T, T) { return std::nearbyint(x); });
    case Map::relu: return kernel_of<T>([](T x, T, T) { return most<T>(x, 0); });
    case Map::add: return kernel_of<T>([](T x, T y, T) { return sum(x, y); });
    case Map::subtract: return kernel_of<T>([](T x, T y, T) { return sum(x, product<T>(y, -1)); });
    case Map::multiply: return kernel_of<T>([](T x, T y, T) { return product(x, y); });
    case Map::divide: return kernel_of<T>([](T x, T y, T) { return quotient(x, y); });
    case Map::power: return kernel_of<T>([](T x, T y, T) { return power(x, y); });
    case Map::min: return kernel_of<T>([](T x, T y, T) { return least(x, y); });
    case Map::max: return kernel_of<T>([](T x, T y, T) { return most(x, y); });
    case Map::equal: return kernel_of<T>([](T x, T y, T) { return x == y; });
    case Map::not_equal: return kernel_of<T>([](T x, T y, T) { return x != y; });
    case Map::less: return kernel_of<T>([](T x, T y, T) { return x < y; });
    case Map::less_or_equal: return kernel_of<T>([](T x, T y, T) { return x <= y; });
    case Map::clamp: return kernel_of<T>([](T x, T y, T z) { return least(most(x, y), z); });
    case Map::select: return kernel_of<T>([](T x, T y, T z) { return x != 0 ? y : z; });
    case Map::remainder: return kernel_of<T>([](T x, T y, T) { return remainder(x, y); });
    case Map::modulo: return kernel_of<T>([](T x, T y, T) { return modulo(x, y); });
    default: return nullptr;
  }
  // clang-format on
}

template <class T, T (*combine)(T, T), bool is_weighted = false>
void reduction(const Block& block, void* const* operands, size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < columns; ++c) {
      T total = element<T>(block, operands, 3, r, c);
      for (size_t t = 0; t < block.tap_count; ++t) {
        const T* x = &element<T>(block, operands, 1, r, c) + block.taps[t].x;
        const T* w = &element<T>(block, operands, 2, r, c) + block.taps[t].w;
        for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(block.run); ++i) {
          const T term = x[i * block.run_step.x];
          total = combine(total, is_weighted ? product(term, w[i * block.run_step.w]) : term);
        }
      }
      element<T>(block, operands, 0, r, c) = total;
    }
  }
}

template <class T>
BlockKernel reduction_in(Reduce reduce) {
  constexpr BlockKernel kKernels[] = {reduction<T, sum, true>, reduction<T, sum>,
                                      reduction<T, product>, reduction<T, least>,
                                      reduction<T, most>};
  return kKernels[static_cast<size_t>(reduce)];
}

}  // namespace

BlockKernel plain_copy(Type to, Type from) {
  const auto between = []<class To, class From>(std::type_identity<To>, std::type_identity<From>) {
    return BlockKernel{each<To, From, First>};
  };
  if (to == from) {
    return with_type(to, [=](auto type) { return between(type, type); });
  }
  if (to == working_type(to)) {
    return with_working_type(to, [=](auto target) {
      return with_type(from, [=](auto source) { return between(target, source); });
    });
  }
  return with_working_type(from, [=](auto source) {
    return with_type(to, [=](auto target) { return between(target, source); });
  });
}

BlockKernel map_kernel(Map function, Type type) {
  const MapKernels& vectors = kernels<MapKernels>;
  const auto look_up = type == Type::float32 ? vectors.kernel : vectors.double_kernel;
  if (const BlockKernel kernel = type == Type::int64 ? nullptr : look_up(function)) {
    return kernel;
  }
  if (type == Type::float32) {
    return function == Map::modulo
               ? kernel_of<float>([](float x, float y, float) { return modulo(x, y); })
               : kernel_of<float>([](float x, float y, float) { return remainder(x, y); });
  }
  return type == Type::int64 ? map_in<int64_t>(function) : map_in<double>(function);
}

BlockKernel plain_reduction(Reduce reduce, Type type) {
  return type == Type::int64 ? reduction_in<int64_t>(reduce) : reduction_in<double>(reduce);
}

}  // namespace lanemath::graph
