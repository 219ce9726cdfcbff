#include "formats/weights/zip/inflate.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "formats/weights/little_endian.h"

namespace lanemath {
namespace {

constexpr std::size_t kLongestCode = 15;
constexpr std::size_t kEndOfBlock = 256;

using CodeLengths = std::vector<uint8_t>;

// Codes of up to this many bits, which are nearly all that occur, take one look-up.
constexpr std::size_t kQuickBits = 10;

// A canonical Huffman code: the codes of one length are consecutive, in the order of their symbols.
struct HuffmanCode {
  struct Quick {
    uint16_t symbol;
    uint16_t length;  // 0 for the start of a longer code
  };

  std::array<std::size_t, kLongestCode + 1> count_of_length{};
  std::vector<uint16_t> symbols;               // in the order of their codes
  std::array<Quick, 1 << kQuickBits> quick{};  // by the next bits of the stream

  explicit HuffmanCode(std::span<const uint8_t> lengths) {
    std::size_t code = 0;
    for (uint16_t length = 1; length <= kLongestCode; ++length, code *= 2) {
      for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] == length) {
          symbols.push_back(static_cast<uint16_t>(symbol));
          ++count_of_length[length];
          add_quick(code++, {symbols.back(), length});
        }
      }
    }
  }

  // The stream has a code's highest bit first.
  void add_quick(std::size_t code, Quick entry) {
    std::size_t next = 0;
    for (std::size_t bit = 0; bit < entry.length; ++bit) {
      next = 2 * next + (code >> bit) % 2;
    }
    for (; entry.length <= kQuickBits && next < quick.size();
         next += std::size_t{1} << entry.length) {
      quick[next] = entry;
    }
  }
};

class Inflater {
 public:
  struct Invalid {};

  Inflater(std::string_view stream, std::size_t size) : stream_(stream), text_(size, 0) {}

  std::string run() {
    enum : uint8_t { kStored, kFixedCodes, kOwnCodes };
    for (bool is_last = false; !is_last && !is_full();) {
      is_last = bits(1) != 0;
      const std::size_t type = bits(2);
      expect(type <= kOwnCodes);
      if (type == kStored) {
        copy_block();
      } else if (type == kFixedCodes) {
        decode_block_with_fixed_codes();
      } else {
        decode_block_with_own_codes();
      }
    }
    expect(is_full());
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

  [[nodiscard]] bool is_full() const { return written_ == text_.size(); }

  // Past the end of the stream they are zeros.
  std::size_t peek(std::size_t count) {
    if (buffered_ < count) {
      const std::string_view next = stream_.substr(0, sizeof(uint32_t));
      buffer_ |= little_endian(next) << buffered_;
      buffered_ += 8 * next.size();
      stream_.remove_prefix(next.size());
    }
    return static_cast<std::size_t>(buffer_) % (std::size_t{1} << count);
  }

  std::size_t bits(std::size_t count) {
    const std::size_t value = peek(count);
    expect(count <= buffered_);
    buffer_ >>= count;
    buffered_ -= count;
    return value;
  }

  std::size_t symbol(const HuffmanCode& code) {
    if (const HuffmanCode::Quick quick = code.quick[peek(kQuickBits)]; quick.length != 0) {
      bits(quick.length);
      return quick.symbol;
    }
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

  void put(std::size_t byte) { text_[written_++] = static_cast<char>(byte); }

  void copy_block() {
    bits(buffered_ % 8);
    const std::size_t count = bits(16);
    expect(count + bits(16) == UINT16_MAX);
    for (std::size_t i = 0; i < count && !is_full(); ++i) {
      put(bits(8));
    }
  }

  void decode_block(const HuffmanCode& literals, const HuffmanCode& distances) {
    constexpr std::size_t kLongestMatch = 285;  // its symbol, which breaks the pattern
    while (!is_full()) {
      const std::size_t next = symbol(literals);
      if (next == kEndOfBlock) {
        return;
      }
      if (next < kEndOfBlock) {
        put(next);
        continue;
      }
      expect(next <= kLongestMatch);
      const std::size_t length =
          next == kLongestMatch ? 258 : 3 + magnitude(next - kEndOfBlock - 1, 4);
      const std::size_t distance = 1 + magnitude(symbol(distances), 2);
      expect(distance <= written_);
      for (std::size_t i = 0; i < length && !is_full(); ++i) {
        put(static_cast<uint8_t>(text_[written_ - distance]));
      }
    }
  }

  void decode_block_with_fixed_codes() {
    if (!fixed_codes_) {
      fixed_codes_.emplace(HuffmanCode(fixed_literal_lengths()), HuffmanCode(CodeLengths(30, 5)));
    }
    decode_block(fixed_codes_->first, fixed_codes_->second);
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

  std::string_view stream_;  // what is not buffered yet
  uint64_t buffer_ = 0;
  std::size_t buffered_ = 0;  // bits
  std::string text_;
  std::size_t written_ = 0;
  std::optional<std::pair<HuffmanCode, HuffmanCode>> fixed_codes_;  // made when first needed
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
