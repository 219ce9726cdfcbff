#include "graph/plan/workspace.h"

#include <algorithm>
#include <map>
#include <set>

namespace lanemath::graph {
namespace {

// Best fit among the gaps, or else at the end.
class Heap {
 public:
  std::size_t take(std::size_t size) {
    const auto gap = by_size_.lower_bound({size, 0});
    if (gap == by_size_.end()) {
      const std::size_t offset = end_;
      require(size <= kMaxBytes - end_, "the size of the workspace overflows");
      end_ += size;
      peak_ = std::max(peak_, end_);
      return offset;
    }
    const auto [room, offset] = *gap;
    remove(offset, room);
    if (room > size) {
      add(offset + size, room - size);
    }
    return offset;
  }

  void give_back(std::size_t offset, std::size_t size) {
    if (const auto after = by_offset_.find(offset + size); after != by_offset_.end()) {
      size += after->second;
      remove(after->first, after->second);
    }
    const auto next = by_offset_.lower_bound(offset);
    if (const auto before = next == by_offset_.begin() ? next : std::prev(next);
        before != next && before->first + before->second == offset) {
      offset = before->first;
      size += before->second;
      remove(before->first, before->second);
    }
    if (offset + size == end_) {
      end_ = offset;
    } else if (size > 0) {
      add(offset, size);
    }
  }

  [[nodiscard]] std::size_t peak() const { return peak_; }

 private:
  void add(std::size_t offset, std::size_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }
  void remove(std::size_t offset, std::size_t size) {
    by_offset_.erase(offset);
    by_size_.erase({size, offset});
  }

  std::map<std::size_t, std::size_t> by_offset_;
  std::set<std::pair<std::size_t, std::size_t>> by_size_;
  std::size_t end_ = 0;
  std::size_t peak_ = 0;
};

// In groups.
struct Lifetime {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::size_t bytes = 0;
};

std::size_t whole_lines(std::size_t bytes) {
  return round_up(std::max<std::size_t>(bytes, 1), kCacheLine);
}

template <class Visit>
void for_each_in_workspace(const Builder& builder, Range steps, const Visit& visit) {
  for (const Step& step : std::span(builder.steps).subspan(steps.begin, steps.size())) {
    for (const View& view : step.operands) {
      if (view.memory->home == Memory::Home::workspace) {
        visit(*view.memory);
      }
    }
  }
}

std::vector<Lifetime> lifetimes_of(const Builder& builder, std::span<const Group> groups) {
  std::vector<Lifetime> lives(builder.memory_count());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for_each_in_workspace(builder, groups[g].steps, [&](const Memory& memory) {
      Lifetime& life = lives[memory.id];
      life = {std::min(life.first, g), g,
              whole_lines(static_cast<std::size_t>(memory.count) * size_of(memory.type))};
    });
  }
  // What enters or leaves a loop lasts through all of it.
  std::map<std::size_t, std::size_t> labels;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Step& jump = builder.steps[groups[g].steps.begin];
    if (jump.kind == Step::Kind::label) {
      labels[jump.label] = g;
    } else if (jump.kind == Step::Kind::jump && labels.contains(jump.label)) {
      const std::size_t top = labels[jump.label];
      const Range body{groups[top].steps.begin, groups[g].steps.end};
      for_each_in_workspace(builder, body, [&](const Memory& memory) {
        if (Lifetime& life = lives[memory.id]; life.first < top || life.last > g) {
          life = {std::min(life.first, top), std::max(life.last, g), life.bytes};
        }
      });
    }
  }
  return lives;
}

// An argument whose memory the step's result can take over, since each element is read just before
// it is written and never again.
const Memory* spent_argument(const Step& step, std::size_t group, std::span<const Lifetime> lives) {
  const View& result = step.operands[0];
  if (result.memory->home != Memory::Home::workspace || lives[result.memory->id].first != group) {
    return nullptr;
  }
  for (const View& argument : std::span(step.operands).subspan(1)) {
    View in_place = result;
    in_place.memory = argument.memory;
    const auto is_in_step = [&](const View& other) {
      return other.memory != argument.memory || other.has_same_elements(in_place);
    };
    if (argument.memory->home == Memory::Home::workspace && argument.memory != result.memory &&
        lives[argument.memory->id].last == group &&
        lives[argument.memory->id].bytes == lives[result.memory->id].bytes &&
        std::ranges::all_of(step.operands, is_in_step)) {
      return argument.memory.get();
    }
  }
  return nullptr;
}

// Gives the arrays that never leave a pass their offsets in a thread's room, and its size.
std::size_t lay_out_locals(const Builder& builder, std::span<const Loops> loops, Group group,
                           std::size_t index, std::span<const Lifetime> lives,
                           std::vector<Workspace::Place>& places) {
  std::size_t room = 0;
  for (std::size_t s = group.steps.begin; group.steps.size() > 1 && s < group.steps.end; ++s) {
    const Memory& memory = *builder.steps[s].operands[0].memory;
    if (memory.home == Memory::Home::workspace && !memory.is_rewritten &&
        !places[memory.id].is_local && lives[memory.id].first == index &&
        lives[memory.id].last == index) {
      const auto slice = static_cast<std::size_t>(loops[s].stride(0, group.slices).value());
      places[memory.id] = {room, true};
      room += whole_lines(lives[memory.id].bytes - (group.slices - group.band) * slice);
    }
  }
  return room;
}

}  // namespace

Workspace lay_out_workspace(const Builder& builder, std::span<const Loops> loops,
                            std::span<const Group> groups, std::size_t threads) {
  std::vector<Lifetime> lives = lifetimes_of(builder, groups);
  std::vector<std::vector<std::size_t>> born(groups.size());
  std::vector<std::vector<std::size_t>> dying(groups.size());
  for (std::size_t id = 0; id < lives.size(); ++id) {
    if (lives[id].bytes > 0) {
      born[lives[id].first].push_back(id);
      dying[lives[id].last].push_back(id);
    }
  }

  Workspace workspace{.places = std::vector<Workspace::Place>(lives.size()), .rooms = {}};
  Heap heap;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Step& step = builder.steps[groups[g].steps.begin];
    if (step.kind == Step::Kind::map && groups[g].steps.size() == 1) {
      if (const Memory* spent = spent_argument(step, g, lives)) {
        workspace.places[step.operands[0].memory->id] = workspace.places[spent->id];
        std::erase(born[g], step.operands[0].memory->id);
        std::erase(dying[g], spent->id);
      }
    }
    const std::size_t room = lay_out_locals(builder, loops, groups[g], g, lives, workspace.places);
    const std::size_t rooms = room == 0 ? 0 : heap.take(room * threads);
    workspace.rooms.push_back(room);
    for (const std::size_t id : born[g]) {
      Workspace::Place& place = workspace.places[id];
      place.offset += place.is_local ? rooms : heap.take(lives[id].bytes);
    }
    for (const std::size_t id : dying[g]) {
      if (!workspace.places[id].is_local) {
        heap.give_back(workspace.places[id].offset, lives[id].bytes);
      }
    }
    if (room > 0) {
      heap.give_back(rooms, room * threads);
    }
  }
  workspace.bytes = heap.peak() + kOverreadBytes;
  return workspace;
}

}  // namespace lanemath::graph
