#include "formats/loading/tensors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

struct Alteration {
  std::string_view mark;  // a whole part of the name if it ends in a dot, else the name's end
  const char* cause;
  const char* remedy;
};

constexpr const char* kSaveFloats = "save the float model, and load that with the precision int8";

constexpr auto kAlterations = std::to_array<Alteration>({
    {"parametrizations.", "a parametrization, such as weight norm",
     "call torch.nn.utils.parametrize.remove_parametrizations before saving"},
    {"_g", "weight norm", "call torch.nn.utils.remove_weight_norm before saving"},
    {"_mask", "pruning", "call torch.nn.utils.prune.remove before saving"},
    {"_orig", "pruning or spectral norm",
     "call torch.nn.utils.prune.remove or remove_spectral_norm before saving"},
    {"_raw", "weight drop", "save it in the weight's place, without '_raw'"},
    {"_scale", "quantisation", kSaveFloats},
    {"_scale_inv", "quantisation", kSaveFloats},
});

constexpr auto kQuantisedMarks =
    std::to_array<std::string_view>({"_all_weight_values", "_packed_params", "_packed_weight"});

// With the padding that packing gives a thin matrix.
uint64_t packed_elements(const StoredTensor& tensor) {
  constexpr uint64_t kLeastSide = 16;
  const uint64_t longest = tensor.shape.empty() ? 1 : std::ranges::max(tensor.shape);
  return std::max<uint64_t>(tensor.count, tensor.shape.size() < 2 ? 0 : kLeastSide * longest);
}

}  // namespace

bool is_matrix(const StoredTensor& tensor) {
  return tensor.shape.size() >= 2 && std::all_of(tensor.shape.begin() + 2, tensor.shape.end(),
                                                 [](int64_t extent) { return extent == 1; });
}

ShapeChoices matrix_shape(bool output_major, std::size_t inputs, const ExtentChoices& outputs) {
  return output_major ? ShapeChoices{outputs, {inputs}} : ShapeChoices{{inputs}, outputs};
}

void require_finite(const StoredTensor& tensor, std::span<const float> values, std::size_t first) {
  const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
  if (bad != values.end()) {
    fail(Failure::invalid_argument, "tensor ", Quoted{tensor.name}, " is not finite: element ",
         first + (bad - values.begin()), " is ", *bad, " as a float");
  }
}

WeightMatrix lazy_matrix(const StoredTensor& tensor, bool output_major) {
  return {.inputs = static_cast<std::size_t>(tensor.shape[output_major ? 1 : 0]),
          .outputs = static_cast<std::size_t>(tensor.shape[output_major ? 0 : 1]),
          .output_major = output_major,
          .read = [tensor](float* values) {
            tensor.read(values);
            require_finite(tensor, {values, tensor.count});
          }};
}

const StoredTensor& TensorReader::take(const StoredTensor& tensor, const ShapeChoices& shape) {
  tensor.require_floats();  // first, since one that cannot be read may have no shape
  const auto fits = [](int64_t extent, const ExtentChoices& choices) {
    return extent > 0 &&
           (choices.contains(kAnyExtent) || choices.contains(static_cast<std::size_t>(extent)));
  };
  if (!std::ranges::equal(tensor.shape, shape, fits)) {
    refuse_shape(tensor, shape);
  }
  elements_ += packed_elements(tensor);
  if (elements_ > weights_.element_limit()) {
    fail(Failure::bad_file, "with tensor ", Quoted{tensor.name}, " of shape ",
         ShapeText{tensor.shape}, ", the model repeats its file's bytes to give more than ",
         weights_.element_limit(), " packed elements, which is the limit for the file's size");
  }
  read_.insert(&tensor);
  return tensor;  // NOLINT(*-const-ref-from-parameter): it is the set's
}

std::vector<float> TensorReader::values(const std::string& name, const ShapeChoices& shape) {
  const StoredTensor& tensor = take(weights_.at(name), shape);
  std::vector<float> values = tensor.read();
  require_finite(tensor, values);
  return values;
}

WeightMatrix TensorReader::matrix(const std::string& name, bool output_major, std::size_t inputs,
                                  const ExtentChoices& outputs) {
  return lazy_matrix(take(weights_.at(name), matrix_shape(output_major, inputs, outputs)),
                     output_major);
}

void TensorReader::refuse_shape(const StoredTensor& tensor, const ShapeChoices& shape) const {
  std::string expected;
  for (const ExtentChoices& choices : shape) {
    const char* separator = expected.empty() ? "" : ", ";
    for (const std::size_t extent : choices) {
      expected += separator;
      expected += extent == kAnyExtent ? "1 or more" : std::to_string(extent);
      separator = " or ";
    }
  }
  fail(Failure::invalid_argument, "tensor ", Quoted{tensor.name}, " has shape ",
       ShapeText{tensor.shape}, "; expected [", expected, "] in ", model_);
}

void TensorReader::refuse_if_unread(const StoredTensor& tensor,
                                    std::string_view constructor) const {
  if (!read_.contains(&tensor)) {
    fail(Failure::unsupported, "tensor ", Quoted{tensor.name}, " is no part of a standard ",
         constructor,
         ", and may change what the module computes. If it does not, leave it out of the "
         "state_dict. If it does, export the model to ONNX and run it whole");
  }
}

bool is_weight_field(std::string_view field) {
  const auto starts = [&](std::string_view mark) { return field.starts_with(mark); };
  const bool is_own = field.find('.') == std::string_view::npos;
  return (is_own && (starts("weight_") || starts("bias_"))) || starts("parametrizations.") ||
         starts("lora_") || std::ranges::any_of(kQuantisedMarks, starts);
}

bool is_recording(std::string_view field) { return field.starts_with("io."); }

void refuse_if_altered(const StoredTensor& tensor, std::string_view prefix) {
  refuse_if_quantised(tensor);
  const std::string_view field = std::string_view(tensor.name).substr(prefix.size());
  const auto has = [&](std::string_view mark) {
    return field.find(mark) != std::string_view::npos;
  };
  if (!has("weight") && !has("bias")) {
    return;
  }
  for (const auto& [mark, cause, remedy] : kAlterations) {
    if (mark.ends_with('.') ? has(mark) : field.ends_with(mark)) {
      fail(Failure::unsupported, "tensor ", Quoted{tensor.name}, " comes from ", cause,
           ", which is not supported; ", remedy);
    }
  }
}

void refuse_if_quantised(const StoredTensor& tensor) {
  for (const std::string_view mark : kQuantisedMarks) {
    if (tensor.name.find(mark) != std::string::npos) {
      fail(Failure::unsupported, "tensor ", Quoted{tensor.name},
           " belongs to a layer that PyTorch has quantised, which is not supported; ", kSaveFloats);
    }
  }
}

}  // namespace lanemath
