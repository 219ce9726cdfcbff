// Tells a checkpoint's format by its content, since every extension is in use for several.
#pragma once

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Reads and checks what describes the tensors, and leaves their elements in the source.
WeightSet read_checkpoint(const Source& source);

// Refuses a file of any other format, and says which that is.
void require_onnx(const ByteSource& source);

}  // namespace lanemath
