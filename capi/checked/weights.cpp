#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "capi/arguments.h"
#include "capi/checked/weights_handle.h"
#include "capi/guard.h"
#include "dispatch/runtime/sizes.h"
#include "formats/loading/submodule.h"
#include "formats/weights/formats.h"
#include "formats/weights/json.h"
#include "formats/weights/quoted.h"
#include "formats/weights/stored_types.h"

using namespace lanemath;

static_assert(kMaxStoredRank == LANEMATH_MAX_RANK);

namespace {

// The strides of a tensor that has elements, refused if they reach beyond any address.
std::vector<int64_t> copy_strides(const StoredTensor& tensor, const int64_t* strides) {
  std::vector<int64_t> copy;
  double reach = 0;
  for (const int64_t extent : tensor.shape) {
    copy.push_back(extent == 1 ? 0 : strides[copy.size()]);
    reach += std::abs(static_cast<double>(copy.back())) * static_cast<double>(extent - 1);
  }
  require(reach <= static_cast<double>(kMaxBytes), "tensor ", Quoted{tensor.name}, " has strides ",
          ShapeText{copy}, ", which overflow");
  return copy;
}

StoredTensor borrow(const char* name, const lanemath_tensor& view) {
  const Quoted quoted{name};
  require(view.dtype >= 0 && std::cmp_less(view.dtype, stored_types().size()), "tensor ", quoted,
          " has dtype ", view.dtype, "; expected a lanemath_dtype");
  require(view.rank >= 0 && view.rank <= LANEMATH_MAX_RANK, "tensor ", quoted, " has rank ",
          view.rank, "; expected 0 to ", kMaxStoredRank);
  require(view.shape != nullptr || view.rank == 0, "the shape of tensor ", quoted, " is null");

  StoredTensor tensor;
  tensor.name = name;
  tensor.dtype = stored_types()[static_cast<std::size_t>(view.dtype)].name;
  tensor.shape.assign(view.shape, view.shape + view.rank);
  const std::optional<std::size_t> count = element_count(tensor.shape);
  if (!count) {
    fail(Failure::invalid_argument, "tensor ", quoted, " has shape ", ShapeText{tensor.shape},
         ", whose size is negative or overflows");
  }
  tensor.count = *count;
  require(view.data != nullptr || tensor.count == 0, "the data of tensor ", quoted, " is null");
  tensor.data = static_cast<const std::byte*>(view.data);
  if (view.strides != nullptr && tensor.count != 0) {
    tensor.strides = copy_strides(tensor, view.strides);
  }
  return tensor;
}

const WeightSet& set_of(const lanemath_weights* weights) {
  return dereference(weights, "weights").set;
}

const StoredTensor& tensor_of(const lanemath_weights* weights, const char* name) {
  return set_of(weights).at(&dereference(name, "name"));
}

lanemath_tensor_info info_of(const StoredTensor& tensor) {
  return {tensor.name.c_str(), tensor.dtype.c_str(), std::ssize(tensor.shape), tensor.shape.data(),
          static_cast<int64_t>(tensor.count)};
}

}  // namespace

lanemath_status lanemath_weights_open(const char* path, lanemath_weights** weights) {
  return guarded(__func__, [&] {
    lanemath_weights*& result = dereference(weights, "weights");
    result = new lanemath_weights{read_checkpoint(open_file(&dereference(path, "path")))};
  });
}

lanemath_status lanemath_weights_from_bytes(const void* bytes, int64_t size,
                                            lanemath_weights** weights) {
  return guarded(__func__, [&] {
    lanemath_weights*& result = dereference(weights, "weights");
    const auto* first = static_cast<const std::byte*>(bytes);
    const std::size_t length = count_of(size, "size");
    require_array(first, length, "bytes");
    result = new lanemath_weights{read_checkpoint(borrow_bytes({first, length}))};
  });
}

