#include <lanemath/aitisa.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "capi/arguments.h"
#include "capi/classic/aitisa_tensor.h"
#include "capi/guard.h"
#include "dispatch/tensor/dot/dot.h"
#include "dispatch/tensor/softmax.h"

using namespace lanemath;

const DataType kInt8{TYPE_INT8, 1};
const DataType kUint8{TYPE_UINT8, 1};
const DataType kInt16{TYPE_INT16, 2};
const DataType kUint16{TYPE_UINT16, 2};
const DataType kInt32{TYPE_INT32, 4};
const DataType kUint32{TYPE_UINT32, 4};
const DataType kInt64{TYPE_INT64, 8};
const DataType kUint64{TYPE_UINT64, 8};
const DataType kFloat{TYPE_FLOAT, 4};
const DataType kDouble{TYPE_DOUBLE, 8};

namespace {

using Dims = std::span<const int64_t>;

// An error that has a status of its own in AITISA.
struct Refusal : Error {
  Refusal(const Error& error, Status its_status) : Error(error), status(its_status) {}
  Status status;
};

template <class... Parts>
void require_or(Status status, bool condition, const Parts&... parts) {
  try {
    require(condition, parts...);
  } catch (const Error& error) {
    throw Refusal(error, status);
  }
}

template <class Body>
Status with_status(const char* function, const Body& body) noexcept {
  try {
    body();
    return STATUS_SUCCESS;
  } catch (const Refusal& refusal) {
    record_exception(function);
    return refusal.status;
  } catch (...) {
    switch (record_exception(function)) {
      case LANEMATH_INVALID_ARGUMENT:
        return STATUS_INVALID_ARGUMENT;
      case LANEMATH_OUT_OF_MEMORY:
        return STATUS_ALLOC_FAILED;
      default:
        return STATUS_INTERNAL_ERROR;
    }
  }
}

Dims dims_of(const int64_t* dims, int64_t ndim) {
  const std::size_t rank = count_of(ndim, "ndim");
  require_array(dims, rank, "dims");
  return {dims, rank};
}

Dims dims_of(Tensor tensor) { return dims_of(tensor->shape.dims, tensor->shape.ndim); }

const _StorageImpl& storage_of(Tensor tensor, const char* name) {
  require(tensor != nullptr && tensor->storage != nullptr, name, " is null");
  return *tensor->storage;
}

int64_t product(Dims dims) {
  return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies());
}

// The data is dense, so neighbouring axes merge, and a tensor of any rank needs a view of only 3.
View reshaped(Tensor tensor, std::initializer_list<int64_t> shape) {
  return {tensor->storage->data, element_type_of(tensor->storage->dtype), shape, nullptr,
          "a tensor"};
}

// For a result that is not empty.
void dot_into(Tensor a, Tensor b, Tensor out) {
  const Dims a_dims = dims_of(a);
  const Dims b_dims = dims_of(b);
  if (a_dims.empty() || b_dims.empty()) {
    const auto [factor, other] = a_dims.empty() ? std::pair(a, b) : std::pair(b, a);
    dot(reshaped(factor, {}), reshaped(other, {out->size}), reshaped(out, {out->size}));
    return;
  }
  const std::size_t summed = summed_axis_of_b(b_dims.size());
  const int64_t rows = product(a_dims.first(a_dims.size() - 1));
  const int64_t matrices = product(b_dims.first(summed));
  const int64_t columns = product(b_dims.subspan(summed + 1));
  dot(reshaped(a, {rows, a_dims.back()}), reshaped(b, {matrices, a_dims.back(), columns}),
      reshaped(out, {rows, matrices, columns}));
}

// As a C cast where that is defined. Past the type's range it wraps; past 64 bits, or NaN, is 0.
uint64_t wrapped(double value) {
  if (value >= 0) {
    return value < 0x1p64 ? static_cast<uint64_t>(value) : 0;
  }
  return value >= -0x1p63 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : 0;
}

template <class T, class Value>
void fill_as(const _StorageImpl& storage, Value value) {
  std::fill_n(static_cast<T*>(storage.data), storage.size, static_cast<T>(value));
}

void fill(const _StorageImpl& storage, double value) {
  if (storage.dtype.code == TYPE_FLOAT) {
    fill_as<float>(storage, value);
  } else if (storage.dtype.code == TYPE_DOUBLE) {
    fill_as<double>(storage, value);
  } else if (storage.dtype.size == 1) {
    fill_as<uint8_t>(storage, wrapped(value));
  } else if (storage.dtype.size == 2) {
    fill_as<uint16_t>(storage, wrapped(value));
  } else if (storage.dtype.size == 4) {
    fill_as<uint32_t>(storage, wrapped(value));
  } else {
    fill_as<uint64_t>(storage, wrapped(value));
  }
}

}  // namespace

