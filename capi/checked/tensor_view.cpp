#include "capi/checked/tensor_view.h"

#include "capi/arguments.h"

namespace lanemath {

static_assert(kMaxRank == LANEMATH_MAX_RANK);
static_assert(static_cast<int>(ElementType::int8) == LANEMATH_INT8 &&
              static_cast<int>(ElementType::uint8) == LANEMATH_UINT8 &&
              static_cast<int>(ElementType::int16) == LANEMATH_INT16 &&
              static_cast<int>(ElementType::uint16) == LANEMATH_UINT16 &&
              static_cast<int>(ElementType::int32) == LANEMATH_INT32 &&
              static_cast<int>(ElementType::uint32) == LANEMATH_UINT32 &&
              static_cast<int>(ElementType::int64) == LANEMATH_INT64 &&
              static_cast<int>(ElementType::uint64) == LANEMATH_UINT64 &&
              static_cast<int>(ElementType::float32) == LANEMATH_FLOAT32 &&
              static_cast<int>(ElementType::float64) == LANEMATH_FLOAT64 &&
              static_cast<int>(ElementType::float16) == LANEMATH_FLOAT16 &&
              static_cast<int>(ElementType::bfloat16) == LANEMATH_BFLOAT16);

View view_of(const lanemath_tensor* tensor, const char* name) {
  const auto& [data, dtype, rank, shape, strides] = dereference(tensor, name);
  require(dtype >= LANEMATH_INT8 && dtype <= LANEMATH_BFLOAT16, name, "->dtype is ", dtype,
          "; expected LANEMATH_INT8 (0) to LANEMATH_BFLOAT16 (11)");
  require(rank >= 0 && rank <= LANEMATH_MAX_RANK, name, "->rank is ", rank, "; expected 0 to ",
          kMaxRank);
  require(shape != nullptr || rank == 0, name, "->shape is null");

  View view(data, static_cast<ElementType>(dtype), {shape, static_cast<std::size_t>(rank)}, strides,
            name);
  const std::size_t element = size_of(view.type());
  require(data != nullptr || view.size() == 0, name, "->data is null");
  require((reinterpret_cast<std::uintptr_t>(data) & (element - 1)) == 0, name,
          "->data is not aligned for its elements of ", element, " bytes");
  return view;
}

View output_view_of(const lanemath_tensor* tensor, const char* name) {
  View view = view_of(tensor, name);
  if (tensor->strides != nullptr) {
    require(!view.may_overlap_itself(), name, " has the shape ", ShapeText{view.shape()},
            " and the strides ", ShapeText{{tensor->strides, view.rank()}},
            ", so it may overlap itself");
  }
  return view;
}

}  // namespace lanemath
