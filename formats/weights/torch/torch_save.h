// The files of torch.save and torch.jit.save: a pickle, and beside it the storages of its tensors.
#pragma once

#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"
#include "formats/weights/zip/zip.h"

namespace lanemath {

// Since PyTorch 1.6: a zip archive whose one folder has data.pkl, and data/<key> for each storage.
bool is_torch_archive(const ZipArchive& archive);
Contents read_torch_archive(const ZipArchive& archive);

// Before 1.6: five pickles in a row, and then the storages, each after its count of elements.
bool is_torch_stream(std::string_view start);
Contents read_torch_stream(const Source& source);

}  // namespace lanemath
