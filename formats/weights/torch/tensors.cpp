#include "formats/weights/torch/tensors.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"
#include "formats/weights/little_endian.h"
#include "formats/weights/numpy/array.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

constexpr std::string_view kRebuild = "torch._utils._rebuild_";

struct TorchType {
  std::string_view name;  // of a class of storages, or of a dtype that has no such class
  std::string_view dtype;
  std::size_t size;
};

constexpr auto kTorchTypes = std::to_array<TorchType>({
    {"FloatStorage", "F32", 4},
    {"DoubleStorage", "F64", 8},
    {"HalfStorage", "F16", 2},
    {"BFloat16Storage", "BF16", 2},
    {"float8_e4m3fn", "F8_E4M3", 1},
    {"float8_e5m2", "F8_E5M2", 1},
    {"float32", "F32", 4},
    {"float64", "F64", 8},
    {"float16", "F16", 2},
    {"bfloat16", "BF16", 2},
    {"CharStorage", "I8", 1},
    {"ShortStorage", "I16", 2},
    {"IntStorage", "I32", 4},
    {"LongStorage", "I64", 8},
    {"ByteStorage", "U8", 1},
    {"UntypedStorage", "U8", 1},
    {"uint16", "U16", 2},
    {"uint32", "U32", 4},
    {"uint64", "U64", 8},
    {"BoolStorage", "BOOL", 1},
    {"ComplexFloatStorage", "C64", 8},
    {"ComplexDoubleStorage", "C128", 16},
    {"QInt8Storage", "QINT8", 1},
    {"QUInt8Storage", "QUINT8", 1},
    {"QInt32Storage", "QINT32", 4},
    {"QUInt4x2Storage", "QUINT4X2", 1},
    {"QUInt2x4Storage", "QUINT2X4", 1},
});

// One that is unknown has the size 0.
TorchType torch_type(PickleValue global) {
  const std::string_view name = global.name().substr(global.name().rfind('.') + 1);
  for (const TorchType& type : kTorchTypes) {
    if (type.name == name) {
      return type;
    }
  }
  return {name, {}, 0};
}

// The items of a storage's persistent id. Only files from before 0.4 have a view.
enum StorageItem : uint8_t { kTag, kStorageType, kKey, kDevice, kCount, kView };

// The arguments that the functions which rebuild a view have in common, and then the third
// version's.
enum ViewItem : uint8_t { kStorage, kOffset, kShape, kStrides, kFirstExtra = 6 };

struct Call {
  std::string_view function;
  PickleValue arguments;
};

// A parameter, or a tensor of a subclass or with attributes, is a call around the tensor's own.
Call innermost_call(PickleValue value) {
  constexpr int kMostWrappers = 4;  // which also ends a cycle
  Call call{value.name(), value.object()->arguments};
  for (int i = 0; i < kMostWrappers; ++i) {
    const PickleValue first = call.arguments.item(0);
    if (call.function.starts_with("torch._tensor._rebuild_from_type")) {
      call = {first.name(), call.arguments.item(2)};
    } else if (first.is(PickleKind::call) &&
               (call.function.starts_with("torch._utils._rebuild_parameter") ||
                call.function == "torch.nn.parameter.Parameter" ||
                call.function == "torch._utils._rebuild_device_tensor_from_cpu_tensor")) {
      call = {first.name(), first.object()->arguments};
    }
  }
  return call;
}

int64_t count_in(PickleValue value, const StoredTensor& tensor, const char* what) {
  const int64_t* count = std::get_if<int64_t>(&value);
  if (count == nullptr || *count < 0) {
    tensor.refuse("has an invalid ", what, "; expected whole numbers from 0 to 2^63 - 1");
  }
  return *count;
}

std::vector<int64_t> counts_in(PickleValue tuple, const StoredTensor& tensor, const char* what) {
  if (!tuple.is(PickleKind::sequence)) {
    tensor.refuse("has no ", what);
  }
  std::vector<int64_t> counts;
  for (const PickleValue item : tuple.items()) {
    counts.push_back(count_in(item, tensor, what));
  }
  return counts;
}

