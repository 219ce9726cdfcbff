// Lanemath against itself, for each cell: what padding costs, and what Python adds to a step.
#include <algorithm>
#include <string>
#include <utility>

#include "bench/harness/case.h"
#include "bench/recurrent/layer.h"

namespace bench {
namespace {

// Spread evenly from 0 to every step, in no order, so that half of the batch is padding.
std::vector<int64_t> half_padded_lengths(LayerShape shape) {
  std::vector<int64_t> lengths;
  for (int n = 0; n < shape.batch / 2; ++n) {
    const int length = n * shape.steps / shape.batch;
    lengths.insert(lengths.end(), {length, shape.steps - length});
  }
  std::shuffle(lengths.begin(), lengths.end(), std::minstd_rand());
  return lengths;
}

void add_padding(Cell cell, LayerShape shape, int threads) {
  const std::string name = cell.name;
  Case batch{
      .family = name + "-full", .operation = "full", .sizes = shape.sizes(), .threads = threads};
  add(batch).lanemath([=](Trial& trial) { measure_layer(trial, cell, shape, kF32); });
  batch.beside = std::exchange(batch.family, name + "-padded");
  batch.operation = "half padded";
  add(batch).lanemath([=](Trial& trial) {
    measure_layer(trial, cell, shape, kF32, Address::aligned, half_padded_lengths(shape).data());
  });
}

// So small a layer that the difference between the two is what Python adds.
void add_streaming_step(Cell cell) {
  const std::string name = cell.name;
  const LayerShape shape{1, 1, 16, 16};
  Case step{.family = name + "-stream-c", .operation = "from C", .sizes = shape.sizes()};
  add(step).lanemath([=](Trial& trial) { measure_layer(trial, cell, shape, kF32); });
  step.beside = std::exchange(step.family, name + "-stream-python");
  step.operation = "from Python";
  add(step).python("recurrent", "lanemath");
}

void add_overheads_family() {
  for (const Cell cell : {kLstm, kGru, kRnn, kSru}) {
    for (const int threads : {1, 2}) {
      add_padding(cell, {32, 64, 256, 256}, threads);
      add_padding(cell, {50, 16, 100, 100}, threads);
    }
    add_streaming_step(cell);
  }
}

const Registration overheads_registration(add_overheads_family);

}  // namespace
}  // namespace bench
