#include "formats/weights/torch/tensors.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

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
  const auto* type = std::ranges::find(kTorchTypes, name, &TorchType::name);
  return type == kTorchTypes.end() ? TorchType{name, {}, 0} : *type;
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
bool lies_within(const StoredTensor& tensor, std::size_t first, std::size_t available) {
  std::size_t last = first;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    std::size_t reach = 0;
    if (__builtin_mul_overflow(tensor.shape[axis] - 1, tensor.strides[axis], &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  return last < available;
}

void place(StoredTensor& tensor, std::size_t element_size, std::size_t first, Range storage) {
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
  tensor.offset = storage.begin + first * element_size;
}

void describe_view(StoredTensor& tensor, const Call& call, const Storages& storages) {
  const PickleValue reference = call.arguments.item(kStorage);
  const PickleValue id =
      reference.is(PickleKind::reference) ? reference.object()->arguments : PickleValue();
  const auto storage = storages.find(id.item(kKey).text());
  if (id.item(kTag).text() != "storage" || storage == storages.end()) {
    tensor.refuse("has no storage");
  }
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
  auto first = static_cast<std::size_t>(count_in(call.arguments.item(kOffset), tensor, "offset"));
  if (id.item(kView).is(PickleKind::sequence)) {
    first += static_cast<std::size_t>(count_in(id.item(kView).item(1), tensor, "offset"));
  }
  // PyTorch can put off a negation, and then saves the elements as they were, with a flag.
  const PickleValue flags = call.arguments.item(kFirstExtra + (has_own_type ? 1 : 0));
  if (!flags.entries().empty() && find_stored_type(tensor.dtype) != nullptr) {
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

std::optional<StoredTensor> as_tensor(PickleValue value, std::string_view name,
                                      const Source& source, const Storages& storages) {
  constexpr std::string_view kRebuild = "torch._utils._rebuild_";
  if (!value.is(PickleKind::call)) {
    return std::nullopt;
  }
  const Call call = innermost_call(value);
  if (!call.function.starts_with(kRebuild)) {
    return std::nullopt;
  }
  StoredTensor tensor;
  tensor.name = name;
  tensor.source = source;
  const std::string_view kind = call.function.substr(kRebuild.size());
  if (kind == "tensor" || kind == "tensor_v2" || kind == "tensor_v3" || kind == "qtensor") {
    describe_view(tensor, call, storages);
  } else {
    tensor.dtype = kind.starts_with("sparse") ? "SPARSE"
                   : kind.starts_with("meta") ? "META"
                                              : "OPAQUE";
    tensor.set_shape({});
  }
  return tensor;
}

}  // namespace lanemath
