#include "capi/classic/aitisa_tensor.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>

#include "dispatch/runtime/error.h"

namespace lanemath {
namespace {

static_assert(static_cast<int>(ElementType::float64) == TYPE_DOUBLE);

// All but the elements is one block: this, then dims, then min2maj.
struct Header {
  _TensorImpl tensor;
  _StorageImpl storage;
};

// From malloc, because callers hand elements over that come from there too.
void* allocate(std::size_t bytes) {
  void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}

int64_t element_count(std::span<const int64_t> dims, int64_t element_size) {
  require(std::ranges::all_of(dims, [](int64_t extent) { return extent >= 0; }), "the shape is ",
          ShapeText{dims}, "; expected no negative extent");
  if (std::ranges::count(dims, 0) > 0) {
    return 0;
  }
  int64_t bytes = element_size;
  for (const int64_t extent : dims) {
    require(!__builtin_mul_overflow(bytes, extent, &bytes), "the shape is ", ShapeText{dims},
            ", whose size overflows");
  }
  return bytes / element_size;
}

}  // namespace

void TensorDeleter::operator()(Tensor tensor) const noexcept {
  std::free(tensor->storage->data);
  std::free(tensor);
}

ElementType element_type_of(const DataType& dtype) {
  const auto code = std::bit_cast<int32_t>(dtype.code);  // C allows values that the enum does not
  require(code >= 0 && code < TYPE_NTYPES, "the type code is ", code, "; expected 0 to 9");
  const auto type = static_cast<ElementType>(code);
  require(dtype.size == size_of(type), "the type's size is ", int{dtype.size}, "; expected ",
          size_of(type), " for ", name_of(type));
  return type;
}

OwnedTensor make_tensor_header(const DataType& dtype, const Device& device,
                               std::span<const int64_t> dims) {
  const int64_t size = element_count(dims, static_cast<int64_t>(size_of(element_type_of(dtype))));
  const int64_t ndim = std::ssize(dims);
  auto* header = new (allocate(sizeof(Header) + 2 * dims.size_bytes())) Header{};
  header->storage = {.dtype = dtype, .device = device, .size = size, .data = nullptr};
  header->tensor = {.size = size, .offset = 0, .shape = {}, .storage = &header->storage};
  if (ndim > 0) {
    auto* own_dims = reinterpret_cast<int64_t*>(header + 1);
    int64_t* min2maj = std::ranges::copy(dims, own_dims).out;
    std::generate_n(min2maj, ndim, [axis = ndim]() mutable { return --axis; });
    header->tensor.shape = {.ndim = ndim, .dims = own_dims, .layout = {LAYOUT_DENSE, min2maj}};
  }
  return OwnedTensor(&header->tensor);
}

OwnedTensor make_tensor(const DataType& dtype, const Device& device,
                        std::span<const int64_t> dims) {
  OwnedTensor tensor = make_tensor_header(dtype, device, dims);
  tensor->storage->data = allocate(static_cast<std::size_t>(tensor->size) * dtype.size);
  return tensor;
}

}  // namespace lanemath
