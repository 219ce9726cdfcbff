#include "formats/weights/quoted.h"

#include <cstddef>

namespace lanemath {

std::ostream& operator<<(std::ostream& message, Quoted quoted) {
  constexpr std::size_t kLongest = 300;
  constexpr std::string_view kDigits = "0123456789abcdef";
  const std::string_view text = quoted.text;
  const auto byte = [&](std::size_t i) -> std::size_t {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };

  message << '\'';
  std::size_t i = 0;
  // It stops between UTF-8 characters, which have up to four bytes.
  for (std::size_t printed = 0;
       i < text.size() && printed < kLongest + ((byte(i) & 0xC0) == 0x80 ? 3 : 0); ++i) {
    const bool is_two_byte_control = byte(i) == 0xC2 && (byte(i + 1) & 0xE0) == 0x80;
    i += is_two_byte_control ? 1 : 0;
    if (is_two_byte_control || byte(i) < ' ' || byte(i) == 0x7F) {
      message << "\\x" << kDigits[byte(i) / 16] << kDigits[byte(i) % 16];
      printed += 4;
    } else {
      message << text[i];
      ++printed;
    }
  }
  return message << (i < text.size() ? "...'" : "'");
}

}  // namespace lanemath
