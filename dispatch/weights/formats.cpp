#include "dispatch/weights/formats.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/weights/other_formats.h"
#include "dispatch/weights/safetensors.h"

namespace lanemath {
namespace {

constexpr std::size_t kEnoughToRecognise = 512;

struct Format {
  const char* name;
  bool (*recognises)(std::string_view start);  // of the file, which is not empty
  Contents (*read)(const Source& source);
};

// The first to recognise a file reads it, so a format with a weak signature comes late.
constexpr auto kFormats = std::to_array<Format>({
    {"safetensors", is_safetensors, read_safetensors},
});

}  // namespace

WeightSet read_checkpoint(const Source& source) {
  const std::string start = source->read_text(0, std::min(source->size(), kEnoughToRecognise));
  if (start.empty()) {
    fail(Failure::bad_file, source->name(), " is empty");
  }
  for (const Format& format : kFormats) {
    if (format.recognises(start)) {
      Contents contents = format.read(source);
      contents.format = format.name;
      return WeightSet(std::move(contents));
    }
  }
  if (const char* other = describe_other_format(start)) {
    fail(Failure::bad_file, source->name(), " is ", other);
  }
  fail(Failure::bad_file, source->name(), " is not a safetensors file, or its header is too large");
}

}  // namespace lanemath
