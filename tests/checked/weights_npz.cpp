// The files of numpy.savez. Python's tests read those that NumPy itself writes.
#include <lanemath/weights.h>

#include <string>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/onnx_file.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;
using namespace std::string_literals;
using onnx::raw;

TEST_CASE("an .npz file gives its arrays in any layout, and its arguments", "[weights]") {
  const std::string six = raw<float>({1, 2, 3, 4, 5, 6});
  const std::string file =
      zip_of({{"rows.npy", npy_of("'<f4'", "(2L, 3L)", six)},
              {"columns.npy", npy_of("'<f4'", "(2, 3)", six, "True")},
              {"big.npy", npy_of("'>f4'", "()", "\x3F\xC0\0\0"s)},
              {"notes.npy", npy_of("'|O'", "()", "a pickle")},
              {"records.npy", npy_of("[('shape', '<f4')]", "(6,)", six)},
              {"io.config.npy", npy_of("'|S30'", "()", R"({"a": [1, true], "b": "relu"})"s + '\0')},
              {"README", ""}});
  const Weights weights = weights_of(file);
  CHECK(format_of(weights) == "npz");
  CHECK(names_of(weights) == "big columns notes records rows ");
  CHECK(values_of(weights, "rows") == std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK(values_of(weights, "columns") == std::vector<float>{1, 3, 5, 2, 4, 6});
  CHECK(values_of(weights, "big") == std::vector{1.5F});
  CHECK_THAT(info_of(weights, "notes").dtype, Catch::Equals("OBJECT"));
  CHECK(metadata_of(weights) == R"({"a":"[1, true]","b":"relu"})");
}

TEST_CASE("an array has to be what its header says", "[weights]") {
  const auto check_bad_array = [](const std::string& array, const std::string& cause) {
    check_bad_file(zip_of({{"w.npy", array}}), cause);
  };
  check_bad_array(npy_of("'<f4'", "(4, 1)", std::string(400, '\0')),
                  "'w' has shape [4, 1], but 100 elements");
  check_bad_array(npy_of("'<f4'", "(-1,)", ""), "negative");
  check_bad_array(npy_of("'<g4'", "(0,)", ""), "none of NumPy's");
  const std::string whole = npy_of("'<f4'", "(0,)", "");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    check_bad_array(whole.substr(0, size), "lacks the header");
  }
}
