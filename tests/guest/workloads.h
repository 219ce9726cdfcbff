// One call of each kind that can use threads or memory, large enough that it does.
#pragma once

#include <lanemath/core.h>

#include <functional>
#include <string>
#include <vector>

namespace lanemath::test {

struct Workload {
  std::string name;
  std::size_t output_size;

  // Reads only what it captured, so threads may share it. It allocates nothing of its own.
  std::function<lanemath_status(float* output)> call;

  [[nodiscard]] std::vector<float> fresh_output() const { return std::vector(output_size, 0.5F); }

  // Empty if the call failed. It makes no assertions, so any thread or process may use it.
  [[nodiscard]] std::vector<float> run() const;
};

const std::vector<Workload>& workloads();

// Each one's output on one thread.
const std::vector<std::vector<float>>& serial_outputs();

// Whether every workload gives its serial output here and now, bit for bit.
bool all_match_serial();

// A one-directional model with `width` inputs and units.
Workload sru_workload(int steps, int batch, int width, lanemath_precision precision);
// Gates tell the cell: 4 for an LSTM, and 3 for a GRU. It runs a single sequence, so that a team
// shares the units and waits in every step.
Workload rnn_workload(int64_t gates, int64_t steps, lanemath_precision precision);

Workload classic_sru_workload(int steps, int batch, int width);
Workload dot_workload(int64_t side);

int threads_in_process();

}  // namespace lanemath::test
