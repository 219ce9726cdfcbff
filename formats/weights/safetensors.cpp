#include "formats/weights/safetensors.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/sizes.h"
#include "formats/weights/json.h"
#include "formats/weights/little_endian.h"
#include "formats/weights/other_formats.h"
#include "formats/weights/quoted.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

constexpr std::size_t kSizeBytes = 8;

// A tensor's bytes, counted from the end of the header.
struct Extent {
  Range bytes;
  std::string_view name;
};

std::size_t read_header_size(const ByteSource& source) {
  const uint64_t size = little_endian(source.read_text(0, kSizeBytes));
  if (size > kMaxHeaderBytes) {
    fail(Failure::bad_file, "the safetensors header of ", source.name(),
         " is too large: it claims ", size, " bytes, and the limit is ", kMaxHeaderBytes);
  }
  return as_size(size);
}

template <class... Parts>
[[noreturn]] void refuse_tensor(std::string_view name, const Parts&... parts) {
  fail(Failure::bad_file, "tensor ", Quoted{name}, " ", parts...);
}

const Json& field_of(const Json& entry, const char* name, Json::Kind kind) {
  const Json* field = entry.kind == Json::Kind::object ? entry.find(name) : nullptr;
  if (field == nullptr || field->kind != kind) {
    refuse_tensor(entry.key, "has no valid \"", name, "\"");
  }
  return *field;
}

std::vector<int64_t> counts_of(const Json& entry, const char* name) {
  std::vector<int64_t> counts;
  for (const Json& item : field_of(entry, name, Json::Kind::array).items) {
    if (!item.is_count()) {
      refuse_tensor(entry.key, "has ", Quoted{item.text}, " in its \"", name,
                    "\"; expected whole numbers from 0 to 2^63 - 1");
    }
    counts.push_back(item.integer);
  }
  return counts;
}

Range read_offsets(const Json& entry, std::size_t data_size) {
  const std::vector<int64_t> offsets = counts_of(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    refuse_tensor(entry.key, "has invalid data_offsets; expected [begin, end]");
  }
  const Range bytes{as_size(offsets[0]), as_size(offsets[1])};
  if (bytes.end > data_size) {
    refuse_tensor(entry.key, "has data_offsets ", ShapeText{offsets}, ", but the data has only ",
                  data_size, " bytes: the file is truncated, or the offsets are out of range");
  }
  return bytes;
}

StoredTensor read_tensor(const Json& entry, const Source& source, std::size_t offset,
                         std::size_t bytes) {
  StoredTensor tensor;
  tensor.name = entry.key;
  tensor.dtype = field_of(entry, "dtype", Json::Kind::string).text;
  tensor.set_shape(counts_of(entry, "shape"));
  tensor.source = source;
  tensor.offset = offset;
  constexpr std::size_t kLongestType = 64;  // since each tied name copies it
  if (tensor.dtype.size() > kLongestType) {
    tensor.refuse("has no valid \"dtype\"");
  }
  const StoredType* type = find_stored_type(tensor.dtype);
  if (type != nullptr && tensor.count * type->size != bytes) {
    refuse_tensor(entry.key, "is ", tensor.dtype, " of shape ", ShapeText{tensor.shape},
                  ", which takes ", tensor.count * type->size, " bytes, but its data_offsets span ",
                  bytes);
  }
  return tensor;
}

// The format allows neither overlaps nor gaps. Overlaps would let a small file claim any amount of
// memory, and spare bytes are the mark of a file that was damaged in transfer.
void require_tiling(std::vector<Extent> extents, std::size_t data_size) {
  std::sort(extents.begin(), extents.end(), [](const Extent& a, const Extent& b) {
    return std::pair(a.bytes.begin, a.bytes.end) < std::pair(b.bytes.begin, b.bytes.end);
  });
  Extent previous{};
  for (const Extent& extent : extents) {
    if (extent.bytes.begin < previous.bytes.end) {
      refuse_tensor(extent.name, "overlaps tensor ", Quoted{previous.name});
    }
    if (extent.bytes.begin > previous.bytes.end) {
      refuse_tensor(extent.name, "follows a gap of ", extent.bytes.begin - previous.bytes.end,
                    " bytes that belong to no tensor");
    }
    previous = extent;
  }
  if (previous.bytes.end != data_size) {
    fail(Failure::bad_file, "the file is damaged: ", data_size - previous.bytes.end,
         " bytes follow the last tensor");
  }
}

}  // namespace

// It has no signature. Most files of other kinds start with what would be a huge size.
bool is_safetensors(std::string_view start) {
  const uint64_t size = little_endian(start);
  const bool opens_object = start.size() > kSizeBytes && start[kSizeBytes] == '{';
  return opens_object ? std::in_range<uint32_t>(size)
                      : size <= kMaxHeaderBytes && describe_other_format(start) == nullptr;
}

Contents read_safetensors(const Source& source) {
  const std::size_t header_size = read_header_size(*source);
  const std::size_t data_start = kSizeBytes + header_size;
  const std::size_t data_size = source->size() - data_start;

  const std::string what = "the safetensors header of " + source->name();
  const Json header =
      parse_json(source->read_text(kSizeBytes, header_size), Failure::bad_file, what);
  if (header.kind != Json::Kind::object) {
    fail(Failure::bad_file, what, " is not a JSON object");
  }

  Contents contents;
  std::vector<Extent> extents;
  for (const Json& entry : header.items) {
    if (entry.key == "__metadata__") {
      contents.metadata = metadata_in(entry, Failure::bad_file, "__metadata__");
    } else {
      const Range bytes = read_offsets(entry, data_size);
      contents.tensors.push_back(
          read_tensor(entry, source, data_start + bytes.begin, bytes.size()));
      extents.push_back({bytes, entry.key});
    }
  }
  require_tiling(std::move(extents), data_size);
  add_tied_tensors(contents);
  return contents;
}

void add_tied_tensors(Contents& contents) {
  std::map<std::string, std::size_t> positions;
  for (const StoredTensor& tensor : contents.tensors) {
    positions.emplace(tensor.name, positions.size());
  }
  for (const auto& [dropped, kept] : contents.metadata) {
    const auto found = positions.find(kept);
    if (found != positions.end() && !positions.contains(dropped)) {
      StoredTensor tied = contents.tensors[found->second];
      tied.name = dropped;
      contents.tensors.push_back(std::move(tied));
    }
  }
}

}  // namespace lanemath
