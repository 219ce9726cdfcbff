// NumPy's arrays, as both an .npz file and a pickle describe them.
#pragma once

#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath {

struct NumpyArray {
  std::string_view type;  // such as "<f4"
  bool is_column_major;
  Source source;
  Range elements;
};

// Gives a tensor, which has its name and shape, its type and its place. An array that holds no
// numbers gets a type that cannot be read.
void place_array(StoredTensor& tensor, const NumpyArray& array, const LazyDecoder& decoder);

}  // namespace lanemath
