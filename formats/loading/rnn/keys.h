// The state_dict of torch.nn.LSTM, GRU and RNN, and of their *Cell forms.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Where the prefix ends, in a name that may be such a model's.
std::optional<std::size_t> start_of_rnn_key(std::string_view name);

// Also those of models that cannot be loaded, so that asking for one tells why.
std::set<std::string_view> find_rnn_prefixes(const WeightSet& weights);

// What the shapes show, or `any`.
ModelCell cell_of_keys(const WeightSet& weights, const std::string& prefix);

// Whether the keys are a *Cell's, which have no layer's number.
bool has_cell_keys(const WeightSet& weights, const std::string& prefix);

// What follows "weight_ih" and the like in a direction's keys, such as "_l1_reverse".
std::string key_suffix(std::size_t layer, std::size_t direction);

// The tensors, and as much of the config as they show.
RnnParameters read_rnn_keys(const WeightSet& weights, const std::string& prefix);

}  // namespace lanemath
