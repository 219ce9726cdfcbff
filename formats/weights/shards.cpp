#include "formats/weights/shards.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dispatch/os/os.h"
#include "dispatch/runtime/error.h"
#include "formats/weights/json.h"
#include "formats/weights/quoted.h"
#include "formats/weights/safetensors.h"

namespace lanemath {
namespace {

constexpr std::string_view kShardNumber = "-#####-of-#####";

Json read_index(const ByteSource& index) {
  if (index.size() > kMaxHeaderBytes) {
    fail(Failure::bad_file, index.name(), " is JSON of ", index.size(),
         " bytes, and the limit for an index of shards is ", kMaxHeaderBytes);
  }
  Json json = parse_json(index.read_text(0, index.size()), Failure::bad_file, index.name());
  const Json* map = json.find("weight_map");
  if (map == nullptr || map->kind != Json::Kind::object) {
    fail(Failure::bad_file, index.name(),
         " is JSON without a \"weight_map\", so it is no index of shards. Open the file that has "
         "the weights");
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

bool is_shard_number(std::string_view text) {
  return std::ranges::equal(text, kShardNumber, [](char c, char pattern) {
    return pattern == '#' ? c >= '0' && c <= '9' : c == pattern;
  });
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
  for (const std::string_view file : files_in(weight_map, index)) {
    Contents shard = read_shard(open_beside(index, file, "shard"));
    whole.format = shard.format;
    metadata.push_back(std::move(shard.metadata));
    // One that the index does not list, such as a tied one, is kept too.
    for (StoredTensor& tensor : shard.tensors) {
      const Json* listed = weight_map.find(tensor.name);
      if (listed == nullptr || listed->text == file) {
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
  const std::string_view name =
      file.path().substr(file.path().find_last_of(os::kPathSeparators) + 1);
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  const std::size_t number = dot - std::min(dot, kShardNumber.size());
  const std::string_view extension = name.substr(dot);
  if (!is_shard_number(name.substr(number, dot - number)) ||
      name.substr(0, dot).ends_with("-00001") ||
      (extension != ".safetensors" && extension != ".bin")) {
    return nullptr;
  }
  const std::string index_name =
      std::string(name.substr(0, number)).append(extension) + ".index.json";
  Source index = open_beside(file, index_name, "index of all the shards");
  const Json json = read_index(*index);
  if (!files_in(*json.find("weight_map"), *index).contains(name)) {
    fail(Failure::bad_file, file.name(), " is one shard of a checkpoint, but ", index->name(),
         " is the index of another");
  }
  return index;
}

}  // namespace lanemath
