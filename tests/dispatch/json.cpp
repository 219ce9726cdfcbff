#include "formats/weights/json.h"

#include <string>

#include "tests/support/catch.h"

using namespace lanemath;

// Too slow to repeat at every level with the other limits of a header.
TEST_CASE("JSON may not hold more than a million values", "[json]") {
  std::string text = "[0";
  for (std::size_t i = 1; i < kMaxJsonValues; ++i) {
    text += ",0";
  }
  CHECK_THROWS_WITH(parse_json(text + "]", Failure::bad_file, "the text"),
                    "the text has more than 1000000 JSON values");
}
