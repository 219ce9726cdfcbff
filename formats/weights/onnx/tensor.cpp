#include "formats/weights/onnx/tensor.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/onnx/model.h"
#include "formats/weights/quoted.h"

namespace lanemath::onnx {
namespace {

constexpr TensorTag kFloats = TensorTag::float_data;
constexpr TensorTag kDoubles = TensorTag::double_data;
constexpr TensorTag kIntegers = TensorTag::int32_data;

// By TensorProto's DataType. Those of less than a byte are packed, in a list too.
constexpr auto kTypes = std::to_array<ElementType>({
    {"UNDEFINED", 0, {}},
    {"F32", 32, kFloats},
    {"U8", 8, kIntegers},
    {"I8", 8, kIntegers},
    {"U16", 16, kIntegers},
    {"I16", 16, kIntegers},
    {"I32", 32, kIntegers},
    {"I64", 64, TensorTag::int64_data},
    {"STRING", 0, {}},
    {"BOOL", 8, kIntegers},
    {"F16", 16, kIntegers},
    {"F64", 64, kDoubles},
    {"U32", 32, TensorTag::uint64_data},
    {"U64", 64, TensorTag::uint64_data},
    {"C64", 64, kFloats},
    {"C128", 128, kDoubles},
    {"BF16", 16, kIntegers},
    {"F8_E4M3", 8, kIntegers},
    {"F8_E4M3FNUZ", 8, kIntegers},
    {"F8_E5M2", 8, kIntegers},
    {"F8_E5M2FNUZ", 8, kIntegers},
    {"U4", 4, kIntegers},
    {"I4", 4, kIntegers},
    {"F4", 4, kIntegers},
    {"F8_E8M0", 8, kIntegers},
    {"U2", 2, kIntegers},
    {"I2", 2, kIntegers},
});

// Up to this size, a copy costs less than asking the system for the elements later.
constexpr std::size_t kSmallTensorBytes = 1024;

// Tied weights may lie in the same bytes.
constexpr uint64_t kMaxExternalRepeats = 256;

const ElementType* find_type(int64_t data_type) {
  const bool is_known = data_type >= 0 && std::cmp_less(data_type, kTypes.size());
  return is_known ? &kTypes.at(static_cast<std::size_t>(data_type)) : nullptr;
}

std::size_t bytes_of(const StoredTensor& tensor, const ElementType& type) {
  const std::size_t per_byte = 8 / type.bits;
  return per_byte > 0 ? (tensor.count + per_byte - 1) / per_byte : tensor.count * (type.bits / 8);
}

void require_size(const StoredTensor& tensor, std::size_t found, std::size_t needed) {
  if (found != needed) {
    tensor.refuse("has ", found, " bytes; ", tensor.dtype, " of shape ", ShapeText{tensor.shape},
                  " takes ", needed);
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

// It grows only while the model is read.
class TensorDecoder::SmallTensors final : public ByteSource {
 public:
  [[nodiscard]] std::size_t size() const override { return bytes_.size(); }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), reinterpret_cast<char*>(bytes.data()));
  }

  // Gives their offset.
  std::size_t append(std::string_view bytes) { return bytes_.append(bytes).size() - bytes.size(); }

 private:
  std::string bytes_;
};

std::string dtype_name(int64_t data_type) {
  const ElementType* type = find_type(data_type);
  return type != nullptr ? type->name : "ONNX_" + std::to_string(data_type);
}

TensorDecoder::TensorDecoder(Wire& wire)
    : wire_(wire), small_(std::make_shared<SmallTensors>()), folder_(*wire.source()) {}

StoredTensor TensorDecoder::decode(Range message) {
  StoredTensor tensor;
  std::vector<int64_t> shape;
  int64_t data_type = 0;
  std::optional<Range> raw;
  Metadata external;
  bool is_external = false;
  wire_.for_each_field(message, [&](const Field& field) {
    switch (TensorTag{field.tag}) {
      case TensorTag::dims:
        wire_.for_each_integer(field, [&](int64_t extent) {
          wire_.add(shape) = extent;
          if (shape.size() > kMaxStoredRank) {
            wire_.refuse("a tensor has more than " + std::to_string(kMaxStoredRank) + " axes");
          }
        });
        break;
      case TensorTag::data_type:
        data_type = wire_.integer(field);
        break;
      case TensorTag::name:
        tensor.name = wire_.name(field);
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
  tensor.dtype = dtype_name(data_type);
  tensor.set_shape(std::move(shape));

  const ElementType* type = find_type(data_type);
  if (type == nullptr || type->bits == 0) {
    return tensor;
  }
  const std::size_t bytes = bytes_of(tensor, *type);
  if (is_external) {
    place_outside(tensor, external, bytes);
    wire_.add(external_) = {message, tensor.source, {tensor.offset, tensor.offset + bytes}};
  } else if (raw) {
    require_size(tensor, raw->size(), bytes);
    place_inside(tensor, *raw);
  } else {
    place_listed(tensor, message, *type);
  }
  return tensor;
}

void TensorDecoder::place_inside(StoredTensor& tensor, Range elements) {
  const bool is_small = elements.size() <= kSmallTensorBytes;
  tensor.source = is_small ? small_ : wire_.source();
  tensor.offset = is_small ? small_->append(wire_.view(elements)) : elements.begin;
}

// Floats in one packed list lie in the file as raw ones do. Any other list has to be copied.
void TensorDecoder::place_listed(StoredTensor& tensor, Range message, const ElementType& type) {
  const std::size_t needed = bytes_of(tensor, type);
  const std::size_t entry_bytes = std::max<std::size_t>(type.bits / 8, 1);
  std::string copy;
  wire_.for_each_field(message, [&](const Field& field) {
    if (TensorTag{field.tag} != type.list) {
      return;
    }
    if (type.list != kFloats && type.list != kDoubles) {
      wire_.for_each_integer(field, [&](int64_t value) {
        copy.append(reinterpret_cast<const char*>(&value), entry_bytes);  // its low bytes
        require_size(tensor, std::max(copy.size(), needed), needed);
      });
    } else if (field.bytes.size() == needed && tensor.source == nullptr) {
      place_inside(tensor, field.bytes);
    } else {
      copy += wire_.view(field.bytes);
    }
  });
  require_size(tensor, copy.size() + (tensor.source == nullptr ? 0 : needed), needed);
  if (tensor.source != nullptr) {
    return;
  }
  if (needed <= kSmallTensorBytes) {
    tensor.source = small_;
    tensor.offset = small_->append(copy);
  } else {
    tensor.source = own_bytes(std::move(copy));
  }
}

void TensorDecoder::place_outside(StoredTensor& tensor, const Metadata& external,
                                  std::size_t bytes) {
  const auto location = external.find("location");
  if (location == external.end()) {
    tensor.refuse("has external data with no location");
  }
  const Source file = folder_.open(location->second, "external data");
  tensor.source = file;
  tensor.offset = number_in(external, "offset", tensor).value_or(0);
  require_size(tensor, number_in(external, "length", tensor).value_or(bytes), bytes);
  file->require_range(tensor.offset, bytes);
  external_bytes_ += bytes;
  if (external_bytes_ > kMaxExternalRepeats * folder_.opened_bytes() + kMaxExpandedElements) {
    tensor.refuse("passes the limit of ", kMaxExternalRepeats, " uses of the same external data");
  }
}

}  // namespace lanemath::onnx