// Whether every element of a tensor that has some is among the first `available` of its storage.
bool lies_within(const StoredTensor& tensor, uint64_t first, std::size_t available) {
  uint64_t last = first;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    uint64_t reach = 0;
    if (__builtin_mul_overflow(tensor.shape[axis] - 1, tensor.strides[axis], &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  return last < available;
}

void place(StoredTensor& tensor, std::size_t element_size, uint64_t first, Range storage) {
  const std::size_t available = storage.size() / element_size;
  if (!lies_within(tensor, first, available)) {
    tensor.refuse("lies outside its storage of ", available, " elements: it has offset ", first,
                  ", shape ", ShapeText{tensor.shape}, " and strides ", ShapeText{tensor.strides});
  }
  if (tensor.count > std::max(available, kMaxExpandedElements)) {
    tensor.refuse("has shape ", ShapeText{tensor.shape}, " and strides ", ShapeText{tensor.strides},
                  ", which expand a storage of ", available, " elements past the limit of ",
                  kMaxExpandedElements);
  }
  tensor.offset = storage.begin + as_size(first) * element_size;
}

void describe_view(StoredTensor& tensor, const Call& call, const Storages& storages) {
  const PickleValue reference = call.arguments.item(kStorage);
  const PickleValue id =
      reference.is(PickleKind::reference) ? reference.object()->arguments : PickleValue();
  const auto storage = storages.find(id.item(kKey).text());
  if (id.item(kTag).text() != "storage" || storage == storages.end()) {
    tensor.refuse("has no storage");
  }
  tensor.source = storage->second.source;
  const bool has_own_type = call.function.ends_with("_v3");
  const TorchType type =
      torch_type(has_own_type ? call.arguments.item(kFirstExtra) : id.item(kStorageType));
  tensor.dtype =
      type.size == 0 ? valid_utf8("torch." + std::string(type.name)) : std::string(type.dtype);
  tensor.set_shape(counts_in(call.arguments.item(kShape), tensor, "shape"));
  tensor.strides = counts_in(call.arguments.item(kStrides), tensor, "stride");
  if (tensor.strides.size() != tensor.shape.size()) {
    tensor.refuse("has shape ", ShapeText{tensor.shape}, ", but ", tensor.strides.size(),
                  " strides");
  }
  auto first = static_cast<uint64_t>(count_in(call.arguments.item(kOffset), tensor, "offset"));
  if (id.item(kView).is(PickleKind::sequence)) {
    first += static_cast<uint64_t>(count_in(id.item(kView).item(1), tensor, "offset"));
  }
  // PyTorch can put off a negation, and then saves the elements as they were, with a flag.
  // Devices keep notes of their own beside it.
  const PickleValue flags = call.arguments.item(kFirstExtra + (has_own_type ? 1 : 0));
  if (flags.entry("neg") == PickleValue(true) && find_stored_type(tensor.dtype) != nullptr) {
    tensor.dtype = "NEGATED_" + tensor.dtype;
  }
  // Some quantized types have several elements in a byte.
  if (tensor.count != 0 && type.size != 0 && !type.dtype.starts_with('Q')) {
    place(tensor, type.size, first, storage->second.bytes);
  }
}

}  // namespace

Storages storages_of(const Pickle& pickle) {
  Storages storages;
  for (const PickleObject& object : pickle.objects) {
    const PickleValue id = object.arguments;
    if (object.kind == PickleKind::reference && id.item(kTag).text() == "storage") {
      storages.emplace(id.item(kKey).text(), Storage{torch_type(id.item(kStorageType)).size});
    }
  }
  return storages;
}

bool is_tensor(PickleValue value) {
  return value.is(PickleKind::call) && innermost_call(value).function.starts_with(kRebuild);
}

bool is_numpy_array(PickleValue value) {
  const std::string_view function = value.name();
  return value.is(PickleKind::call) && function.starts_with("numpy.") &&
         (function.ends_with("._reconstruct") || function.ends_with("._frombuffer"));
}

StoredTensor PickledTensors::from_tensor(PickleValue value, std::string_view name) {
  const Call call = innermost_call(value);
  const std::string_view kind = call.function.substr(kRebuild.size());
  StoredTensor tensor = unreadable(name, kind.starts_with("sparse") ? "SPARSE"
                                         : kind.starts_with("meta") ? "META"
                                                                    : "OPAQUE");
  if (kind == "tensor" || kind == "tensor_v2" || kind == "tensor_v3" || kind == "qtensor") {
    describe_view(tensor, call, storages_);
  } else if (kind == "device_tensor_from_numpy" || kind == "xla_tensor") {
    describe_array(tensor, call.arguments.item(0));
  }
  return tensor;
}

StoredTensor PickledTensors::from_numpy_array(PickleValue array, std::string_view name) {
  StoredTensor tensor = unreadable(name, "OPAQUE");
  try {
    describe_array(tensor, array);
  } catch (const Error&) {
    return unreadable(name, "OPAQUE");  // NumPy has more kinds of array than are read here
  }
  return tensor;
}

StoredTensor PickledTensors::unreadable(std::string_view name, const char* dtype) const {
  StoredTensor tensor;
  tensor.name = name;
  tensor.dtype = dtype;
  tensor.source = source_;
  tensor.set_shape({});
  return tensor;
}

// A NumPy array's elements are in the pickle itself. PyTorch used to save a tensor of XLA as one.
void PickledTensors::describe_array(StoredTensor& tensor, PickleValue array) {
  const auto part = [&](PickleValue call) -> const PickleObject& {
    if (!call.is(PickleKind::call)) {
      tensor.refuse("has no NumPy array");
    }
    return *call.object();
  };
  // Protocol 5 has (elements, type, shape, order), and the others a state of (version, shape, type,
  // column-major, elements).
  const bool is_buffer = array.name().ends_with("._frombuffer");
  const PickleValue parts = is_buffer ? part(array).arguments : part(array).state;
  tensor.set_shape(counts_in(parts.item(is_buffer ? 2 : 1), tensor, "shape"));
  const PickleObject& type = part(parts.item(is_buffer ? 1 : 2));
  const std::string_view code = type.arguments.item(0).text();
  const std::string type_text = std::string(type.state.item(1).text()).append(code);
  const bool is_column_major = parts.item(3) == PickleValue(true) || parts.item(3).text() == "F";

  // Before protocol 3, bytes are a call that encodes a text.
  const PickleValue elements = parts.item(is_buffer ? 0 : 4);
  const bool is_text = elements.name() == "_codecs.encode";
  const PickleObject* stored = (is_text ? part(elements).arguments.item(0) : elements).object();
  if (stored == nullptr || parts.item(3).text() == "K") {
    tensor.refuse("has a NumPy array whose elements cannot be found");
  }
  NumpyArray found{type_text, is_column_major, source_, stored->bytes};
  if (is_text) {
    // A text that has another size is refused when it is read.
    std::size_t element_size = 0;
    std::from_chars(code.data() + std::min<std::size_t>(code.size(), 1), code.data() + code.size(),
                    element_size);
    const uint64_t size = uint64_t{tensor.count} * std::min(element_size, sizeof(long double));
    found.source = from_latin1(*stored, std::min(as_size(size), stored->bytes.size()));
    found.elements = {0, found.source->size()};
  }
  place_array(tensor, found, arrays_);
}

// Each character of the text, which is in UTF-8, stands for one byte.
Source PickledTensors::from_latin1(const PickleObject& text, std::size_t size) {
  Source& decoded = decoded_[&text];
  if (decoded == nullptr) {
    decoded = texts_.source(size, size, [source = source_, range = text.bytes, size] {
      std::string bytes = source->read_text(range.begin, range.size());
      std::size_t count = 0;
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        const auto first = static_cast<uint8_t>(bytes[i]);
        bytes[count++] = static_cast<char>(first < 0x80 ? first : first << 6 | (bytes[++i] & 0x3F));
      }
      if (count != size) {
        fail(Failure::bad_file, source->name(), " is damaged: an array has ", count,
             " bytes, and its shape takes ", size);
      }
      bytes.resize(count);
      return bytes;
    });
  }
  return decoded;
}

}  // namespace lanemath
