#include "kernels/graph/map.h"

#include "kernels/math/special.h"
#include "kernels/simd/memory.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

constexpr Floats kZero{};
constexpr Floats kOne = kZero + 1.0F;

// An argument that moves along its row, or repeats the row's one element.
struct Argument {
  const float* row;
  std::ptrdiff_t row_stride;
  bool moves;

  [[nodiscard]] LANEMATH_INLINE Floats at(size_t column) const {
    return moves ? load(row + column) : broadcast(*row);
  }
  [[nodiscard]] LANEMATH_INLINE Floats first(size_t column, size_t count) const {
    return moves ? load_first(row + column, count) : broadcast(*row);
  }
};

template <auto function, class... Arguments>
LANEMATH_INLINE void map_rows(float* y, std::ptrdiff_t y_stride, size_t rows, size_t columns,
                              Arguments... x) {
  const size_t tail = columns % kLanes<float>;
  const size_t whole = columns - tail;
  for (; rows > 0; --rows) {
    for (size_t c = 0; c < whole; c += kLanes<float>) {
      store(function(x.at(c)...), y + c);
    }
    if (tail != 0) {
      store_first(function(x.first(whole, tail)...), y + whole, tail);
    }
    y += y_stride;
    ((x.row += x.row_stride), ...);
  }
}

template <auto function, size_t... index>
[[gnu::flatten]] void map(const Block& block, void* const* operands, size_t rows, size_t columns) {
  map_rows<function>(static_cast<float*>(operands[0]), block.row[0], rows, columns,
                     Argument{static_cast<const float*>(operands[index]), block.row[index],
                              block.column[index] != 0}...);
}

template <Floats (*function)(Floats)>
constexpr BlockKernel kUnary = map<function, 1>;
template <Floats (*function)(Floats, Floats)>
constexpr BlockKernel kBinary = map<function, 1, 2>;
template <Floats (*function)(Floats, Floats, Floats)>
constexpr BlockKernel kTernary = map<function, 1, 2, 3>;

Floats truth(Ints mask) { return mask ? kOne : kZero; }

Floats identity(Floats x) { return x; }
Floats negate(Floats x) { return -x; }
Floats sign(Floats x) { return abs(x) > 0.0F ? flip_sign(kOne, x) : x; }
Floats square(Floats x) { return x * x; }
Floats floor(Floats x) { return nearest_whole(x) - truth(nearest_whole(x) > x); }
Floats ceil(Floats x) { return -floor(-x); }
Floats relu(Floats x) { return max(kZero, x); }
Floats gelu(Floats x) { return (0.5F * x) * (1.0F + erf(x * 0.70710678F)); }
Floats swish(Floats x) { return x * sigmoid(x); }
Floats hard_swish(Floats x) { return x * clamp(x * (1.0F / 6) + 0.5F, 0, 1); }

Floats add(Floats x, Floats y) { return x + y; }
Floats subtract(Floats x, Floats y) { return x - y; }
Floats multiply(Floats x, Floats y) { return x * y; }
Floats divide(Floats x, Floats y) { return x / y; }
Floats least(Floats x, Floats y) { return x != x ? x : min(x, y); }
Floats most(Floats x, Floats y) { return x != x ? x : max(x, y); }
Floats equal(Floats x, Floats y) { return truth(x == y); }
Floats not_equal(Floats x, Floats y) { return truth(x != y); }
Floats less(Floats x, Floats y) { return truth(x < y); }
Floats less_or_equal(Floats x, Floats y) { return truth(x <= y); }
Floats leaky_relu(Floats x, Floats slope) { return x < 0.0F ? x * slope : x; }
Floats elu(Floats x, Floats alpha) { return x < 0.0F ? alpha * expm1(x) : x; }
Floats subtract_exp(Floats x, Floats y) { return exp(x - y); }
Floats add_relu(Floats x, Floats y) { return relu(x + y); }

Floats multiply_add(Floats x, Floats y, Floats z) { return x * y + z; }
Floats subtract_scale(Floats x, Floats y, Floats z) { return (x - y) * z; }
Floats between(Floats x, Floats low, Floats high) { return min(high, max(low, x)); }
Floats select(Floats condition, Floats x, Floats y) { return condition != 0.0F ? x : y; }

// NaN becomes the least value.
template <int lowest>
Floats quantize(Floats x, Floats scale, Floats zero) {
  const Floats low = static_cast<float>(lowest) - zero;
  return round(min(max(x / scale, low), low + 255.0F)) + zero;
}

