// Indices are 32 bits wide, but their sums and products need not be.
#include <lanemath/cpumath.h>

#include <climits>

#include "tests/support/huge_zeros.h"
#include "tests/support/values.h"

using namespace lanemath::test;

TEST_CASE("ZeroMatrixItemsCore reaches elements past 2^31", "[sparse][huge]") {
  const auto matrix = huge_zeros(std::size_t{3} << 30);
  for (const int index : {INT_MAX, INT_MAX - 1, INT_MAX - 2}) {
    float& element = matrix[std::size_t{4} * (index / 3) + index % 3];
    element = 1;
    ZeroMatrixItemsCore(matrix.get(), 0, 3, 4, &index, 1);
    CHECK(element == 0);
  }
}

TEST_CASE("a base and an offset may add up to more than 2^31", "[convolution][pooling][huge]") {
  // A band, a batch and a loose output.
  const auto [rows, step] = GENERATE(std::pair{300, 1}, std::pair{300, 20}, std::pair{1, 1});
  constexpr int kFar = 1 << 30;
  constexpr std::ptrdiff_t kFirst = std::ptrdiff_t{2} * kFar;
  const auto image = huge_zeros(kFirst + 8192);
  const auto gradient = huge_zeros(kFirst + 8192);
  const std::vector<int> kernel_at(rows, 0);
  const std::vector<int> run{0, 1, kFar};
  const int* window = &run[1];
  const std::vector<float> ones(rows, 1);
  std::vector<int> base;
  for (int r = 0; r < rows; ++r) {
    base.push_back(kFar + r * step);
    image[base[r]] = 1;
    image[kFirst + r * step] = 2;
  }

  std::vector<float> w{3, 1};
  std::vector<float> out(rows);
  MatMulCU(true, kernel_at.data(), base.data(), run.data(), w.data(), image.get(), out.data(),
           rows);
  MeanU(true, base.data(), nullptr, window, image.get(), out.data(), rows);
  MaxU(true, base.data(), nullptr, window, image.get(), out.data(), rows);
  RespNormU(true, 1, 1, true, 0, base.data(), nullptr, window, image.get(), out.data(), rows);
  require_close(out, std::vector(rows, 7 + 2 + 2 + 0.25), {1e-6, 0});

  MatMulTranCU(true, kernel_at.data(), base.data(), run.data(), w.data(), ones.data(),
               gradient.get(), 0, rows);
  MeanBackU(true, base.data(), nullptr, window, ones.data(), gradient.get(), 0, rows);
  MaxBackU(true, base.data(), nullptr, window, ones.data(), gradient.get(), image.get(), 0, rows);
  RespNormBackU(true, 1, 1, true, 0, base.data(), nullptr, window, ones.data(), gradient.get(),
                image.get(), 0, rows);
  for (int r = 0; r < rows; ++r) {
    out[r] = gradient[kFirst + r * step];
  }
  require_close(out, std::vector(rows, 3 + 1 + 1 - 0.25), {1e-6, 0});

  AddXYTranCU(1, ones.data(), image.get(), kernel_at.data(), base.data(), run.data(), w.data(),
              rows);
  CHECK(w == std::vector{3.0F + 2 * rows, 1.0F + rows});
}
