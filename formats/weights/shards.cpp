#include "formats/weights/shards.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dispatch/os/os.h"
#include "dispatch/runtime/error.h"
#include "formats/weights/folder.h"
#include "formats/weights/json.h"
#include "formats/weights/other_formats.h"
#include "formats/weights/quoted.h"
#include "formats/weights/safetensors.h"

namespace lanemath {
namespace {

constexpr std::string_view kWeightMap = R"("weight_map")";

std::string text_of(const ByteSource& index) {
  return index.read_text(0, std::min(index.size(), kMaxHeaderBytes));
}

Json read_index(const ByteSource& index) {
  const std::string text = text_of(index);
  if (text.find(kWeightMap) == std::string::npos) {
    fail(Failure::bad_file, index.name(), " is ", describe_other_json(text));
  }
  if (index.size() > kMaxHeaderBytes) {
    fail(Failure::bad_file, index.name(), " is JSON of ", index.size(),
         " bytes, and the limit for an index of shards is ", kMaxHeaderBytes);
  }
  Json json = parse_json(text, Failure::bad_file, index.name());
  const Json* map = json.find("weight_map");
  if (map == nullptr || map->kind != Json::Kind::object) {
    fail(Failure::bad_file, index.name(), " has no object ", kWeightMap, " at its top level");
  }
  return json;
}

std::set<std::string_view> files_in(const Json& weight_map, const ByteSource& index) {
  std::set<std::string_view> files;
  for (const Json& entry : weight_map.items) {
    if (entry.kind != Json::Kind::string) {
      fail(Failure::bad_file, index.name(), " has no file name for tensor ", Quoted{entry.key});
    }
    files.insert(entry.text);
  }
  if (files.size() > kMaxShards) {
    fail(Failure::bad_file, index.name(), " names ", files.size(), " shards; the limit is ",
         kMaxShards);
  }
  return files;
}

// What the index says wins. What the shards disagree on is left out, as neither can be trusted.
Metadata merged_metadata(const Json* of_index, const std::vector<Metadata>& of_shards) {
  Metadata merged;
  std::set<std::string> disputed;
  for (const Metadata& metadata : of_shards) {
    for (const auto& [key, value] : metadata) {
      if (merged.emplace(key, value).first->second != value) {
        disputed.insert(key);
      }
    }
  }
  std::erase_if(merged, [&](const auto& entry) { return disputed.contains(entry.first); });
  if (of_index != nullptr && of_index->kind == Json::Kind::object) {
    for (const Json& item : of_index->items) {
      if (item.kind != Json::Kind::array && item.kind != Json::Kind::object) {
        merged.insert_or_assign(item.key, item.text);
      }
    }
  }
  return merged;
}

// As in model-00001-of-00002. People number folds and runs too, but with fewer digits.
bool is_named_as_shard(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kOf = "-of-";
  constexpr std::size_t kFewestDigits = 5;
  const std::size_t of = name.rfind(kOf);
  if (of == std::string_view::npos || of < kFewestDigits) {
    return false;
  }
  const std::string_view number = name.substr(of - kFewestDigits, kFewestDigits);
  std::string_view count = name.substr(of + kOf.size());
  count = count.substr(0, count.find_first_not_of(kDigits));
  const bool is_only = count.ends_with('1') && count.find_first_not_of('0') == count.size() - 1;
  return number.find_first_not_of(kDigits) == std::string_view::npos &&
         count.size() >= kFewestDigits && !is_only;
}

// The files that an index lists, if `name` is among them. A damaged index is refused only if it
// seems to list it, since it may belong to any checkpoint in the folder.
std::set<std::string> shards_with(const ByteSource& index, const std::string& name) {
  std::set<std::string> files;
  try {
    const Json json = read_index(index);
    for (std::string_view file : files_in(*json.find("weight_map"), index)) {
      while (file.starts_with("./")) {
        file.remove_prefix(2);
      }
      files.emplace(file);
    }
  } catch (const Error&) {
    const std::string text = text_of(index);
    if (text.find(kWeightMap) != std::string::npos &&
        text.find('"' + name + '"') != std::string::npos) {
      throw;
    }
  }
  return files.contains(name) ? files : std::set<std::string>{};
}

// Null for what is no file, or leads out of the folder.
Source try_to_open(CheckpointFolder& folder, const std::string& name) {
  try {
    return folder.open(name, "index");
  } catch (const Error& error) {
    if (error.failure() == Failure::out_of_memory) {
      throw;  // or a shard would pass for a whole checkpoint
    }
    return nullptr;
  }
}

}  // namespace

// The size that starts a safetensors file can look like a brace, but zeros follow it.
bool is_shard_index(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) {
    start.remove_prefix(3);
  }
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && start[first] == '{' &&
         start.find('\0') == std::string_view::npos;
}

Contents read_shards(const ByteSource& index, Contents (*read_shard)(const Source&)) {
  const Json json = read_index(index);
  const Json& weight_map = *json.find("weight_map");
  Contents whole;
  std::vector<Metadata> metadata;
  std::map<std::string, StoredTensor> tensors;
  CheckpointFolder folder(index);
  const auto shard_named = [&](std::string_view file) { return folder.open(file, "shard"); };
  std::set<Source> seen;
  for (const std::string_view file : files_in(weight_map, index)) {
    const Source source = shard_named(file);
    if (!seen.insert(source).second) {
      continue;
    }
    Contents shard = read_shard(source);
    whole.format = shard.format;
    metadata.push_back(std::move(shard.metadata));
    // One that the index does not list, such as a tied one, is kept too.
    for (StoredTensor& tensor : shard.tensors) {
      const Json* listed = weight_map.find(tensor.name);
      if (listed == nullptr || shard_named(listed->text) == source) {
        tensors.emplace(tensor.name, tensor);
      }
    }
  }
  for (const Json& entry : weight_map.items) {
    if (!tensors.contains(entry.key)) {
      fail(Failure::bad_file, index.name(), " puts tensor ", Quoted{entry.key}, " in the shard ",
           Quoted{entry.text}, ", which lacks it");
    }
  }
  for (auto& [name, tensor] : tensors) {
    whole.tensors.push_back(std::move(tensor));
  }
  whole.metadata = merged_metadata(json.find("metadata"), metadata);
  add_tied_tensors(whole);
  return whole;
}

Source index_of_shard(const ByteSource& file) {
  const std::string name(file.path().substr(file.path().find_last_of(os::kPathSeparators) + 1));
  CheckpointFolder folder(file);
  Source found;
  std::set<std::string> shards;
  for (const std::string& candidate : folder.names_ending_in(".json")) {
    const Source index =
        candidate.find("index") == std::string::npos ? nullptr : try_to_open(folder, candidate);
    std::set<std::string> listed =
        index == nullptr ? std::set<std::string>{} : shards_with(*index, name);
    if (found == nullptr && !listed.empty()) {
      found = index;
      shards = std::move(listed);
    } else if (!listed.empty() && listed != shards) {
      fail(Failure::bad_file, file.name(), " is a shard of both ", found->name(), " and ",
           index->name(), ". Open the index that you mean");
    }
  }
  if (found == nullptr && is_named_as_shard(name)) {
    fail(Failure::bad_file, file.name(),
         " is named as one shard of a checkpoint, but no index beside it lists it. Put the "
         "checkpoint's .index.json file and its other shards there");
  }
  return found;
}

}  // namespace lanemath
