#include "formats/weights/formats.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/sizes.h"
#include "formats/weights/json.h"
#include "formats/weights/numpy/npz.h"
#include "formats/weights/onnx/onnx.h"
#include "formats/weights/other_formats.h"
#include "formats/weights/safetensors.h"
#include "formats/weights/shards.h"
#include "formats/weights/stored_types.h"
#include "formats/weights/torch/torch_save.h"

namespace lanemath {
namespace {

constexpr std::size_t kEnoughToRecognise = 512;

bool is_zip(std::string_view start) { return start.starts_with("PK\3\4"); }

Contents read_zip(const Source& source) {
  const ZipArchive archive(source);
  if (is_torch_archive(archive)) {
    return read_torch_archive(archive);
  }
  for (const auto& [name, entry] : archive.entries()) {
    if (const char* other = describe_other_archive(name)) {
      fail(Failure::bad_file, source->name(), " is ", other);
    }
  }
  if (is_npz(archive)) {
    return read_npz(archive);
  }
  fail(Failure::bad_file, source->name(),
       " is a zip archive that neither torch.save nor numpy.savez wrote. Unpack it, and open the "
       "checkpoint in it");
}

struct Format {
  const char* name;
  bool (*recognises)(std::string_view start);  // of the file, which is not empty
  Contents (*read)(const Source& source);
};

// The first to recognise a file reads it, so a format with a weak signature comes late.
constexpr auto kFormats = std::to_array<Format>({
    {"safetensors", is_safetensors, read_safetensors},
    {"torch.save", is_zip, read_zip},
    {"torch.save", is_torch_stream, read_torch_stream},
    {"onnx", is_onnx, read_onnx},
});

std::string start_of(const ByteSource& source) {
  if (source.size() == 0) {
    fail(Failure::bad_file, source.name(), " is empty");
  }
  return source.read_text(0, std::min(source.size(), kEnoughToRecognise));
}

// `expected` ends the message about a file of no known kind.
[[noreturn]] void refuse_unknown(const ByteSource& source, std::string_view start,
                                 const char* expected) {
  const char* other = describe_other_format(start);
  fail(Failure::bad_file, source.name(), " is ", other != nullptr ? other : expected);
}

const Format& format_of(const ByteSource& source) {
  const std::string start = start_of(source);
  for (const Format& format : kFormats) {
    if (format.recognises(start)) {
      return format;
    }
  }
  refuse_unknown(source, start,
                 "not a safetensors, torch.save, .npz or ONNX file, or a JSON index of shards");
}

Contents read_one_file(const Source& source) {
  const Format& format = format_of(*source);
  Contents contents = format.read(source);
  contents.format = contents.format == nullptr ? format.name : contents.format;
  return contents;
}

// A shard's own tensors can be read without the other shards, though its models cannot be trusted.
Contents read_all_files(const Source& source) {
  if (is_shard_index(start_of(*source))) {
    return read_shards(*source, read_one_file);
  }
  std::string why_partial;
  try {
    if (const Source index = index_of_shard(*source)) {
      return read_shards(*index, read_one_file);
    }
  } catch (const Error& error) {
    if (error.failure() == Failure::out_of_memory) {
      throw;
    }
    why_partial = error.what();
  }
  Contents contents = read_one_file(source);
  if (!why_partial.empty()) {
    contents.metadata.emplace(kPartialKey, valid_utf8(why_partial));
  }
  return contents;
}

// Names leave the library as C strings in UTF-8.
void make_name_valid(StoredTensor& tensor) {
  if (tensor.name.find('\0') != std::string::npos) {
    tensor.refuse("has a zero byte in its name");
  }
  tensor.name = valid_utf8(tensor.name);
}

// So that reading every tensor takes memory in proportion to the files.
void require_few_repeats(const WeightSet& weights, const ByteSource& checkpoint) {
  uint64_t elements = 0;
  for (const StoredTensor& tensor : weights.tensors()) {
    if (find_stored_type(tensor.dtype) != nullptr) {
      elements = std::min<uint64_t>(elements + tensor.count, INT64_MAX);
    }
  }
  if (elements > weights.element_limit()) {
    fail(Failure::bad_file, "the tensors of ", checkpoint.name(), " repeat its bytes to give ",
         elements, " elements, and the limit for its size is ", weights.element_limit());
  }
}

}  // namespace

// It does without kFormats, which would link every reader into a build that only runs graphs.
void require_onnx(const ByteSource& source) {
  const std::string start = start_of(source);
  const char* weights = is_safetensors(start)    ? "safetensors"
                        : is_zip(start)          ? "torch.save, .npz or other zip"
                        : is_torch_stream(start) ? "torch.save"
                                                 : nullptr;
  if (weights != nullptr) {
    fail(Failure::bad_file, source.name(), " is a ", weights,
         " file, which may have weights but no ONNX graph. Export the model to ONNX, or load its "
         "layers one by one");
  }
  if (!is_onnx(start)) {
    refuse_unknown(source, start, "not an ONNX file");
  }
}

WeightSet read_checkpoint(const Source& source) {
  Contents contents = read_all_files(source);
  std::ranges::for_each(contents.tensors, make_name_valid);
  WeightSet weights(std::move(contents));
  require_few_repeats(weights, *source);
  return weights;
}

}  // namespace lanemath
