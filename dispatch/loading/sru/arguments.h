// The arguments of sru.SRU's constructor, as the caller and the file's metadata give them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/weights/json.h"
#include "dispatch/weights/weight_set.h"

namespace lanemath {

class SruArguments {
 public:
  // Takes each from the JSON object `from_caller` (which may be null), else from the metadata under
  // `prefix` and its name, else under its name alone, and checks its type.
  SruArguments(const char* from_caller, const Metadata& metadata, const std::string& prefix);

  // These are empty for an argument that was not given.
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> count(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
  [[nodiscard]] std::vector<std::size_t> count_of_each_layer(std::string_view name,
                                                             std::size_t layers) const;

  // Refuses an argument that was given, because the weights show something else.
  [[noreturn]] void contradict(std::string_view name, const std::string& shown) const;

 private:
  struct Given {
    Json value;
    const char* source;
  };

  [[nodiscard]] const Json* find(std::string_view name) const;

  std::map<std::string_view, Given> given_;
};

}  // namespace lanemath
