#include "formats/weights/onnx/tensor.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"
#include "formats/weights/stored_types.h"

namespace lanemath::onnx {
namespace {

enum class TensorTag : uint32_t {
  dims = 1,
  data_type = 2,
  float_data = 4,
  int32_data = 5,
  int64_data = 7,
  name = 8,
  raw_data = 9,
  double_data = 10,
  external_data = 13,
  data_location = 14,
};

// By TensorProto's DataType.
constexpr auto kTypeNames = std::to_array<const char*>(
    {"UNDEFINED", "F32",    "U8",   "I8",      "U16",         "I16",     "I32",
     "I64",       "STRING", "BOOL", "F16",     "F64",         "U32",     "U64",
     "C64",       "C128",   "BF16", "F8_E4M3", "F8_E4M3FNUZ", "F8_E5M2", "F8_E5M2FNUZ"});

bool is_short_integers(const StoredTensor& tensor) {
  return tensor.dtype == "I64" && tensor.count <= kMaxStoredRank;
}

// Where a type's elements are listed, if they are not raw.
TensorTag list_for(const StoredTensor& tensor) {
  if (tensor.dtype == "F32") {
    return TensorTag::float_data;
  }
  if (tensor.dtype == "F64") {
    return TensorTag::double_data;
  }
  return tensor.dtype == "I64" ? TensorTag::int64_data : TensorTag::int32_data;
}

void require_size(const StoredTensor& tensor, std::size_t found, std::size_t needed) {
  if (found != needed) {
    tensor.refuse("has ", found, " bytes; ", tensor.dtype, " of shape ", ShapeText{tensor.shape},
                  " takes ", needed);
  }
}

// Floats in one packed list lie in the file as raw ones do. Any other list has to be copied.
void place_listed(Wire& wire, Range message, StoredTensor& tensor, std::size_t element_bytes) {
  const std::size_t needed = tensor.count * element_bytes;
  const TensorTag list = list_for(tensor);
  std::string copy;
  wire.for_each_field(message, [&](const Field& field) {
    if (TensorTag{field.tag} != list) {
      return;
    }
    if (list == TensorTag::int32_data || list == TensorTag::int64_data) {
      wire.for_each_integer(field, [&](int64_t value) {
        copy.append(reinterpret_cast<const char*>(&value), element_bytes);  // its low bytes
        require_size(tensor, std::max(copy.size(), needed), needed);
      });
    } else if (field.bytes.size() == needed && tensor.source == nullptr) {
      tensor.source = wire.source();
      tensor.offset = field.bytes.begin;
    } else {
      copy += wire.source()->read_text(field.bytes.begin, field.bytes.size());
    }
  });
  require_size(tensor, copy.size() + (tensor.source == nullptr ? 0 : needed), needed);
  if (tensor.source == nullptr) {
    tensor.source = own_bytes(std::move(copy));
  }
}

std::optional<std::size_t> number_in(const Metadata& external, const char* key,
                                     const StoredTensor& tensor) {
  const auto entry = external.find(key);
  if (entry == external.end()) {
    return std::nullopt;
  }
  const std::string& text = entry->second;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    tensor.refuse("has external data with the ", key, " ", Quoted{text},
                  "; expected a whole number");
  }
  return number;
}

}  // namespace

StoredTensor TensorDecoder::decode(Range message, std::optional<std::string> name) {
  StoredTensor tensor;
  std::vector<int64_t> shape;
  uint64_t data_type = 0;
  std::optional<Range> raw;
  Metadata external;
  bool is_external = false;
  wire_.for_each_field(message, [&](const Field& field) {
    switch (TensorTag{field.tag}) {
      case TensorTag::dims:
        wire_.for_each_integer(field, [&](int64_t extent) {
          shape.push_back(extent);
          if (shape.size() > kMaxStoredRank) {
            wire_.refuse("a tensor has more than " + std::to_string(kMaxStoredRank) + " axes");
          }
        });
        break;
      case TensorTag::data_type:
        data_type = static_cast<uint64_t>(wire_.integer(field));
        break;
      case TensorTag::name:
        tensor.name = wire_.text(field);
        break;
      case TensorTag::raw_data:
        raw = wire_.message(field);
        break;
      case TensorTag::external_data:
        external.insert(wire_.entry(field));
        break;
      case TensorTag::data_location:
        is_external = wire_.integer(field) == 1;
        break;
      default:
        break;
    }
  });
  tensor.name = std::move(name).value_or(tensor.name);
  tensor.dtype = data_type < kTypeNames.size() ? kTypeNames.at(data_type)
                                               : "ONNX_" + std::to_string(data_type);
  tensor.set_shape(std::move(shape));

  const StoredType* type = find_stored_type(tensor.dtype);
  if (type == nullptr) {
    return tensor;
  }
  if (is_external) {
    place_outside(tensor, external, tensor.count * type->size);
  } else if (raw) {
    require_size(tensor, raw->size(), tensor.count * type->size);
    tensor.source = wire_.source();
    tensor.offset = raw->begin;
  } else if (type->to_floats != nullptr || is_short_integers(tensor)) {
    place_listed(wire_, message, tensor, type->size);
  }
  return tensor;
}

void TensorDecoder::place_outside(StoredTensor& tensor, const Metadata& external,
                                  std::size_t bytes) {
  const auto location = external.find("location");
  if (location == external.end()) {
    tensor.refuse("has external data with no location");
  }
  Source& file = files_[location->second];
  if (file == nullptr) {
    file = open_beside(*wire_.source(), location->second, "external data");
  }
  tensor.source = file;
  tensor.offset = number_in(external, "offset", tensor).value_or(0);
  require_size(tensor, number_in(external, "length", tensor).value_or(bytes), bytes);
  file->require_range(tensor.offset, bytes);
}

std::vector<int64_t> short_integers(const StoredTensor& tensor) {
  std::vector<int64_t> values(is_short_integers(tensor) ? tensor.count : 0);
  if (!values.empty()) {
    tensor.source->read(tensor.offset, std::as_writable_bytes(std::span(values)));
  }
  return values;
}

}  // namespace lanemath::onnx
