#include "tests/support/guarded_array.h"

#include <cstring>
#include <map>

#include "tests/support/catch.h"
#include "tests/support/pages.h"

namespace lanemath::test {
namespace {

constexpr std::size_t kPage = 4096;
constexpr int kCanary = 0xFF;

// Mapping pages costs far more than a short kernel does, so small mappings are used again.
constexpr std::size_t kLargestKept = 16 * kPage;
std::multimap<std::size_t, std::byte*> spare_pages;

std::span<std::byte> acquire(std::size_t size) {
  if (const auto spare = spare_pages.extract(size)) {
    return {spare.mapped(), size};
  }
  std::byte* pages = reserve_pages(size + 2 * kPage) + kPage;
  open_pages(pages, size);
  return {pages, size};
}

void release(std::span<std::byte> pages) {
  if (pages.size() <= kLargestKept) {
    spare_pages.emplace(pages.size(), pages.data());
  } else {
    release_pages(pages.data() - kPage, pages.size() + 2 * kPage);
  }
}

bool holds_canaries(const std::byte* begin, const std::byte* end) {
  const auto size = static_cast<std::size_t>(end - begin);
  return size == 0 ||
         (*begin == std::byte{kCanary} && std::memcmp(begin, begin + 1, size - 1) == 0);
}

}  // namespace

std::vector<Placement> every_placement() {
  std::vector<Placement> placements{kAtEnd};
  for (std::size_t offset = 0; offset < 16; ++offset) {
    placements.push_back({false, offset});
  }
  return placements;
}

GuardedBytes::GuardedBytes(std::size_t size, bool at_end, std::size_t offset)
    : pages_(acquire(((size + offset) / kPage + 1) * kPage)),
      bytes_(at_end ? pages_.last(size) : pages_.subspan(offset, size)) {
  std::memset(pages_.data(), kCanary, pages_.size());
}

GuardedBytes::~GuardedBytes() {
  if (!holds_canaries(pages_.data(), bytes_.data()) ||
      !holds_canaries(bytes_.data() + bytes_.size(), pages_.data() + pages_.size())) {
    FAIL_CHECK("something wrote outside an array of " << bytes_.size() << " bytes");
  }
  release(pages_);
}

}  // namespace lanemath::test
