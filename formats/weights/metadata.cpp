#include "formats/weights/metadata.h"

#include "formats/weights/quoted.h"

namespace lanemath {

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
