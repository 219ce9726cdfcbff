#include "bench/harness/library.h"

#include <dlfcn.h>

#include <array>

namespace bench {

Library::Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) throw Unavailable(dlerror());
}

void* Library::address(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw Unavailable(std::string("it has no ") + name);
  return found;
}

std::string Library::version(const std::string& contender) const {
  const auto text = [&](const char* name) { return std::string(find<const char*()>(name)()); };
  if (contender == "lanemath") return text("lanemath_version") + " at " + text("lanemath_isa");
  if (contender == "openblas") return text("openblas_get_config");
  if (contender == "plain") return text("plain_compiler");
  if (contender == "onednn") {
    const int* parts = find<const int*()>("dnnl_version")();
    return std::to_string(parts[0]) + "." + std::to_string(parts[1]) + "." +
           std::to_string(parts[2]);
  }
  if (contender == "mkl") {
    std::array<char, 256> buffer{};
    find<void(char*, int)>("MKL_Get_Version_String")(buffer.data(), buffer.size() - 1);
    return buffer.data();
  }
  return "";
}

}  // namespace bench
