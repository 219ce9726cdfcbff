#include "formats/weights/zip/zip.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/little_endian.h"
#include "formats/weights/quoted.h"
#include "formats/weights/zip/crc32.h"
#include "formats/weights/zip/inflate.h"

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

  std::size_t number(std::size_t bytes) { return as_size(little_endian(take(bytes))); }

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

struct Directory {
  std::string records;
  std::size_t count;
};

Directory read_directory(const ByteSource& source) {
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
    return as_size(little_endian(record.substr(offset, bytes)));
  };
  std::size_t count = field(tail, end + 10, 2);
  std::size_t size = field(tail, end + 12, 4);
  std::size_t offset = field(tail, end + 16, 4);
  if (end >= kLocator64.size && tail.compare(end - kLocator64.size, 4, kLocator64.signature) == 0) {
    const std::string record =
        source.read_text(field(tail, end - kLocator64.size + 8, 8), kDirectoryEnd64.size);
    ZipFields fields(source, record);
    fields.start(kDirectoryEnd64);
    fields.take(28);  // its size, versions and disks
    count = fields.number(8);
    size = fields.number(8);
    offset = fields.number(8);
  }
  source.require_range(offset, size);
  if (size > kMaxZipDirectoryBytes) {
    fail(Failure::bad_file, "the zip directory of ", source.name(), " has ", size,
         " bytes, and the limit is ", kMaxZipDirectoryBytes);
  }
  return {source.read_text(offset, size), count};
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

[[noreturn]] void refuse_entry(const ByteSource& archive, std::string_view name,
                               const char* cause) {
  fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", archive.name(), " ", cause);
}

// An entry where it lies in its archive.
struct PlacedEntry {
  Source archive;
  std::string name;
  ZipArchive::Entry entry;
  std::size_t start;

  void require_checksum(uint32_t found) const {
    if (entry.checksum != 0 && entry.checksum != found) {
      refuse_entry(*archive, name,
                   "is damaged: its checksum does not match. Copy or download the file again");
    }
  }

  // The first `count` bytes of a compressed one.
  [[nodiscard]] std::string inflate_start(std::size_t count) const {
    // A code has up to two bytes, and the codes of a block are described in a few hundred.
    const uint64_t enough = count == entry.size ? entry.stored_size : 2 * uint64_t{count} + 1024;
    std::optional<std::string> contents =
        inflate(archive->read_text(start, std::min(entry.stored_size, as_size(enough))), count);
    if (!contents) {
      refuse_entry(*archive, name, "is damaged");
    }
    return std::move(*contents);
  }
};

class UncompressedEntry final : public ByteSource {
 public:
  explicit UncompressedEntry(PlacedEntry placed)
      : placed_(std::move(placed)), is_checked_(placed_.entry.checksum == 0) {}

  [[nodiscard]] std::string_view path() const override { return placed_.archive->path(); }
  [[nodiscard]] std::size_t size() const override { return placed_.entry.size; }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
    if (!is_checked_) {
      uint32_t checksum = 0;
      for (const Range block : Blocks({placed_.start, placed_.start + size()}, kBlockBytes)) {
        checksum = crc32(placed_.archive->read_text(block.begin, block.size()), checksum);
      }
      placed_.require_checksum(checksum);
      is_checked_ = true;
    }
    placed_.archive->read(placed_.start + offset, bytes);
  }

 private:
  PlacedEntry placed_;
  mutable std::atomic<bool> is_checked_;
};

}  // namespace

ZipArchive::ZipArchive(Source source) : source_(std::move(source)) {
  constexpr std::size_t kDeflate = 8;
  constexpr uint64_t kMostInflation = 1032;  // two bits can stand for 258 bytes
  const Directory directory = read_directory(*source_);
  std::size_t room = source_->size();  // so that entries cannot repeat the same bytes
  ZipFields fields(*source_, directory.records);
  while (fields.size() > 0) {
    Entry entry{};
    fields.start(kDirectoryEntry);
    fields.take(4);  // versions
    const bool is_encrypted = fields.number(2) % 2 != 0;
    const std::size_t method = fields.number(2);
    entry.is_compressed = method != 0;
    entry.is_readable = !is_encrypted && (method == 0 || method == kDeflate);
    fields.take(4);  // the time
    entry.checksum = static_cast<uint32_t>(fields.number(4));
    entry.stored_size = fields.number(4);
    entry.size = fields.number(4);
    const std::size_t name_size = fields.number(2);
    const std::size_t extra_size = fields.number(2);
    const std::size_t comment_size = fields.number(2);
    fields.take(8);  // the disk and the attributes
    entry.header = fields.number(4);
    const std::string_view name = fields.take(name_size);
    widen(entry, *source_, fields.take(extra_size));
    fields.take(comment_size);
    fields.expect(entry.stored_size <= room);
    fields.expect(!entry.is_readable ||
                  (entry.is_compressed ? entry.size <= kMostInflation * entry.stored_size
                                       : entry.size == entry.stored_size));
    room -= entry.stored_size;
    if (!entries_.emplace(name, entry).second) {
      fail(Failure::bad_file, source_->name(), " has two entries named ", Quoted{name});
    }
  }
  fields.expect(entries_.size() >= directory.count);
}

Source ZipArchive::open(std::string_view name) const {
  const Entry& entry = at(name);
  PlacedEntry placed{source_, std::string(name), entry, start_of(name)};
  if (!entry.is_compressed) {
    return std::make_shared<UncompressedEntry>(std::move(placed));
  }
  return inflated_.source(entry.size, entry.stored_size, [placed = std::move(placed)] {
    std::string contents = placed.inflate_start(placed.entry.size);
    placed.require_checksum(crc32(contents));
    return contents;
  });
}

std::string ZipArchive::extract(std::string_view name, std::size_t limit) const {
  const Entry& entry = at(name);
  if (std::max(entry.size, entry.stored_size) > limit) {
    fail(Failure::bad_file, "the entry ", Quoted{name}, " of ", source_->name(),
         " is too large: there is room for ", limit, " bytes within the limit");
  }
  return open(name)->read_text(0, entry.size);
}

std::string ZipArchive::peek(std::string_view name, std::size_t count) const {
  const PlacedEntry placed{source_, std::string(name), at(name), start_of(name)};
  count = std::min(count, placed.entry.size);
  return placed.entry.is_compressed ? placed.inflate_start(count)
                                    : source_->read_text(placed.start, count);
}

const ZipArchive::Entry& ZipArchive::at(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    fail(Failure::bad_file, source_->name(), " is damaged: it lacks the entry ", Quoted{name});
  }
  if (!found->second.is_readable) {
    refuse_entry(*source_, name, "is encrypted, or compressed in another way than by deflate");
  }
  return found->second;
}

// The local header has padding of its own, which the directory does not show. It repeats the name,
// which no checksum covers.
std::size_t ZipArchive::start_of(std::string_view name) const {
  const Entry& entry = at(name);
  const std::string header = source_->read_text(entry.header, kLocalHeader.size + name.size());
  ZipFields fields(*source_, header);
  fields.start(kLocalHeader);
  fields.take(22);  // what the directory says too
  fields.expect(fields.number(2) == name.size());
  const std::size_t start = entry.header + header.size() + fields.number(2);
  fields.expect(fields.take(name.size()) == name);
  source_->require_range(start, entry.stored_size);
  return start;
}

}  // namespace lanemath
