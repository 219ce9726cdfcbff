#include "formats/weights/numpy/array.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

struct NumpyType {
  std::string_view code;  // which the others of its kind start with, if the size is 0
  const char* dtype;
  std::size_t size;
};

constexpr auto kNumpyTypes = std::to_array<NumpyType>({
    {"f2", "F16", 2},           {"f4", "F32", 4},   {"f8", "F64", 8},    {"f12", "LONG_DOUBLE", 12},
    {"f16", "LONG_DOUBLE", 16}, {"i1", "I8", 1},    {"i2", "I16", 2},    {"i4", "I32", 4},
    {"i8", "I64", 8},           {"u1", "U8", 1},    {"u2", "U16", 2},    {"u4", "U32", 4},
    {"u8", "U64", 8},           {"b1", "BOOL", 1},  {"c", "COMPLEX", 0}, {"U", "STRING", 0},
    {"S", "STRING", 0},         {"O", "OBJECT", 0}, {"V", "RECORD", 0},  {"M", "TIME", 0},
    {"m", "TIME", 0},
});

const NumpyType& type_of(const StoredTensor& tensor, std::string_view text) {
  const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const NumpyType& type : kNumpyTypes) {
    if (type.size == 0 ? code.starts_with(type.code) : code == type.code) {
      return type;
    }
  }
  tensor.refuse("has the type ", Quoted{text}, ", which is none of NumPy's");
}

void reverse_each(std::string& elements, std::size_t size) {
  for (std::size_t first = 0; first < elements.size(); first += size) {
    std::reverse(&elements[first], &elements[first] + size);
  }
}

// As in NumPy, a long double is taken to be this machine's.
void narrow_long_doubles(std::string& elements) {
  const std::size_t count = elements.size() / sizeof(long double);
  for (std::size_t i = 0; i < count; ++i) {
    long double wide = 0;
    std::memcpy(&wide, &elements[i * sizeof wide], sizeof wide);
    const auto narrow = static_cast<double>(wide);
    std::memcpy(&elements[i * sizeof narrow], &narrow, sizeof narrow);
  }
  elements.resize(count * sizeof(double));
}

}  // namespace

void place_array(StoredTensor& tensor, const NumpyArray& array, const LazyDecoder& decoder) {
  const NumpyType& type = type_of(tensor, array.type);
  tensor.dtype = type.dtype;
  tensor.source = array.source;
  tensor.offset = array.elements.begin;
  if (type.size == 0) {
    return;
  }
  if (array.elements.size() != uint64_t{tensor.count} * type.size) {
    tensor.refuse("has shape ", ShapeText{tensor.shape}, ", but ",
                  array.elements.size() / type.size, " elements");
  }
  if (array.is_column_major && tensor.count > 0) {
    int64_t stride = 1;
    for (const int64_t extent : tensor.shape) {
      tensor.strides.push_back(stride);
      stride *= extent;
    }
  }

  const bool is_reversed = array.type.starts_with('>');
  const bool is_long = tensor.dtype == "LONG_DOUBLE" && type.size == sizeof(long double);
  if (is_reversed || is_long) {
    const auto decode = [source = array.source, elements = array.elements, size = type.size,
                         is_reversed, is_long] {
      std::string bytes = source->read_text(elements.begin, elements.size());
      if (is_reversed) {
        reverse_each(bytes, size);
      }
      if (is_long) {
        narrow_long_doubles(bytes);
      }
      return bytes;
    };
    tensor.dtype = is_long ? "F64" : type.dtype;
    tensor.source =
        decoder.source(tensor.count * (is_long ? sizeof(double) : type.size),
                       std::min(array.source->stored_size(), array.elements.size()), decode);
    tensor.offset = 0;
  }
}

}  // namespace lanemath
