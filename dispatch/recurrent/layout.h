// How a call is shared among threads, and where each finds its memory.
#pragma once

#include "dispatch/recurrent/model.h"
#include "dispatch/recurrent/pass.h"

namespace lanemath {

// Crews take different sequences, and a crew's members different units. One of the two numbers
// is 1.
struct Split {
  size_t crews;
  size_t members;

  [[nodiscard]] size_t threads() const { return crews * members; }
};

// Where a split's memory lies in a workspace: each crew's, then each thread's own.
class RecurrentLayout {
 public:
  RecurrentLayout(const RecurrentModel& model, size_t steps, size_t batch, Split split)
      : extent_(extent_of(model.shape(), steps, divide_up(batch, split.crews))), split_(split) {
    Scratch measured;
    take_pass_memory(model.shape(), extent_, measured);
    model.reserve(extent_, measured);
    crew_bytes_ = measured.shared.size();
    own_bytes_ = measured.own.size();
  }

  [[nodiscard]] const PassExtent& extent() const { return extent_; }
  [[nodiscard]] Split split() const { return split_; }

  [[nodiscard]] size_t bytes() const {
    return checked_product("the workspace", split_.crews, crew_bytes_) +
           checked_product("the workspace", split_.threads(), own_bytes_);
  }

  [[nodiscard]] Scratch scratch(std::byte* workspace, size_t crew, size_t thread) const {
    return {Arena(workspace + crew * crew_bytes_),
            Arena(workspace + split_.crews * crew_bytes_ + thread * own_bytes_)};
  }

 private:
  PassExtent extent_;
  Split split_;
  size_t crew_bytes_;
  size_t own_bytes_;
};

}  // namespace lanemath
