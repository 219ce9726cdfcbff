// The arguments of a model's constructor, as the caller and the file's metadata give them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/loading/catalog.h"
#include "formats/weights/json.h"

namespace lanemath {

// The metadata that holds a saved model's arguments, as one JSON object.
inline constexpr std::string_view kSavedArguments = "lanemath.arguments";

// The argument which states that all the unnamed ones were left at their defaults.
inline constexpr std::string_view kAssumeDefaults = "assume_defaults";

struct ConstructorParameter {
  enum class Type { flag, count, counts, number, number_or_null, nonlinearity, module, ignored };
  enum class Role {
    checked,   // the weights show it, or it has no effect
    decisive,  // the weights may not show it
    own,       // PyTorch has no such argument, so metadata of that name means something else
  };

  std::string_view name;
  Type type;
  Role role = Role::checked;
};

struct Constructor {
  const char* name;
  std::span<const ConstructorParameter> parameters;
};

// Builds {"name": value, ...}.
class JsonObjectText {
 public:
  void add(std::string_view name, std::string_view json);
  void add_flag(std::string_view name, bool value) { add(name, value ? "true" : "false"); }
  [[nodiscard]] std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

class ModelArguments {
 public:
  // Those in the JSON object `from_caller`, which may be null.
  ModelArguments(Constructor constructor, const char* from_caller);

  // Each fills in what is not given yet.
  void add_metadata(const Catalog& catalog, const std::string& prefix);
  void add_metadata(std::string_view name, std::string_view text);

  // These are empty for an argument that was not given.
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> count(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::vector<std::size_t> count_of_each_layer(std::string_view name,
                                                             std::size_t layers) const;

  // What the weights show, else what was given, else the default. An argument that contradicts the
  // weights is refused.
  [[nodiscard]] std::size_t settle_count(std::string_view name, std::size_t shown) const;
  [[nodiscard]] bool settle_flag(std::string_view name, std::optional<bool> shown,
                                 bool by_default = false) const;

  // Whether it was given that value, if only in the metadata of an enclosing model.
  [[nodiscard]] bool suggests(std::string_view name, std::size_t count) const;

  // Refuses an argument that was given, because the weights show something else.
  [[noreturn]] void contradict(std::string_view name, const std::string& shown) const;

  // Refuses to guess the arguments in the JSON object `assumed`, unless assume_defaults was given.
  // batch_first is exempt: it belongs to a call, and C's calls name their steps and their batch.
  void refuse_guesses(const std::string& assumed) const;

 private:
  struct Given {
    Json value;
    const char* source;
    bool binding = true;  // or else it may be an enclosing model's, and is only a suggestion
  };

  void add_object(std::string_view json, const char* what, const char* source);
  void add(const ConstructorParameter& parameter, Given given);
  [[nodiscard]] const ConstructorParameter& parameter(std::string_view name) const;
  [[nodiscard]] const Json* find(std::string_view name) const;

  Constructor constructor_;
  std::map<std::string_view, Given> given_;
};

}  // namespace lanemath
