// Takes some of a call's sequences through every layer of a model.
#pragma once

#include <array>

#include "dispatch/recurrent/run.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/team.h"

namespace lanemath {

// What the threads that work on the same sequences share.
struct CrewMemory {
  float* state;
  std::array<float*, 2> outputs;  // of one stage and of the next, in turn
  float* normalized;
  float* projected;
};

// What each thread has to itself.
struct OwnMemory {
  float* converted;
  float* terms;
};

// Neither shrinks as `steps` or `batch` grows.
CrewMemory take_crew_memory(const SruModel& model, size_t steps, size_t batch, Arena& arena);
OwnMemory take_own_memory(const SruModel& model, size_t steps, size_t batch, Arena& arena);

// Every member of the crew calls this with the same sequences.
void run_pass(const SruModel& model, const SruCall& call, Range sequences, Member member,
              const CrewMemory& crew, const OwnMemory& own);

}  // namespace lanemath
