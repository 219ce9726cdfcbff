// Reads a model's tensors, checks their shapes and values, and refuses the ones that it would
// otherwise run without.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dispatch/layers/weight_matrix.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// For an extent that only the tensor itself can tell.
inline constexpr std::size_t kAnyExtent = 0;

// The extents that an axis may have, and those of each axis.
using ExtentChoices = std::set<std::size_t>;
using ShapeChoices = std::vector<ExtentChoices>;

ShapeChoices matrix_shape(bool output_major, std::size_t inputs, const ExtentChoices& outputs);

// The values are the tensor's, from element `first` on.
void require_finite(const StoredTensor& tensor, std::span<const float> values,
                    std::size_t first = 0);

// With any further axes of extent 1, as in a convolution of size 1.
bool is_matrix(const StoredTensor& tensor);

// It reads the tensor when it is packed.
WeightMatrix lazy_matrix(const StoredTensor& tensor, bool output_major);

class TensorReader {
 public:
  // `model` ends the message "expected [2, 3] in ...".
  TensorReader(const WeightSet& weights, std::string model)
      : weights_(weights), model_(std::move(model)) {}

  void describe_as(std::string model) { model_ = std::move(model); }

  // Checks the tensor's shape, and counts it as read.
  const StoredTensor& take(const StoredTensor& tensor, const ShapeChoices& shape);

  std::vector<float> values(const std::string& name, const ShapeChoices& shape);
  std::vector<float> vector(const std::string& name, const ExtentChoices& size) {
    return values(name, ShapeChoices{size});
  }

  WeightMatrix matrix(const std::string& name, bool output_major, std::size_t inputs,
                      const ExtentChoices& outputs);

  [[noreturn]] void refuse_shape(const StoredTensor& tensor, const ShapeChoices& shape) const;
  void refuse_if_unread(const StoredTensor& tensor, std::string_view constructor) const;

 private:
  const WeightSet& weights_;
  std::string model_;
  std::set<const StoredTensor*> read_;
  uint64_t elements_ = 0;
};

// Whether `field`, which follows a module's prefix, is one of its own weights or a stand-in for
// one.
bool is_weight_field(std::string_view field);

// Whether `field`, at the top of a file, is one of the arrays that are saved beside a model to
// describe or to check it, such as "io.x".
bool is_recording(std::string_view field);

// Refuses what PyTorch keeps in a weight's place after weight norm, pruning and the like.
void refuse_if_altered(const StoredTensor& tensor, std::string_view prefix);
void refuse_if_quantised(const StoredTensor& tensor);

}  // namespace lanemath
