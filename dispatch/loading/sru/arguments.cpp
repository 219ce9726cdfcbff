#include "dispatch/loading/sru/arguments.h"

#include <algorithm>
#include <array>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/weights/quoted.h"

namespace lanemath {
namespace {

using Kind = Json::Kind;

struct Type {
  const char* description;
  bool (*accepts)(const Json& value);
  Failure otherwise = Failure::invalid_argument;
};

bool is_flag(const Json& value) {
  return value.kind == Kind::boolean || (value.is_count() && value.integer <= 1);
}
bool is_count(const Json& value) { return value.is_count(); }
bool is_counts(const Json& value) {
  return value.is_count() || (value.kind == Kind::array && !value.items.empty() &&
                              std::all_of(value.items.begin(), value.items.end(), is_count));
}
bool is_number(const Json& value) {
  return value.kind == Kind::integer || value.kind == Kind::real;
}
bool is_null(const Json& value) { return value.kind == Kind::null; }
bool is_number_or_null(const Json& value) { return is_number(value) || is_null(value); }

constexpr Type kFlag{"true or false", is_flag};
constexpr Type kCount{"a whole number", is_count};
constexpr Type kCounts{"a whole number, or a list with one for each layer", is_counts};
constexpr Type kNumber{"a number", is_number};
constexpr Type kNumberOrNull{"a number or null", is_number_or_null};
constexpr Type kModule{"null, as custom modules are not supported", is_null, Failure::unsupported};

struct Parameter {
  std::string_view name;
  Type type;
};

constexpr auto kParameters = std::to_array<Parameter>({
    {"input_size", kCount},
    {"hidden_size", kCount},
    {"num_layers", kCount},
    {"dropout", kNumber},
    {"rnn_dropout", kNumber},
    {"bidirectional", kFlag},
    {"projection_size", kCounts},
    {"use_tanh", kFlag},
    {"layer_norm", kFlag},
    {"highway_bias", kNumber},
    {"has_skip_term", kFlag},
    {"rescale", kFlag},
    {"v1", kFlag},
    {"nn_rnn_compatible_return", kFlag},
    {"proj_input_to_hidden_first", kFlag},
    {"amp_recurrence_fp16", kFlag},
    {"normalize_after", kFlag},
    {"weight_c_init", kNumberOrNull},
    {"custom_m", kModule},
    {"transform_module", kModule},
});

std::string spelling_of(const Json& value) {
  if (value.kind != Kind::array) {
    return value.kind == Kind::object ? "{...}" : value.text;
  }
  std::string items;
  for (const Json& item : value.items) {
    items += (items.empty() ? "" : ", ") + spelling_of(item);
  }
  return "[" + items + "]";
}

// Metadata holds only strings, made by json.dumps or by str. One that is neither stays a string.
Json parse_literal(const std::string& text) {
  std::string json = text == "True"    ? "true"
                     : text == "False" ? "false"
                     : text == "None"  ? "null"
                                       : text;
  if (json.starts_with('(') && json.ends_with(')')) {
    json.resize(json.size() - (json.ends_with(",)") ? 2 : 1));
    json.front() = '[';
    json.push_back(']');
  }
  try {
    return parse_json(json, Failure::invalid_argument, "a value");
  } catch (const Error&) {
    Json string;
    string.kind = Kind::string;
    string.text = text;
    return string;
  }
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  std::string known;
  for (const Parameter& parameter : kParameters) {
    known.append(known.empty() ? "" : ", ").append(parameter.name);
  }
  fail(Failure::invalid_argument, "sru.SRU has no argument ", Quoted{name}, "; it has ", known);
}

Json parse_from_caller(const char* text) {
  Json object = parse_json(text == nullptr ? "{}" : text, Failure::invalid_argument, "arguments");
  require(object.kind == Kind::object,
          R"(arguments is not a JSON object, such as {"use_tanh": true})");
  for (const Json& item : object.items) {
    if (std::none_of(kParameters.begin(), kParameters.end(),
                     [&](const Parameter& parameter) { return parameter.name == item.key; })) {
      refuse_unknown(item.key);
    }
  }
  return object;
}

const std::string* find_in(const Metadata& metadata, const std::string& prefix,
                           std::string_view name) {
  auto entry = metadata.find(prefix + std::string(name));
  if (entry == metadata.end()) {
    entry = metadata.find(name);
  }
  return entry == metadata.end() ? nullptr : &entry->second;
}

}  // namespace

SruArguments::SruArguments(const char* from_caller, const Metadata& metadata,
                           const std::string& prefix) {
  const Json object = parse_from_caller(from_caller);
  for (const auto& [name, type] : kParameters) {
    Given given{};
    if (const Json* value = object.find(name)) {
      given = {value->kind == Kind::string ? parse_literal(value->text) : *value, "the arguments"};
    } else if (const std::string* text = find_in(metadata, prefix, name)) {
      given = {parse_literal(*text), "the file's metadata"};
    } else {
      continue;
    }
    if (!type.accepts(given.value)) {
      fail(type.otherwise, name, " is ", Quoted{spelling_of(given.value)}, " in ", given.source,
           "; expected ", type.description);
    }
    given_.emplace(name, std::move(given));
  }
}

const Json* SruArguments::find(std::string_view name) const {
  const auto entry = given_.find(name);
  return entry == given_.end() ? nullptr : &entry->second.value;
}

std::optional<bool> SruArguments::flag(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(value->integer != 0);
}

std::optional<std::size_t> SruArguments::count(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(static_cast<std::size_t>(value->integer));
}

std::optional<double> SruArguments::number(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(value->real);
}

std::vector<std::size_t> SruArguments::count_of_each_layer(std::string_view name,
                                                           std::size_t layers) const {
  std::vector<std::size_t> counts;
  if (const Json* value = find(name)) {
    const bool is_list = value->kind == Kind::array;
    if (is_list && value->items.size() != layers) {
      contradict(name, std::to_string(layers) + " layers");
    }
    for (std::size_t layer = 0; layer < layers; ++layer) {
      counts.push_back(static_cast<std::size_t>((is_list ? value->items[layer] : *value).integer));
    }
  }
  return counts;
}

void SruArguments::contradict(std::string_view name, const std::string& shown) const {
  const Given& given = given_.at(name);
  fail(Failure::invalid_argument, name, " is ", Quoted{spelling_of(given.value)}, " in ",
       given.source, ", but the weights show ", shown);
}

}  // namespace lanemath
