// A contender's shared library. Every function is reached by name, Lanemath's like the others'.
#pragma once

#include <stdexcept>
#include <string>

// The function `name` in the library of a Trial or a Library, with the type that its header gives.
#define LOOKUP(source, name) (source).template find<decltype(name)>(#name)

namespace bench {

// The contender cannot do this case. Any other exception fails the run.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Library {
 public:
  // The library stays loaded, since its idle threads may outlive dlclose.
  explicit Library(const std::string& path);

  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

  [[nodiscard]] std::string version(const std::string& contender) const;

 private:
  [[nodiscard]] void* address(const char* name) const;

  void* handle_;
};

}  // namespace bench