lanemath_status lanemath_weights_from_tensors(const lanemath_named_tensor* tensors, int64_t count,
                                              lanemath_weights** weights) {
  return guarded(__func__, [&] {
    lanemath_weights*& result = dereference(weights, "weights");
    checked_array("tensors", tensors, count_of(count, "count"));
    std::vector<StoredTensor> borrowed;
    for (int64_t i = 0; i < count; ++i) {
      require(tensors[i].name != nullptr, "tensors[", i, "].name is null");
      borrowed.push_back(borrow(tensors[i].name, tensors[i].tensor));
    }
    result = new lanemath_weights{WeightSet({.tensors = std::move(borrowed)})};
  });
}

lanemath_status lanemath_weights_with_metadata(const lanemath_weights* weights, const char* json,
                                               lanemath_weights** result) {
  return guarded(__func__, [&] {
    lanemath_weights*& copy = dereference(result, "result");
    constexpr Failure kFailure = Failure::invalid_argument;
    Contents contents = set_of(weights).contents();
    Metadata given =
        metadata_in(parse_json(&dereference(json, "json"), kFailure, "json"), kFailure, "json");
    if (const auto config = given.extract(std::string(kConfigKey))) {
      add_config(config.mapped(), kFailure, given);
    }
    given.insert(contents.metadata.extract(std::string(kPartialKey)));  // a shard stays one
    contents.metadata = std::move(given);
    copy = new lanemath_weights{WeightSet(std::move(contents))};
  });
}

lanemath_status lanemath_weights_select(const lanemath_weights* weights, const char* prefix,
                                        lanemath_weights** result) {
  return guarded(__func__, [&] {
    lanemath_weights*& selected = dereference(result, "result");
    selected =
        new lanemath_weights{select_submodule(set_of(weights), &dereference(prefix, "prefix"))};
  });
}

void lanemath_weights_destroy(lanemath_weights* weights) { delete weights; }

lanemath_status lanemath_weights_count(const lanemath_weights* weights, int64_t* count) {
  return guarded(__func__,
                 [&] { dereference(count, "count") = std::ssize(set_of(weights).tensors()); });
}

lanemath_status lanemath_weights_at(const lanemath_weights* weights, int64_t index,
                                    lanemath_tensor_info* info) {
  return guarded(__func__, [&] {
    const std::span<const StoredTensor> tensors = set_of(weights).tensors();
    const std::size_t position = count_of(index, "index");
    require(position < tensors.size(), "index is ", index, "; the set has ", tensors.size(),
            " tensors");
    dereference(info, "info") = info_of(tensors[position]);
  });
}

lanemath_status lanemath_weights_find(const lanemath_weights* weights, const char* name,
                                      lanemath_tensor_info* info) {
  return guarded(__func__, [&] { dereference(info, "info") = info_of(tensor_of(weights, name)); });
}

lanemath_status lanemath_weights_read(const lanemath_weights* weights, const char* name,
                                      float* values, int64_t count) {
  return guarded(__func__, [&] {
    const StoredTensor& tensor = tensor_of(weights, name);
    require(std::cmp_equal(count, tensor.count), "count is ", count, "; tensor ", Quoted{name},
            " of shape ", ShapeText{tensor.shape}, " has ", tensor.count, " elements");
    require_array(values, tensor.count, "values");
    if (tensor.source == nullptr || tensor.source->path().empty()) {
      tensor.read(values);
    } else {  // a file can fail half-way, and a refused call writes nothing
      std::ranges::copy(tensor.read(), values);
    }
  });
}

lanemath_status lanemath_weights_metadata(const lanemath_weights* weights, const char** json) {
  return guarded(__func__,
                 [&] { dereference(json, "json") = set_of(weights).metadata_json().c_str(); });
}

lanemath_status lanemath_weights_format(const lanemath_weights* weights, const char** format) {
  return guarded(__func__, [&] { dereference(format, "format") = set_of(weights).format(); });
}
