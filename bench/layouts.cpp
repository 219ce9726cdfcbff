// Awkward layouts and shapes from Python, against NumPy. Each follows its friendly twin.
#include "bench/harness/case.h"

namespace bench {
namespace {

// bench/python/layouts.py knows each operation by its name.
void in_python(const std::string& operation, const std::vector<int64_t>& sizes) {
  add({.family = "layouts", .operation = operation, .sizes = sizes})
      .python("layouts", "lanemath")
      .python("layouts", "numpy");
}

void add_layouts_family() {
  for (const std::string function : {"tanh", "softmax"}) {
    for (const char* layout : {"dense", "transposed", "stepped", "crossed"}) {
      in_python(function + "-" + layout, {2048, 2048});
    }
  }
  for (const std::string product : {"vector_matrix", "matrix_vector"}) {
    for (const char* layout : {"dense", "stepped", "reversed"}) {
      in_python(product + "-" + layout, {1024, 1024});
    }
  }
  in_python("matrix_vector-dense", {1, 100});

  // Rows, inputs and outputs.
  in_python("linear-sigmoid", {1000000, 4, 1});
  in_python("linear-sigmoid", {100000, 3, 16});
  in_python("linear-identity", {200000, 32, 1});
  in_python("linear-identity", {10000, 300, 4});
  in_python("linear-identity", {1, 100000, 2});
}

const Registration layouts_registration(add_layouts_family);

}  // namespace
}  // namespace bench
