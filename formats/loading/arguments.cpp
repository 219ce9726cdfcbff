#include "formats/loading/arguments.h"

#include <algorithm>
#include <array>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

using Kind = Json::Kind;
using Role = ConstructorParameter::Role;

constexpr const char* kFromMetadata = "the file's metadata";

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
bool is_nonlinearity(const Json& value) { return value.text == "tanh" || value.text == "relu"; }
bool is_anything(const Json& /*value*/) { return true; }

struct TypeCheck {
  const char* description;
  bool (*accepts)(const Json& value);
  Failure otherwise = Failure::invalid_argument;
};

// In the order of ConstructorParameter::Type.
constexpr auto kTypeChecks = std::to_array<TypeCheck>({
    {"true or false", is_flag},
    {"a whole number", is_count},
    {"a whole number, or a list with one for each layer", is_counts},
    {"a number", is_number},
    {"a number or null", is_number_or_null},
    {"'tanh' or 'relu'", is_nonlinearity},
    {"null, as custom modules are not supported", is_null, Failure::unsupported},
    {"anything", is_anything},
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

std::string python_literal(const Json& value) {
  if (value.kind == Kind::boolean) {
    return value.integer != 0 ? "True" : "False";
  }
  return to_json_string(value.text);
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

}  // namespace

void JsonObjectText::add(std::string_view name, std::string_view json) {
  members_.append(members_.empty() ? "\"" : ", \"").append(name).append("\": ").append(json);
}

ModelArguments::ModelArguments(Constructor constructor, const char* from_caller)
    : constructor_(constructor) {
  add_object(from_caller == nullptr ? "{}" : from_caller, "arguments", "the arguments");
}

void ModelArguments::add_metadata(const Catalog& catalog, const std::string& prefix) {
  if (const auto saved = catalog.metadata(prefix, kSavedArguments)) {
    add_object(saved->text, "the metadata's lanemath.arguments", kFromMetadata);
  }
  for (const ConstructorParameter& parameter : constructor_.parameters) {
    const auto entry = catalog.metadata(prefix, parameter.name);
    if (entry && parameter.role != Role::own) {
      add(parameter, {parse_literal(std::string(entry->text)), kFromMetadata,
                      !entry->shortened || parameter.role == Role::decisive});
    }
  }
}

void ModelArguments::add_metadata(std::string_view name, std::string_view text) {
  add(parameter(name), {parse_literal(std::string(text)), kFromMetadata});
}

void ModelArguments::add_object(std::string_view json, const char* what, const char* source) {
  const Json object = parse_json(json, Failure::invalid_argument, what);
  require(object.kind == Kind::object, what,
          R"( is not a JSON object, such as {"bidirectional": true})");
  for (const Json& value : object.items) {
    add(parameter(value.key),
        {value.kind == Kind::string ? parse_literal(value.text) : value, source});
  }
}

void ModelArguments::add(const ConstructorParameter& parameter, Given given) {
  if (given_.contains(parameter.name)) {
    return;
  }
  const TypeCheck& type = kTypeChecks.at(static_cast<std::size_t>(parameter.type));
  if (given.binding && !type.accepts(given.value)) {
    fail(type.otherwise, parameter.name, " is ", Quoted{spelling_of(given.value)}, " in ",
         given.source, "; expected ", type.description);
  }
  given_.emplace(parameter.name, std::move(given));
}

const ConstructorParameter& ModelArguments::parameter(std::string_view name) const {
  std::string known;
  for (const ConstructorParameter& parameter : constructor_.parameters) {
    if (parameter.name == name) {
      return parameter;
    }
    known.append(known.empty() ? "" : ", ").append(parameter.name);
  }
  fail(Failure::invalid_argument, constructor_.name, " has no argument ", Quoted{name}, "; it has ",
       known);
}

const Json* ModelArguments::find(std::string_view name) const {
  const auto entry = given_.find(name);
  return entry == given_.end() || !entry->second.binding ? nullptr : &entry->second.value;
}

std::optional<bool> ModelArguments::flag(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(value->integer != 0);
}

std::optional<std::size_t> ModelArguments::count(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(static_cast<std::size_t>(value->integer));
}

std::optional<double> ModelArguments::number(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(value->real);
}

std::optional<std::string> ModelArguments::text(std::string_view name) const {
  const Json* value = find(name);
  return value == nullptr ? std::nullopt : std::optional(value->text);
}

std::vector<std::size_t> ModelArguments::count_of_each_layer(std::string_view name,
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

std::size_t ModelArguments::settle_count(std::string_view name, std::size_t shown) const {
  if (count(name).value_or(shown) != shown) {
    contradict(name, std::to_string(shown));
  }
  return shown;
}

bool ModelArguments::settle_flag(std::string_view name, std::optional<bool> shown,
                                 bool by_default) const {
  const bool value = flag(name).value_or(shown.value_or(by_default));
  if (shown.value_or(value) != value) {
    contradict(name, value ? "that it was false" : "that it was true");
  }
  return value;
}

bool ModelArguments::suggests(std::string_view name, std::size_t count) const {
  const auto entry = given_.find(name);
  return entry != given_.end() && entry->second.value.is_count() &&
         std::cmp_equal(entry->second.value.integer, count);
}

void ModelArguments::contradict(std::string_view name, const std::string& shown) const {
  const Given& given = given_.at(name);
  fail(Failure::invalid_argument, name, " is ", Quoted{spelling_of(given.value)}, " in ",
       given.source, ", but the weights show ", shown);
}

void ModelArguments::refuse_guesses(const std::string& assumed) const {
  if (flag(kAssumeDefaults) == true) {
    return;
  }
  std::string names;
  std::string keywords;
  JsonObjectText object;
  const Json guesses = parse_json(assumed, Failure::invalid_argument, "assumed");
  for (const Json& value : guesses.items) {
    if (value.key != "batch_first") {
      const char* comma = names.empty() ? "" : ", ";
      names += comma + value.key;
      keywords += comma + value.key + "=" + python_literal(value);
      object.add(value.key, value.kind == Kind::string ? to_json_string(value.text) : value.text);
    }
  }
  require(names.empty(), "the results of this ", constructor_.name,
          " depend on arguments that its weights cannot show, and that neither you nor the file "
          "gave: ",
          names,
          ". Add this, with the values that the model was built with:\n  in Python:    ", keywords,
          "\n  in C and C#:  ", object.text(),
          "\nThose are the defaults. If you changed none of them, say assume_defaults=True instead "
          R"(({"assume_defaults": true} in C, assumeDefaults: true in C#))");
}

}  // namespace lanemath
