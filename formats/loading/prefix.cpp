#include "formats/loading/prefix.h"

#include <algorithm>
#include <set>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

bool is_wrapper(std::string_view part) {
  return part == "module." || part == "_orig_mod." || part == "state_dict.";
}

// Each part keeps its dot.
std::vector<std::string_view> parts_of(std::string_view name) {
  std::vector<std::string_view> parts;
  while (!name.empty()) {
    const std::size_t size = std::min(name.find('.'), name.size() - 1) + 1;
    parts.push_back(name.substr(0, size));
    name.remove_prefix(size);
  }
  return parts;
}

std::string with_last_dot(std::string_view prefix) {
  return std::string(prefix) + (prefix.empty() || prefix.ends_with('.') ? "" : ".");
}

// Of a prefix that ends in a dot.
std::string_view last_part(std::string_view prefix) {
  return prefix.substr(prefix.substr(0, prefix.size() - 1).rfind('.') + 1);
}

// An empty prefix means the top level, so it leaves out wrappers alone.
bool abbreviates(std::span<const std::string_view> wanted, std::string_view prefix) {
  if (wanted.empty()) {
    return without_wrappers(prefix).empty();
  }
  std::size_t left = wanted.size();
  while (left > 0 && !prefix.empty()) {
    const std::string_view part = last_part(prefix);
    if (part == wanted[left - 1]) {
      --left;
    } else if (!is_wrapper(part)) {
      return false;
    }
    prefix.remove_suffix(part.size());
  }
  return left == 0;
}

}  // namespace

std::string without_wrappers(std::string_view name) {
  std::string kept;
  for (const std::string_view part : parts_of(name)) {
    kept += is_wrapper(part) ? "" : part;
  }
  return kept;
}

std::vector<std::size_t> matching_prefixes(std::span<const std::string_view> prefixes,
                                           const char* wanted) {
  const std::string dotted = with_last_dot(wanted == nullptr ? "" : wanted);
  if (wanted != nullptr) {
    for (const std::string_view exact : {std::string_view(wanted), std::string_view(dotted)}) {
      if (const auto found = std::ranges::find(prefixes, exact); found != prefixes.end()) {
        return {static_cast<std::size_t>(found - prefixes.begin())};
      }
    }
  }
  const std::vector<std::string_view> parts = parts_of(dotted);
  std::vector<std::size_t> matches;
  for (std::size_t index = 0; index < prefixes.size(); ++index) {
    if (wanted == nullptr || abbreviates(parts, with_last_dot(prefixes[index]))) {
      matches.push_back(index);
    }
  }
  return matches;
}

std::ostream& operator<<(std::ostream& message, PrefixList list) {
  constexpr std::size_t kMostPrinted = 16;
  const std::size_t printed = std::min(list.prefixes.size(), kMostPrinted);
  for (std::size_t index = 0; index < printed; ++index) {
    message << (index == 0 ? "" : ", ") << Quoted{list.prefixes[index]};
  }
  if (printed < list.prefixes.size()) {
    message << " and " << list.prefixes.size() - printed << " more";
  }
  return message;
}

std::size_t choose_prefix(std::span<const std::string_view> prefixes, const char* wanted,
                          std::string_view noun) {
  const std::vector<std::size_t> matches = matching_prefixes(prefixes, wanted);
  require(!matches.empty(), "there is no ", noun, " under the prefix ",
          Quoted{wanted == nullptr ? "" : wanted}, "; found ", PrefixList{prefixes});
  std::vector<std::string_view> rivals;
  rivals.reserve(matches.size());
  for (const std::size_t index : matches) {
    rivals.push_back(prefixes[index]);
  }
  require(matches.size() == 1, "there are ", matches.size(), " ", noun, "s",
          wanted == nullptr ? "" : " that the prefix may mean",
          "; choose one by its prefix: ", PrefixList{rivals});
  return matches.front();
}

void refuse_namesake(const WeightSet& weights, const char* wanted, std::string_view chosen,
                     std::string_view noun) {
  if (wanted == nullptr || chosen == wanted) {
    return;
  }
  const std::string module = without_wrappers(with_last_dot(wanted));
  if (without_wrappers(with_last_dot(chosen)).starts_with(module)) {
    return;
  }
  for (const StoredTensor& tensor : weights.tensors()) {
    require(!without_wrappers(tensor.name).starts_with(module), "the prefix ", Quoted{wanted},
            " is that of tensor ", Quoted{tensor.name}, ", and no ", noun,
            " has just that prefix. If you mean ", Quoted{chosen}, ", spell it out");
  }
}

std::string choose_module(const WeightSet& weights, const char* wanted) {
  constexpr std::size_t kEnoughRivals = 100;  // a name may match at each of a million parts
  std::string dotted = with_last_dot(wanted);
  if (!weights.starting_with(dotted).empty()) {
    return dotted;
  }
  const std::vector<std::string_view> parts = parts_of(dotted);
  std::set<std::string_view> found;
  for (const StoredTensor& tensor : weights.tensors()) {
    const std::string_view name = tensor.name;
    for (std::size_t dot = name.find('.');
         dot != std::string_view::npos && found.size() < kEnoughRivals;
         dot = name.find('.', dot + 1)) {
      const std::string_view prefix = name.substr(0, dot + 1);
      if (last_part(prefix) == parts.back() && abbreviates(parts, prefix)) {
        found.insert(prefix);
      }
    }
  }
  require(!found.empty(), "no tensor's name has the prefix ", Quoted{dotted});
  const std::vector<std::string_view> prefixes(found.begin(), found.end());
  return std::string(prefixes[choose_prefix(prefixes, wanted, "submodule")]);
}

}  // namespace lanemath
