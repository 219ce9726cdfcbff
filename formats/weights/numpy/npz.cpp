#include "formats/weights/numpy/npz.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/weights/little_endian.h"
#include "formats/weights/numpy/array.h"
#include "formats/weights/safetensors.h"

namespace lanemath {
namespace {

constexpr std::string_view kExtension = ".npy";
constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxArrayHeaderBytes = 10'000;  // as in NumPy

// The text of a Python dictionary, such as {'descr': '<f4', 'fortran_order': False, 'shape': (3,)}.
class ArrayHeader {
 public:
  ArrayHeader(const ZipArchive& archive, std::string_view entry, const StoredTensor& tensor)
      : tensor_(tensor) {
    constexpr std::size_t kSizeAt = kMagic.size() + 2;  // after the version
    const std::string start = archive.peek(entry, kSizeAt + sizeof(uint32_t));
    expect(start.starts_with(kMagic) && start.size() > kSizeAt);
    const std::size_t size_bytes = start[kMagic.size()] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    const std::size_t size = as_size(little_endian(start.substr(kSizeAt, size_bytes)));
    expect(size <= kMaxArrayHeaderBytes);
    end_ = kSizeAt + size_bytes + size;
    text_ = archive.peek(entry, end_);
    expect(text_.size() == end_);
    std::ranges::replace(text_, '"', '\'');
  }

  [[nodiscard]] std::size_t end() const { return end_; }
  [[nodiscard]] bool is_column_major() const {
    return value("'fortran_order'").starts_with("True");
  }

  [[nodiscard]] std::string_view type() const {
    const std::string_view text = value("'descr'");
    return text.starts_with('[') ? "V" : text.substr(1, text.find('\'', 1) - 1);
  }

  [[nodiscard]] std::vector<int64_t> shape() const {
    std::string_view text = value("'shape'");
    expect(text.starts_with('('));
    std::vector<int64_t> extents;
    // Python 2 wrote an L after a number.
    while (!(text = after(text, "(, L")).starts_with(')')) {
      const auto [end, error] =
          std::from_chars(text.data(), text.data() + text.size(), extents.emplace_back());
      expect(error == std::errc{});
      text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    }
    return extents;
  }

 private:
  void expect(bool condition) const {
    if (!condition) {
      tensor_.refuse("is damaged: it lacks the header of a NumPy array");
    }
  }

  [[nodiscard]] std::string_view after(std::string_view text, std::string_view skipped) const {
    const std::size_t first = text.find_first_not_of(skipped);
    expect(first != std::string_view::npos);
    return text.substr(first);
  }

  // With all that follows it.
  [[nodiscard]] std::string_view value(std::string_view key) const {
    const std::size_t found = text_.rfind(std::string(key) + ":");
    expect(found != std::string::npos);
    return after(std::string_view(text_).substr(found + key.size()), ": ");
  }

  const StoredTensor& tensor_;
  std::string text_;
  std::size_t end_ = 0;
};

// NumPy keeps text as bytes or as UTF-32, and pads it with zeros. Only ASCII can name an argument.
std::string ascii_of(std::string_view elements, std::string_view type) {
  const std::size_t size = type.find('U') == std::string_view::npos ? 1 : sizeof(char32_t);
  std::string text;
  for (std::size_t first = 0; first < elements.size(); first += size) {
    const uint64_t code = little_endian(elements.substr(first, size));
    text.append(code == 0 ? 0 : 1, code < 0x80 ? static_cast<char>(code) : '?');
  }
  return text;
}

}  // namespace

bool is_npz(const ZipArchive& archive) {
  return std::ranges::any_of(archive.entries(),
                             [](const auto& entry) { return entry.first.ends_with(kExtension); });
}

Contents read_npz(const ZipArchive& archive) {
  Contents contents{.format = "npz"};
  const LazyDecoder decoder;
  for (const auto& [name, entry] : archive.entries()) {
    const Source source = archive.open(name);  // which finds a damaged name too
    if (!name.ends_with(kExtension)) {
      continue;
    }
    StoredTensor tensor;
    tensor.name = name.substr(0, name.size() - kExtension.size());
    const ArrayHeader header(archive, name, tensor);
    if (tensor.name == kConfigKey) {
      const std::string config = archive.extract(name, kMaxHeaderBytes).substr(header.end());
      add_config(ascii_of(config, header.type()), Failure::bad_file, contents.metadata);
      continue;
    }
    tensor.set_shape(header.shape());
    place_array(tensor,
                {header.type(), header.is_column_major(), source, {header.end(), entry.size}},
                decoder);
    contents.tensors.push_back(std::move(tensor));
  }
  return contents;
}

}  // namespace lanemath