Status aitisa_create(DataType dtype, Device device, int64_t* dims, int64_t ndim, void* data,
                     unsigned int len, Tensor* output) {
  return with_status(__func__, [&] {
    Tensor& result = dereference(output, "output");
    if (data == nullptr) {
      result = make_tensor(dtype, device, dims_of(dims, ndim)).release();
      return;
    }
    OwnedTensor tensor = make_tensor_header(dtype, device, dims_of(dims, ndim));
    require(len / dtype.size == tensor->size, "len is ", len, "; expected ",
            tensor->size * dtype.size, " bytes for the shape ", ShapeText{dims_of(dims, ndim)});
    tensor->storage->data = data;
    result = tensor.release();
  });
}

Status aitisa_full(DataType dtype, Device device, int64_t* dims, int64_t ndim, double value,
                   Tensor* output) {
  return with_status(__func__, [&] {
    Tensor& result = dereference(output, "output");
    result = make_tensor(dtype, device, dims_of(dims, ndim)).release();
    fill(*result->storage, value);
  });
}

Status aitisa_resolve(Tensor input, DataType* dtype, Device* device, int64_t** dims, int64_t* ndim,
                      void** data, unsigned int* len) {
  return with_status(__func__, [&] {
    const _StorageImpl& storage = storage_of(input, "input");
    auto results = std::tie(dereference(dtype, "dtype"), dereference(device, "device"),
                            dereference(dims, "dims"), dereference(ndim, "ndim"),
                            dereference(data, "data"), dereference(len, "len"));
    const int64_t bytes = input->size * storage.dtype.size;
    require_or(STATUS_OUT_OF_RANGE, bytes <= std::numeric_limits<unsigned int>::max(), "input has ",
               bytes, " bytes, which len cannot hold");
    results = std::tuple(storage.dtype, storage.device, input->shape.dims, input->shape.ndim,
                         storage.data, static_cast<unsigned int>(bytes));
  });
}

Status aitisa_destroy(Tensor* input) {
  return with_status(__func__, [&] {
    const OwnedTensor released(std::exchange(dereference(input, "input"), nullptr));
  });
}

Status aitisa_dot(Tensor a, Tensor b, Tensor* output) {
  return with_status(__func__, [&] {
    const _StorageImpl& of_a = storage_of(a, "a");
    const _StorageImpl& of_b = storage_of(b, "b");
    Tensor& result = dereference(output, "output");
    const auto is_on_cpu = [](const _StorageImpl& storage) {
      return std::bit_cast<int32_t>(storage.device.type) == DEVICE_CPU;
    };
    require_or(STATUS_NOT_SUPPORTED, is_on_cpu(of_a), "a is not on the CPU");
    require_or(STATUS_NOT_SUPPORTED, is_on_cpu(of_b), "b is not on the CPU");
    const ElementType a_type = element_type_of(of_a.dtype);
    const ElementType b_type = element_type_of(of_b.dtype);
    require_or(STATUS_NOT_SUPPORTED, a_type == b_type, "b is ", name_of(b_type),
               "; expected a's type, ", name_of(a_type));

    const Dims a_dims = dims_of(a);
    const Dims b_dims = dims_of(b);
    const auto [a_depth, b_depth] = dot_depths(a_dims, b_dims);
    const bool are_vectors_or_matrices = a_dims.size() == b_dims.size() && a_dims.size() <= 2;
    require_or(are_vectors_or_matrices ? STATUS_DIMENSIONS_MISMATCH : STATUS_INVALID_ARGUMENT,
               a_depth == b_depth, "a has the shape ", ShapeText{a_dims}, " and b has ",
               ShapeText{b_dims}, ", so the axes to sum over differ");

    std::vector<int64_t> dims(a_dims.size() + b_dims.size());
    dims.resize(dot_shape(a_dims, b_dims, dims.data()));
    if (a_dims.size() == 1 && b_dims.size() == 1) {
      dims.push_back(1);
    }
    OwnedTensor out = make_tensor(of_a.dtype, of_a.device, dims);
    if (out->size > 0) {
      dot_into(a, b, out.get());
    }
    result = out.release();
  });
}

Status aitisa_softmax(Tensor input, int axis, Tensor* output) {
  return with_status(__func__, [&] {
    const _StorageImpl& storage = storage_of(input, "input");
    Tensor& result = dereference(output, "output");
    const ElementType type = element_type_of(storage.dtype);
    const Dims dims = dims_of(input);
    require_or(STATUS_NOT_SUPPORTED, type == ElementType::float32 || type == ElementType::float64,
               "input is ", name_of(type), "; expected FLOAT32 or FLOAT64");
    require_or(STATUS_NOT_SUPPORTED, axis >= -1 && axis < std::ssize(dims), "axis is ", axis,
               "; expected -1 or an axis of the shape ", ShapeText{dims});

    OwnedTensor out = make_tensor(storage.dtype, storage.device, dims);
    if (out->size > 0) {
      const int64_t length = axis < 0 ? out->size : dims[axis];
      const int64_t outer = axis < 0 ? 1 : product(dims.first(axis));
      const std::initializer_list<int64_t> shape{outer, length, out->size / outer / length};
      softmax(SoftmaxForm::plain, reshaped(input, shape), 1, reshaped(out.get(), shape));
    }
    result = out.release();
  });
}
