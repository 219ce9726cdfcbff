#include "formats/weights/torch/torch_save.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "dispatch/runtime/error.h"
#include "formats/weights/little_endian.h"
#include "formats/weights/quoted.h"
#include "formats/weights/torch/names.h"

namespace lanemath {
namespace {

constexpr std::string_view kPickleName = "data.pkl";

// With its slash.
std::optional<std::string> top_folder(const ZipArchive& archive) {
  for (const auto& [name, entry] : archive.entries()) {
    const std::size_t size = name.find('/') + 1;
    if (std::string_view(name).substr(size) == kPickleName) {
      return name.substr(0, size);
    }
  }
  return std::nullopt;
}

// Views may visit the storages in any order, and would then inflate each again and again.
Source open_uncompressed(const ZipArchive& archive, const std::string& name) {
  if (archive.at(name).is_compressed) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", archive.source()->name(),
         " is compressed, so another program has repacked the file. Use the original, or save it "
         "again with torch.save");
  }
  return archive.open(name);
}

void require_little_endian(const ZipArchive& archive, const std::string& name,
                           const ByteSource& source) {
  constexpr std::size_t kLongestWord = 16;
  if (archive.entries().contains(name) && archive.extract(name, kLongestWord) != "little") {
    fail(Failure::unsupported, source.name(),
         " has the byte order of a big-endian machine. Load it in PyTorch here, and save it again");
  }
}

// They follow one another from `offset`, in the order of `keys`.
void locate_in_stream(Storages& storages, PickleValue keys, const Source& file,
                      std::size_t offset) {
  const ByteSource& source = *file;
  const auto require_listed = [&](bool listed) {
    if (!listed) {
      fail(Failure::bad_file, source.name(),
           " is damaged: its list of storages does not match its tensors");
    }
  };
  require_listed(keys.items().size() == storages.size());
  for (const PickleValue key : keys.items()) {
    const auto found = storages.find(key.text());
    require_listed(found != storages.end() && found->second.source == nullptr);
    Storage& storage = found->second;
    if (storage.element_size == 0) {
      fail(Failure::unsupported, "storage ", Quoted{key.text()}, " of ", source.name(),
           " has an unknown type");
    }
    const uint64_t count = little_endian(source.read_text(offset, sizeof(uint64_t)));
    const std::size_t size = as_size(std::min<uint64_t>(count, kMaxBytes) * storage.element_size);
    offset += sizeof(uint64_t);
    source.require_range(offset, size);
    storage.source = file;
    storage.bytes = {offset, offset + size};
    offset += size;
  }
}

}  // namespace

bool is_torch_archive(const ZipArchive& archive) { return top_folder(archive).has_value(); }

Contents read_torch_archive(const ZipArchive& archive) {
  const Source& source = archive.source();
  const std::string folder = top_folder(archive).value_or("");
  require_little_endian(archive, folder + "byteorder", *source);

  const Source pickled = open_uncompressed(archive, folder + std::string(kPickleName));
  const Pickle pickle = read_pickle(*pickled, {0, pickled->size()});
  Storages storages = storages_of(pickle);
  const std::string data_folder = folder + "data/";
  for (auto& [key, storage] : storages) {
    storage.source = open_uncompressed(archive, data_folder + key);
    storage.bytes = {0, storage.source->size()};
  }
  Contents contents = name_contents(pickle.root, pickled, storages,
                                    read_script_constants(archive, folder + "code/"));
  if (archive.entries().contains(folder + "constants.pkl")) {
    contents.format = "TorchScript";
    if (contents.tensors.empty() && archive.entries().contains(folder + "constants/0")) {
      fail(Failure::unsupported, source->name(),
           " is frozen TorchScript, or a traced function, whose weights have lost their names. "
           "Save the module before freezing it, or its state_dict");
    }
  }
  return contents;
}

// The first pickle is a magic number, after the opcodes that announce the protocol.
bool is_torch_stream(std::string_view start) {
  constexpr std::string_view kMagic = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.";
  constexpr std::size_t kLongestPreamble = 11;
  return (start.starts_with('\x80') && start.find(kMagic) <= kLongestPreamble) ||
         start.starts_with("L119547037146038801333356L");
}

Contents read_torch_stream(const Source& source) {
  std::size_t offset = 0;
  const auto next_pickle = [&] {
    Pickle pickle = read_pickle(*source, {offset, source->size()});
    offset = pickle.end;
    return pickle;
  };
  next_pickle();  // the magic number
  next_pickle();  // the format's version, which never changed
  next_pickle();  // facts about the machine; the storages are little-endian on every one
  const Pickle pickle = next_pickle();
  const Pickle keys = next_pickle();
  Storages storages = storages_of(pickle);
  locate_in_stream(storages, keys.root, source, offset);
  return name_contents(pickle.root, source, storages, {});
}

}  // namespace lanemath
