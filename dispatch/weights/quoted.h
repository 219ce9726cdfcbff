#pragma once

#include <cstddef>
#include <ostream>
#include <string_view>

namespace lanemath {

// Prints text that came from outside, cut short if it would crowd the cause out of a message.
struct Quoted {
  std::string_view text;
};

inline std::ostream& operator<<(std::ostream& message, Quoted quoted) {
  constexpr std::size_t kLongest = 300;
  if (quoted.text.size() <= kLongest) {
    return message << '\'' << quoted.text << '\'';
  }
  std::size_t end = kLongest;
  while (end > 0 && (quoted.text[end] & 0xC0) == 0x80) {  // inside a UTF-8 character
    --end;
  }
  return message << '\'' << quoted.text.substr(0, end) << "...'";
}

}  // namespace lanemath
