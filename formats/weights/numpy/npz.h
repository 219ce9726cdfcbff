// The files of numpy.savez: a zip archive with an .npy file for each array. Nothing is unpickled.
#pragma once

#include "formats/weights/weight_set.h"
#include "formats/weights/zip/zip.h"

namespace lanemath {

bool is_npz(const ZipArchive& archive);
Contents read_npz(const ZipArchive& archive);

}  // namespace lanemath
