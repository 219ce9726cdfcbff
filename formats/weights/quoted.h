#pragma once

#include <ostream>
#include <string_view>

namespace lanemath {

// Prints text that came from outside, cut short if it would crowd the cause out of a message.
// Control characters are escaped, since a terminal would obey them.
struct Quoted {
  std::string_view text;
};

std::ostream& operator<<(std::ostream& message, Quoted quoted);

}  // namespace lanemath
