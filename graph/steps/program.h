// A plan's steps with their addresses, and the loop that runs them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/steps/loops.h"

namespace lanemath::graph {

inline constexpr std::size_t kMostOperands = 8;

// A run has a table of bases: 0 for the constants, the workspace, then each input and each output.
struct Address {
  enum Base : std::size_t { absolute, workspace, first_port };

  std::size_t base = absolute;
  std::uintptr_t offset = 0;
};

// A step within a pass.
struct Stage {
  Loops loops;
  std::array<Address, kBlockOperands> operands{};
  std::size_t turns = 1;  // of its loop, in each slice of the pass

  // For an operand that holds only the present band, in its thread's room: the bytes of a slice.
  std::array<std::size_t, kBlockOperands> local_slice{};
};

// Steps that are cut alike into slices, and all run on one band of those before the next. What
// one writes is then still in the cache for the others, and threads can take different bands.
struct Pass {
  std::vector<Stage> stages;
  std::size_t slices = 1;
  std::size_t band = 1;
  std::size_t room = 0;  // in bytes, for each thread
};

struct Instruction {
  enum class Kind { loops, pass, routine, jump };

  // What the other kinds need, kept aside so that the common one stays small.
  struct Extra {
    Pass pass;
    Routine routine;
    std::vector<Address> operands;
    std::size_t target = 0;
    double microseconds = 0;
  };

  Kind kind = Kind::loops;
  std::array<Address, kBlockOperands> operands{};
  Loops loops;
  std::unique_ptr<Extra> extra;
};

struct StepReport {
  const char* kind;
  std::vector<const std::string*> nodes;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<StepReport> reports;  // one for each instruction
  std::vector<std::shared_ptr<Memory>> constants;
  std::size_t workspace_bytes = 0;
  std::size_t threads = 1;  // that it has room for
  int64_t multiply_adds = 0;
  int64_t weight_bytes = 0;

  // `seconds` is null, or has each instruction's time added to it.
  void run(const std::uintptr_t* bases, std::size_t most_threads, double* seconds) const;
};

// Runs one step on constants, in the mode that a program runs in.
void run_on_constants(const Step& step);

}  // namespace lanemath::graph