BlockKernel kernel(Map function) {
  // clang-format off
  switch (function) {
    case Map::identity: return kUnary<identity>;
    case Map::negate: return kUnary<negate>;
    case Map::abs: return kUnary<abs<Floats>>;
    case Map::sign: return kUnary<sign>;
    case Map::square: return kUnary<square>;
    case Map::sqrt: return kUnary<sqrt>;
    case Map::exp: return kUnary<exp<Floats>>;
    case Map::log: return kUnary<log<Floats>>;
    case Map::erf: return kUnary<erf>;
    case Map::sin: return kUnary<sin>;
    case Map::cos: return kUnary<cos>;
    case Map::atan: return kUnary<atan>;
    case Map::floor: return kUnary<floor>;
    case Map::ceil: return kUnary<ceil>;
    case Map::round: return kUnary<nearest_whole<Floats>>;
    case Map::relu: return kUnary<relu>;
    case Map::sigmoid: return kUnary<sigmoid>;
    case Map::tanh: return kUnary<tanh>;
    case Map::softplus: return kUnary<softplus>;
    case Map::gelu: return kUnary<gelu>;
    case Map::swish: return kUnary<swish>;
    case Map::hard_swish: return kUnary<hard_swish>;
    case Map::add: return kBinary<add>;
    case Map::subtract: return kBinary<subtract>;
    case Map::multiply: return kBinary<multiply>;
    case Map::divide: return kBinary<divide>;
    case Map::power: return kBinary<pow<Floats>>;
    case Map::min: return kBinary<least>;
    case Map::max: return kBinary<most>;
    case Map::equal: return kBinary<equal>;
    case Map::not_equal: return kBinary<not_equal>;
    case Map::less: return kBinary<less>;
    case Map::less_or_equal: return kBinary<less_or_equal>;
    case Map::leaky_relu: return kBinary<leaky_relu>;
    case Map::elu: return kBinary<elu>;
    case Map::subtract_exp: return kBinary<subtract_exp>;
    case Map::add_relu: return kBinary<add_relu>;
    case Map::multiply_add: return kTernary<multiply_add>;
    case Map::subtract_scale: return kTernary<subtract_scale>;
    case Map::clamp: return kTernary<between>;
    case Map::select: return kTernary<select>;
    case Map::quantize_unsigned: return kTernary<quantize<0>>;
    case Map::quantize_signed: return kTernary<quantize<-128>>;
    default: return nullptr;
  }
  // clang-format on
}

template <Floats (*function)(Floats)>
Doubles in_floats(Doubles x) {
  return widen(function(round_to_floats({x, x}))).low;
}

// A double is the sum of three floats. Past their range the result is NaN.
[[gnu::noinline]] Doubles sine_of_doubles(Doubles x, double turns) {
  const Doubles high = in_floats<identity>(x);
  const Doubles middle = in_floats<identity>(x - high);
  const Angle angle =
      turned(turned(turned(angle_of_turns(turns), high), middle), x - high - middle);
  return min(Doubles{} + 1, max(Doubles{} - 1, sine_of(angle)));
}

template <Map function>
Doubles of_doubles(Doubles x, Doubles y) {
  // clang-format off
  switch (function) {
    case Map::exp: return exp(x);
    case Map::log: return log(x);
    case Map::erf: return in_floats<erf>(x);
    case Map::sin: return sine_of_doubles(x, 0);
    case Map::cos: return sine_of_doubles(x, 0.25);
    case Map::atan: return in_floats<atan>(x);
    default: return pow(x, y);
  }
  // clang-format on
}

template <Map function>
void map_doubles(const Block& block, void* const* operands, size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; ++r) {
    const auto element = [&](size_t index, size_t c) -> double& {
      return static_cast<double*>(
          operands[index])[static_cast<std::ptrdiff_t>(r) * block.row[index] +
                           static_cast<std::ptrdiff_t>(c) * block.column[index]];
    };
    for (size_t c = 0; c < columns; c += kLanes<double>) {
      const auto count = min(columns - c, kLanes<double>);
      Doubles x{};
      Doubles y{};
      for (size_t i = 0; i < count; ++i) {
        x[i] = element(1, c + i);
        y[i] = element(2, c + i);
      }
      const Doubles result = of_doubles<function>(x, y);
      for (size_t i = 0; i < count; ++i) {
        element(0, c + i) = result[i];
      }
    }
  }
}

template <Map... functions>
BlockKernel double_kernel_among(Map function) {
  BlockKernel found = nullptr;
  ((found = function == functions ? map_doubles<functions> : found), ...);
  return found;
}

BlockKernel double_kernel(Map function) {
  return double_kernel_among<Map::exp, Map::log, Map::erf, Map::sin, Map::cos, Map::atan,
                             Map::power>(function);
}

}  // namespace

template <>
MapKernels table<MapKernels, kLevel>(Extensions /*unused*/) {
  return {.kernel = kernel, .double_kernel = double_kernel};
}

}  // namespace lanemath
