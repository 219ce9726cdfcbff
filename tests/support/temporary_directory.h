#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace lanemath::test {

// Names and paths are UTF-8, as the library takes them.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    while (!std::filesystem::create_directory(root_)) {
      root_ += "x";
    }
  }
  ~TemporaryDirectory() { std::filesystem::remove_all(root_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const {
    const std::u8string text = located(name).u8string();
    return {text.begin(), text.end()};
  }

  void write(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories(located(name).parent_path());
    std::ofstream(located(name), std::ios::binary) << contents;
  }

  [[nodiscard]] std::string file_of(const std::string& contents,
                                    const std::string& name = "model") const {
    write(name, contents);
    return path(name);
  }

 private:
  [[nodiscard]] std::filesystem::path located(const std::string& name) const {
    return root_ / std::u8string(name.begin(), name.end());
  }

  std::filesystem::path root_ = std::filesystem::temp_directory_path() /
                                ("lanemath-" + std::to_string(std::random_device()()));
};

}  // namespace lanemath::test
