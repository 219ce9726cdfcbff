#include "formats/weights/torch/zip.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/little_endian.h"
#include "formats/weights/quoted.h"
#include "formats/weights/torch/inflate.h"

namespace lanemath {
namespace {

// Each kind of record has a signature, and fields of a fixed size before any others.
struct RecordType {
  std::string_view signature;
  std::size_t size;
};

constexpr RecordType kLocalHeader{"PK\3\4", 30};
constexpr RecordType kDirectoryEntry{"PK\1\2", 46};
constexpr RecordType kDirectoryEnd{"PK\5\6", 22};
constexpr RecordType kDirectoryEnd64{"PK\6\6", 56};
constexpr RecordType kLocator64{"PK\6\7", 20};

// Takes a record's fields in order.
class ZipFields {
 public:
  ZipFields(const ByteSource& source, std::string_view bytes) : source_(source), left_(bytes) {}

  [[nodiscard]] std::size_t size() const { return left_.size(); }

  std::string_view take(std::size_t count) {
    expect(count <= left_.size());
    return std::exchange(left_, left_.substr(count)).substr(0, count);
  }

  std::size_t number(std::size_t bytes) { return little_endian(take(bytes)); }

  void start(RecordType type) { expect(take(type.signature.size()) == type.signature); }

  void expect(bool condition) const {
    if (!condition) {
      fail(Failure::bad_file, source_.name(),
           " is a damaged zip archive: its directory is invalid");
    }
  }

 private:
  const ByteSource& source_;
  std::string_view left_;
};

std::string read_directory(const ByteSource& source) {
  // A comment of up to 64 KiB may follow the last record.
  const std::size_t tail_size =
      std::min(source.size(), kLocator64.size + kDirectoryEnd.size + UINT16_MAX);
  const std::string tail = source.read_text(source.size() - tail_size, tail_size);
  const std::size_t end = tail.rfind(kDirectoryEnd.signature);
  if (end == std::string::npos || tail.size() - end < kDirectoryEnd.size) {
    fail(Failure::bad_file, source.name(),
         " is truncated: it starts as a zip archive, but lacks the directory that ends one");
  }
  const auto field = [](std::string_view record, std::size_t offset, std::size_t bytes) {
    return little_endian(record.substr(offset, bytes));
  };
  std::size_t size = field(tail, end + 12, 4);
  std::size_t offset = field(tail, end + 16, 4);
  if (end >= kLocator64.size && tail.compare(end - kLocator64.size, 4, kLocator64.signature) == 0) {
    const std::string record =
        source.read_text(field(tail, end - kLocator64.size + 8, 8), kDirectoryEnd64.size);
    ZipFields fields(source, record);
    fields.start(kDirectoryEnd64);
    fields.take(36);  // its size, versions, disks and counts of entries
    size = fields.number(8);
    offset = fields.number(8);
  }
  source.require_range(offset, size);
  if (size > kMaxZipDirectoryBytes) {
    fail(Failure::bad_file, "the zip directory of ", source.name(), " has ", size,
         " bytes, and the limit is ", kMaxZipDirectoryBytes);
  }
  return source.read_text(offset, size);
}

// A number that does not fit in 32 bits is all ones there, and follows in an extra field.
void widen(ZipArchive::Entry& entry, const ByteSource& source, std::string_view extra_fields) {
  constexpr std::size_t kZip64Field = 1;
  for (ZipFields extras(source, extra_fields); extras.size() >= 4;) {
    const std::size_t type = extras.number(2);
    ZipFields extra(source, extras.take(extras.number(2)));
    for (std::size_t* number : {&entry.size, &entry.stored_size, &entry.header}) {
      if (type == kZip64Field && *number == UINT32_MAX) {
        *number = extra.number(8);
      }
    }
  }
}

}  // namespace

ZipArchive::ZipArchive(const ByteSource& source) : source_(source) {
  constexpr std::size_t kDeflate = 8;
  const std::string directory = read_directory(source);
  for (ZipFields fields(source, directory); fields.size() > 0;) {
    Entry entry{};
    fields.start(kDirectoryEntry);
    fields.take(4);  // versions
    const bool is_encrypted = fields.number(2) % 2 != 0;
    const std::size_t method = fields.number(2);
    entry.is_compressed = method != 0;
    entry.is_readable = !is_encrypted && (method == 0 || method == kDeflate);
    fields.take(8);  // the time and the checksum
    entry.stored_size = fields.number(4);
    entry.size = fields.number(4);
    const std::size_t name_size = fields.number(2);
    const std::size_t extra_size = fields.number(2);
    const std::size_t comment_size = fields.number(2);
    fields.take(8);  // the disk and the attributes
    entry.header = fields.number(4);
    const std::string_view name = fields.take(name_size);
    widen(entry, source, fields.take(extra_size));
    fields.take(comment_size);
    if (!entries_.emplace(name, entry).second) {
      fail(Failure::bad_file, source.name(), " has two entries named ", Quoted{name});
    }
  }
}

Range ZipArchive::locate(std::string_view name) const {
  const Entry& entry = at(name);
  if (entry.is_compressed) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", source_.name(),
         " is compressed, so another program has repacked the file. Use the original, or save it "
         "again with torch.save");
  }
  return stored_bytes(entry);
}

std::string ZipArchive::extract(std::string_view name, std::size_t limit) const {
  const Entry& entry = at(name);
  if (std::max(entry.size, entry.stored_size) > limit) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", source_.name(),
         " is too large: there is room for ", limit, " bytes within the limit");
  }
  const Range bytes = stored_bytes(entry);
  std::optional<std::string> contents = source_.read_text(bytes.begin, bytes.size());
  if (entry.is_compressed) {
    contents = inflate(*contents, entry.size);
  }
  if (!contents) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", source_.name(), " is damaged");
  }
  return std::move(*contents);
}

const ZipArchive::Entry& ZipArchive::at(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    fail(Failure::bad_file, source_.name(), " is damaged: it lacks the entry ", Quoted{name});
  }
  if (!found->second.is_readable) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", source_.name(),
         " is encrypted, or compressed in a way that torch.save never uses");
  }
  return found->second;
}

// The local header has padding of its own, which the directory does not show.
Range ZipArchive::stored_bytes(const Entry& entry) const {
  const std::string header = source_.read_text(entry.header, kLocalHeader.size);
  ZipFields fields(source_, header);
  fields.start(kLocalHeader);
  fields.take(22);  // what the directory says too
  const std::size_t name_size = fields.number(2);
  const std::size_t begin = entry.header + kLocalHeader.size + name_size + fields.number(2);
  source_.require_range(begin, entry.stored_size);
  return {begin, begin + entry.stored_size};
}

}  // namespace lanemath
