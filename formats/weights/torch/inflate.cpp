#include "formats/weights/torch/inflate.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lanemath {
namespace {

constexpr std::size_t kLongestCode = 15;
constexpr std::size_t kEndOfBlock = 256;

using CodeLengths = std::vector<uint8_t>;

// A canonical Huffman code: the codes of one length are consecutive, in the order of their symbols.
struct HuffmanCode {
  std::array<std::size_t, kLongestCode + 1> count_of_length{};
  std::vector<std::size_t> symbols;  // in the order of their codes

  explicit HuffmanCode(std::span<const uint8_t> lengths) {
    for (std::size_t length = 1; length <= kLongestCode; ++length) {
      for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] == length) {
          symbols.push_back(symbol);
          ++count_of_length[length];
        }
      }
    }
  }
};

class Inflater {
 public:
  struct Invalid {};

  Inflater(std::string_view stream, std::size_t size) : stream_(stream), size_(size) {}

  std::string run() {
    enum : uint8_t { kStored, kFixedCodes, kOwnCodes };
    for (bool is_last = false; !is_last;) {
      is_last = bits(1) != 0;
      const std::size_t type = bits(2);
      expect(type <= kOwnCodes);
      if (type == kStored) {
        copy_block();
      } else if (type == kFixedCodes) {
        decode_block(fixed_literals_, fixed_distances_);
      } else {
        decode_block_with_own_codes();
      }
    }
    expect(text_.size() == size_);
    return std::move(text_);
  }

 private:
  static void expect(bool condition) {
    if (!condition) {
      throw Invalid();
    }
  }

  static CodeLengths fixed_literal_lengths() {
    CodeLengths lengths(288, 8);
    std::fill(&lengths[144], &lengths[256], 9);
    std::fill(&lengths[256], &lengths[280], 7);
    return lengths;
  }

  std::size_t bits(std::size_t count) {
    expect(position_ + count <= 8 * stream_.size());
    std::size_t value = 0;
    for (std::size_t bit = 0; bit < count; ++bit, ++position_) {
      const std::size_t byte = static_cast<uint8_t>(stream_[position_ / 8]);
      value |= (byte >> position_ % 8 & 1) << bit;
    }
    return value;
  }

  std::size_t symbol(const HuffmanCode& code) {
    std::size_t shorter = 0;  // how many symbols have shorter codes
    std::size_t rank = 0;     // among the codes of this length and the starts of longer ones
    for (const std::size_t count : std::span(code.count_of_length).subspan(1)) {
      rank = 2 * rank + bits(1);
      if (rank < count) {
        return code.symbols[shorter + rank];
      }
      rank -= count;
      shorter += count;
    }
    throw Invalid();
  }

  // Lengths and distances are coded like floats: past the first two groups of symbols, each
  // group doubles the range, and takes one more bit from the stream.
  std::size_t magnitude(std::size_t index, std::size_t group) {
    if (index < group) {
      return index;
    }
    const std::size_t extra_bits = index / group - 1;
    return ((group + index % group) << extra_bits) + bits(extra_bits);
  }

  void put(std::size_t byte) {
    expect(text_.size() < size_);
    text_ += static_cast<char>(byte);
  }

  void copy_block() {
    bits((8 - position_ % 8) % 8);
    const std::size_t count = bits(16);
    expect(count + bits(16) == UINT16_MAX);
    for (std::size_t i = 0; i < count; ++i) {
      put(bits(8));
    }
  }

  void decode_block(const HuffmanCode& literals, const HuffmanCode& distances) {
    constexpr std::size_t kLongestMatch = 285;  // its symbol, which breaks the pattern
    for (std::size_t next = symbol(literals); next != kEndOfBlock; next = symbol(literals)) {
      if (next < kEndOfBlock) {
        put(next);
        continue;
      }
      expect(next <= kLongestMatch);
      const std::size_t length =
          next == kLongestMatch ? 258 : 3 + magnitude(next - kEndOfBlock - 1, 4);
      const std::size_t distance = 1 + magnitude(symbol(distances), 2);
      expect(distance <= text_.size());
      for (std::size_t i = 0; i < length; ++i) {
        put(static_cast<uint8_t>(text_[text_.size() - distance]));
      }
    }
  }

  // The lengths of the block's codes come first, in a code of their own that has repeats.
  void decode_block_with_own_codes() {
    constexpr std::array<uint8_t, 19> kOrder{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                             11, 4,  12, 3, 13, 2, 14, 1, 15};
    enum : uint8_t { kRepeat = 16, kFewZeros };
    const std::size_t literals = 257 + bits(5);
    const std::size_t total = literals + 1 + bits(5);
    CodeLengths lengths(kOrder.size());
    for (const uint8_t index : std::span(kOrder).first(4 + bits(4))) {
      lengths[index] = static_cast<uint8_t>(bits(3));
    }
    const HuffmanCode length_code(lengths);
    for (lengths.clear(); lengths.size() < total;) {
      const std::size_t next = symbol(length_code);
      if (next < kRepeat) {
        lengths.push_back(static_cast<uint8_t>(next));
      } else if (next == kRepeat) {
        expect(!lengths.empty());
        lengths.resize(lengths.size() + 3 + bits(2), lengths.back());
      } else {
        lengths.resize(lengths.size() + (next == kFewZeros ? 3 + bits(3) : 11 + bits(7)));
      }
    }
    expect(lengths.size() == total);
    decode_block(HuffmanCode(std::span(lengths).first(literals)),
                 HuffmanCode(std::span(lengths).subspan(literals)));
  }

  const HuffmanCode fixed_literals_{fixed_literal_lengths()};
  const HuffmanCode fixed_distances_{CodeLengths(30, 5)};
  std::string_view stream_;
  std::size_t size_;
  std::size_t position_ = 0;  // in bits
  std::string text_;
};

}  // namespace

std::optional<std::string> inflate(std::string_view stream, std::size_t size) {
  try {
    return Inflater(stream, size).run();
  } catch (const Inflater::Invalid&) {
    return std::nullopt;
  }
}

}  // namespace lanemath
