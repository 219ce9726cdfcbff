#include "tests/support/torch_file.h"

#include <fstream>
#include <sstream>

namespace lanemath::test {
namespace {

std::string bytes_of(uint64_t number, std::size_t size) {
  return {reinterpret_cast<const char*>(&number), size};
}

std::string integers(const std::vector<int64_t>& values) {
  std::string items;
  for (const int64_t value : values) {
    items += pickled::integer(value);
  }
  return pickled::tuple(items);
}

}  // namespace

namespace pickled {

std::string integer(int64_t value) {
  return "\x8A\x08" + bytes_of(static_cast<uint64_t>(value), 8);
}

std::string text(const std::string& value) { return "X" + bytes_of(value.size(), 4) + value; }

std::string global(const std::string& module, const std::string& name) {
  return "c" + module + "\n" + name + "\n";
}

std::string tuple(const std::string& items) { return "(" + items + "t"; }

std::string dictionary(const std::string& keys_and_values) { return "}(" + keys_and_values + "u"; }

std::string call(const std::string& module, const std::string& name, const std::string& arguments) {
  return global(module, name) + tuple(arguments) + "R";
}

std::string tensor(int64_t offset, const std::vector<int64_t>& shape,
                   const std::vector<int64_t>& strides, const std::string& type) {
  const std::string storage =
      tuple(text("storage") + global("torch", type) + text("0") + text("cuda:0") + integer(6)) +
      "Q";
  return call("torch._utils", "_rebuild_tensor_v2",
              storage + integer(offset) + integers(shape) + integers(strides) + "\x89}");
}

}  // namespace pickled

std::string zip_of(const std::map<std::string, std::string>& entries, ZipForm form) {
  const auto narrow = [&](uint64_t number) {
    return bytes_of(form.is_zip64 ? UINT32_MAX : number, 4);
  };
  const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
  std::string file;
  std::string directory;
  for (const auto& [name, contents] : entries) {
    const uint64_t offset = file.size() + (file.empty() ? 0 : form.gap);
    const std::string size = bytes_of(contents.size(), 8);
    const std::string extra =
        form.is_zip64 ? bytes_of(1, 2) + bytes_of(24, 2) + repeated(size, 2) + bytes_of(offset, 8)
                      : "";
    const std::string common =
        zeros(14) + repeated(narrow(contents.size()), 2) + bytes_of(name.size(), 2);
    file.append("PK\3\4" + common + bytes_of(3, 2)).append(name).append("pad").append(contents);
    directory +=
        "PK\1\2" + zeros(2) + common + bytes_of(extra.size(), 2) + zeros(10) + narrow(offset);
    directory += name + extra;
  }
  const uint64_t start = file.size() + form.gap;
  file += directory;
  if (form.is_zip64) {
    file += "PK\6\6" + bytes_of(44, 8) + zeros(12) + repeated(bytes_of(entries.size(), 8), 2) +
            bytes_of(directory.size(), 8) + bytes_of(start, 8);
    file += "PK\6\7" + zeros(4) + bytes_of(start + directory.size(), 8) + bytes_of(1, 4);
  }
  return file + "PK\5\6" + zeros(4) + repeated(bytes_of(entries.size(), 2), 2) +
         narrow(directory.size()) + narrow(start) + zeros(2);
}

std::string npy_of(const std::string& type, const std::string& shape, const std::string& elements,
                   const std::string& is_column_major) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + is_column_major +
                             ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY" + bytes_of(1, 2) + bytes_of(header.size(), 2) + header + elements;
}

std::string torch_archive(const std::string& value, const std::vector<float>& storage) {
  const std::string bytes(reinterpret_cast<const char*>(storage.data()),
                          storage.size() * sizeof(float));
  return zip_of({{"model/data.pkl", "\x80\2" + value + "."}, {"model/data/0", bytes}});
}

std::string recorded_checkpoint(const std::string& name) {
  std::ifstream file(LANEMATH_SOURCE_DIR "/tests/data/checkpoints/" + name, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

}  // namespace lanemath::test
