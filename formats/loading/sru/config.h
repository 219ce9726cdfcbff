// Settles an SRU's configuration: what the weights show, else what was given, else PyTorch's
// default. An argument that contradicts the weights is refused.
#pragma once

#include "dispatch/recurrent/sru/parameters.h"
#include "formats/loading/arguments.h"

namespace lanemath {

// Everything but the prefix.
SruConfig configure_sru(const SruParameters& model, const ModelArguments& given);

}  // namespace lanemath
