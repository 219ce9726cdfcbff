// Python's pickle format, protocols 1 to 5, read as inert data. Where Python would import a name
// and call it, this records the name and the arguments. Values are shared, so they may form cycles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dispatch/runtime/sizes.h"
#include "formats/weights/byte_source.h"

namespace lanemath {

// A tensor takes about 30 steps and 10 objects, and a word of a vocabulary 4 and 1.
inline constexpr std::size_t kMaxPickleSteps = std::size_t{1} << 24;
inline constexpr std::size_t kMaxPickleObjects = std::size_t{1} << 21;

// Python's own recursion limit stops its pickler not far past this.
inline constexpr std::size_t kMaxPickleDepth = 256;

// A longer string is cut to one byte more than this, and the rest is never read. So the limit on
// the size leaves out the elements of NumPy arrays, which are saved as strings.
inline constexpr std::size_t kMaxPickleText = 1024;
inline constexpr std::size_t kMaxPickleBytes = std::size_t{128} << 20;

enum class PickleKind {
  string,
  global,    // `text` is its dotted name, such as "torch.FloatStorage"
  sequence,  // a list, a tuple or a set
  dictionary,
  call,       // of the global that `text` names, if it was one
  reference,  // a persistent id, which is in `arguments`
  other,      // bytes, or an integer of more than 64 bits
};

struct PickleObject;

// None, a number, or something that can be shared.
struct PickleValue : std::variant<std::monostate, bool, int64_t, double, PickleObject*> {
  using variant::variant;

  [[nodiscard]] const PickleObject* object() const;
  [[nodiscard]] bool is(PickleKind kind) const;

  // Each is empty for a value of another kind.
  [[nodiscard]] std::string_view text() const;               // of a string
  [[nodiscard]] std::string_view name() const;               // of a global, or of what a call calls
  [[nodiscard]] std::span<const PickleValue> items() const;  // of a sequence
  [[nodiscard]] std::span<const PickleValue> entries() const;  // each key, then its value

  // None if there is no such item or entry.
  [[nodiscard]] PickleValue item(std::size_t index) const;
  [[nodiscard]] PickleValue entry(std::string_view key) const;
};

struct PickleObject {
  PickleKind kind;
  bool has_entries = false;  // which a call has too if it made a kind of dictionary
  std::string text{};
  std::vector<PickleValue> contents{};  // the items or the entries
  PickleValue arguments{};
  PickleValue state{};
  Range bytes{};  // where a string or bytes lie in the source, whole
};

struct Pickle {
  PickleValue root;
  std::deque<PickleObject> objects;  // which the values point into
  std::size_t end = 0;               // in the source
};

// Refuses the file if `count`, of `what`, has passed its limit.
void require_pickle_limit(const ByteSource& source, std::size_t count, std::size_t limit,
                          const char* what);

// Reads the pickle that starts the range.
Pickle read_pickle(const ByteSource& source, Range range);

}  // namespace lanemath
