#include "formats/weights/zip/crc32.h"

#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

namespace lanemath {
namespace {

constexpr uint32_t kPolynomial = 0xEDB88320;

// Bytes taken in one step. Their look-ups do not wait for one another.
constexpr std::size_t kStep = 16;

// Row n has what each byte adds to the remainder when n more bytes follow it.
constexpr auto kTables = [] {
  std::array<std::array<uint32_t, 256>, kStep> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = remainder >> 1 ^ (remainder % 2 == 0 ? 0 : kPolynomial);
      }
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

uint32_t crc32(std::string_view bytes, uint32_t before) {
  uint32_t remainder = ~before;
  for (; bytes.size() >= kStep; bytes.remove_prefix(kStep)) {
    uint32_t first = 0;
    std::memcpy(&first, bytes.data(), sizeof first);
    first ^= std::exchange(remainder, 0);
    for (std::size_t i = kStep; i-- > 0;) {
      const auto byte = static_cast<uint8_t>(i < sizeof first ? first >> 8 * i : bytes[i]);
      remainder ^= kTables[kStep - 1 - i][byte];
    }
  }
  for (const char byte : bytes) {
    remainder = remainder >> 8 ^ kTables[0][static_cast<uint8_t>(remainder ^ byte)];
  }
  return ~remainder;
}

}  // namespace lanemath
