// The files beside a checkpoint, such as its shards.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/byte_source.h"

namespace lanemath {

// It refers to the checkpoint, which must outlive it.
class CheckpointFolder {
 public:
  explicit CheckpointFolder(const ByteSource& checkpoint) : checkpoint_(checkpoint) {}

  // A file that the checkpoint names. It is refused unless it lies in the folder or below, so that
  // a checkpoint from a stranger cannot pass off a private file as weights. Every spelling of a
  // file gives the same source.
  Source open(std::string_view relative_path, const char* noun);

  // In order. There are none for bytes in memory, or in a folder that may not be listed.
  [[nodiscard]] std::vector<std::string> names_ending_in(std::string_view extension) const;

  // Of the files opened so far.
  [[nodiscard]] uint64_t opened_bytes() const { return opened_bytes_; }

 private:
  [[nodiscard]] bool may_open(const std::string& real_path) const;

  const ByteSource& checkpoint_;
  std::map<std::string, Source, std::less<>> by_spelling_;
  std::map<std::string, Source> by_real_path_;
  uint64_t opened_bytes_ = 0;
};

}  // namespace lanemath
