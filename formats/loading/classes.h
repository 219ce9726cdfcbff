// A file of a whole module names each module's class. Another class may have the same keys as a
// standard one, and compute something else.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/weight_set.h"

namespace lanemath {

using ClassNames = std::vector<std::string_view>;

// Such as "torch.nn.modules.rnn.LSTM", if the file says.
std::optional<std::string> class_of(const WeightSet& weights, std::string_view prefix);

// Whether it is a class of PyTorch's or of the sru package's own, with one of these names.
bool is_standard_class(std::string_view dotted_name, const ClassNames& names);

// Refuses a module of any other class, and one whose hooks change what it computes.
void require_standard_class(const WeightSet& weights, std::string_view prefix,
                            const ClassNames& names);

}  // namespace lanemath
