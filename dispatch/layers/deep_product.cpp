#include "dispatch/layers/deep_product.h"

#include <algorithm>
#include <array>

#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/sizes.h"

namespace lanemath {
namespace {

constexpr size_t kBlock = 256;
constexpr size_t kStretch = 64 * kBlock;

// Takes a range of the depth, and adds each block to the sum of those before it.
void multiply_stretch(const PrecisionFormat& format, const Product<float>& whole, Range depth) {
  Product<float> p = whole;
  for (const Range block : Blocks(depth, kBlock)) {
    p.depth = block.size();
    p.a.data = whole.a.data + block.begin * format.input_words;
    p.b.data = whole.b.data + block.begin * whole.b.step;
    format.multiply(p);
    p.addend = {p.c.data, p.c.stride};
  }
}

}  // namespace

void multiply_deep(const PrecisionFormat& format, const Product<float>& product) {
  const size_t first = std::min(kStretch, product.depth);
  multiply_stretch(format, product, {0, first});

  // Each later stretch is summed by itself, a tile at a time, before it joins the result.
  constexpr size_t kColumns = 3 * kLineFloats;
  alignas(kCacheLine) std::array<float, kTileRowsMultiple * kColumns> tile;
  for (const Range stretch : Blocks({first, product.depth}, kStretch)) {
    for (const Range columns : Blocks({0, product.columns}, kColumns)) {
      for (const Range rows : Blocks({0, product.rows}, kTileRowsMultiple)) {
        Product<float> p = product;
        p.rows = rows.size();
        p.columns = columns.size();
        p.a.data += rows.begin * p.a.outer;
        p.b.data += columns.begin / kernels<GemmKernels<float>>.lanes * p.b.stride;
        p.addend = {};
        p.c = {tile.data(), kColumns};
        multiply_stretch(format, p, stretch);
        for (size_t i = 0; i < rows.size(); ++i) {
          float* out = product.c.data + (rows.begin + i) * product.c.stride + columns.begin;
          for (size_t j = 0; j < columns.size(); ++j) {
            out[j] += tile[i * kColumns + j];
          }
        }
      }
    }
  }
}

}  // namespace lanemath
