#include "formats/weights/metadata.h"

#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

std::string spelled(const Json& value) {
  const bool is_object = value.kind == Json::Kind::object;
  if (!is_object && value.kind != Json::Kind::array) {
    return value.kind == Json::Kind::string ? to_json_string(value.text) : value.text;
  }
  std::string items;
  for (const Json& item : value.items) {
    items.append(items.empty() ? "" : ", ")
        .append(is_object ? to_json_string(item.key) + ": " : "");
    items += spelled(item);
  }
  return is_object ? "{" + items + "}" : "[" + items + "]";
}

}  // namespace

void add_config(std::string_view json, Failure failure, Metadata& metadata) {
  const Json config = parse_json(json, failure, kConfigKey);
  if (config.kind != Json::Kind::object) {
    fail(failure, kConfigKey, " is not a string with a JSON object");
  }
  for (const Json& item : config.items) {
    metadata.emplace(item.key, item.kind == Json::Kind::string ? item.text : spelled(item));
  }
}

Metadata metadata_in(const Json& object, Failure failure, const char* what) {
  if (object.kind != Json::Kind::object && object.kind != Json::Kind::null) {
    fail(failure, what, " is not a JSON object");
  }
  Metadata metadata;
  for (const Json& item : object.items) {
    if (item.kind != Json::Kind::string) {
      fail(failure, "the value of ", Quoted{item.key}, " in ", what, " is not a string");
    }
    metadata.emplace(item.key, item.text);
  }
  return metadata;
}

std::string to_json(const Metadata& metadata) {
  std::string json = "{";
  for (const auto& [key, value] : metadata) {
    json += json.size() == 1 ? "" : ",";
    json += to_json_string(key) + ":" + to_json_string(value);
  }
  return json + "}";
}

}  // namespace lanemath
