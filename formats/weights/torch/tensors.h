// What a tensor is in a pickle: a call that would rebuild it as a view into a storage, whose bytes
// lie elsewhere in the file.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "dispatch/runtime/sizes.h"
#include "formats/weights/stored_tensor.h"
#include "formats/weights/torch/pickle.h"

namespace lanemath {

struct Storage {
  std::size_t element_size;  // 0 for a type that is unknown
  Source source{};
  Range bytes{};
};

// By their keys.
using Storages = std::map<std::string, Storage, std::less<>>;

// Every storage that the pickle refers to, yet to be located.
Storages storages_of(const Pickle& pickle);

bool is_tensor(PickleValue value);
bool is_numpy_array(PickleValue value);

// It refers to the storages, which must outlive it.
class PickledTensors {
 public:
  // `source` is the pickle's.
  PickledTensors(Source source, const Storages& storages)
      : source_(std::move(source)), storages_(storages) {}

  // One that is not a plain array, such as a sparse one, gets a type that cannot be read, so that
  // only a model that needs it is refused.
  StoredTensor from_tensor(PickleValue value, std::string_view name);
  StoredTensor from_numpy_array(PickleValue array, std::string_view name);

  [[nodiscard]] StoredTensor unreadable(std::string_view name, const char* dtype) const;

 private:
  void describe_array(StoredTensor& tensor, PickleValue array);
  Source from_latin1(const PickleObject& text, std::size_t size);

  Source source_;
  const Storages& storages_;
  LazyDecoder texts_;
  LazyDecoder arrays_;
  std::map<const PickleObject*, Source> decoded_;  // so that a shared text counts once
};

}  // namespace lanemath
