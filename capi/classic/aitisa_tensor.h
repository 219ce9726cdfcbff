// The memory behind an AITISA tensor.
#pragma once

#include <lanemath/aitisa.h>

#include <cstdint>
#include <memory>
#include <span>

#include "dispatch/tensor/element_type.h"

namespace lanemath {

struct TensorDeleter {
  void operator()(Tensor tensor) const noexcept;
};

using OwnedTensor = std::unique_ptr<_TensorImpl, TensorDeleter>;

// Refuses an unknown code, and a size that is not the code's.
ElementType element_type_of(const DataType& dtype);

// Refuses a negative extent, and a size that overflows. The tensor has no elements yet.
OwnedTensor make_tensor_header(const DataType& dtype, const Device& device,
                               std::span<const int64_t> dims);

// The same, with uninitialised elements.
OwnedTensor make_tensor(const DataType& dtype, const Device& device, std::span<const int64_t> dims);

}  // namespace lanemath
