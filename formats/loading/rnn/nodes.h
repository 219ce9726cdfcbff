// ONNX's LSTM, GRU and RNN nodes as models. A node is one layer, and like nodes that feed one
// another are the layers of one model.
#pragma once

#include <vector>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Each node under its name, and each stack under its nodes' names joined by '+'.
std::vector<FoundModel> find_node_models(const WeightSet& weights);

// The tensors, and the config as the nodes give it.
RnnParameters read_rnn_nodes(const WeightSet& weights, const FoundModel& found);

}  // namespace lanemath
