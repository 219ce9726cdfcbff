#include "formats/weights/other_formats.h"

#include <array>
#include <cstddef>

namespace lanemath {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  const char* description;
  std::size_t offset = 0;
};

constexpr const char* kKeras =
    "an HDF5 or Keras file. Export the model to ONNX, or save its weights under PyTorch's names "
    "with "
    "safetensors";
constexpr const char* kWebPage = "a web page. Download the raw file instead";
constexpr const char* kUtf16 = "text in UTF-16. If it is an index of shards, save it as UTF-8";
constexpr const char* kPlainPickle =
    "a pickle that torch.save did not write. Load it in Python, and save the model's state_dict "
    "with "
    "torch.save";

constexpr auto kSignatures = std::to_array<Signature>({
    {"\x1F\x8B\x08", "a gzip archive, such as a .tar.gz. Unpack it first"},
    {"BZh", "a bzip2 archive. Unpack it first"},
    {"\xFD"
     "7zXZ",
     "an xz archive. Unpack it first"},
    {"\x28\xB5\x2F\xFD", "a Zstandard archive. Unpack it first"},
    {"7z\xBC\xAF", "a 7-Zip archive. Unpack it first"},
    {"Rar!", "a RAR archive. Unpack it first"},
    {"ustar", "a tar archive. Unpack it first", 257},
    {"PK\5\6", "an empty zip archive"},
    {"\x89HDF", kKeras},
    {"TFL3", "a TensorFlow Lite model. Export the model to ONNX", 4},
    {"ORTM", "a model in ONNX Runtime's own format. Open the .onnx file that it was made from", 4},
    {"GGUF", "a GGUF file. Open the checkpoint that it was converted from"},
    {"\x93NUMPY",
     "a single NumPy array. Save all the weights with numpy.savez, or with safetensors"},
    {"\x80\2", kPlainPickle},
    {"\x80\3", kPlainPickle},
    {"\x80\4", kPlainPickle},
    {"\x80\5", kPlainPickle},
    {"version ", "a Git LFS pointer. Fetch the real file with `git lfs pull`"},
    {"\xFF\xFE{\0"sv, kUtf16},
    {"\xFE\xFF\0{"sv, kUtf16},
    {"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv,
     "damaged: it starts with zeros, as an unfinished download may"},
});

}  // namespace

const char* describe_other_format(std::string_view start) {
  for (const auto& [bytes, description, offset] : kSignatures) {
    if (offset <= start.size() && start.substr(offset).starts_with(bytes)) {
      return description;
    }
  }
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  const std::string_view text = first == std::string_view::npos ? "" : start.substr(first);
  return text.starts_with("<!") || text.starts_with("<html") || text.starts_with("<?xml") ? kWebPage
                                                                                          : nullptr;
}

const char* describe_other_archive(std::string_view entry) {
  if (entry == "model.weights.h5") {
    return kKeras;
  }
  if (entry.ends_with("/archive_format") || entry.ends_with("serialized_exported_program.json") ||
      entry.ends_with("/.data/extern_modules")) {
    return "an archive of torch.export or torch.package. Save the model's state_dict with "
           "torch.save";
  }
  return nullptr;
}

const char* describe_other_json(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  if (has(R"("weights")") || has(R"("state_dict")")) {
    return "JSON with a model's weights as text, such as an amplifier's .nam or .json file, which "
           "Lanemath does not read. Export the model to ONNX from the program that trained it. In "
           "Python, from_state_dict takes a \"state_dict\" that json.load has read";
  }
  return "JSON without a \"weight_map\", so it is no index of shards. Open the file that has the "
         "weights";
}

}  // namespace lanemath
