// What the handles of <lanemath/graph.h> stand for.
#pragma once

#include <lanemath/graph.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "graph/stream.h"

namespace lanemath {

// A text that few callers want, made when the first one asks.
class LazyText {
 public:
  template <class Make>
  const char* get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (text_.empty()) {
      text_ = make();
    }
    return text_.c_str();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::string text_;
};

static_assert(static_cast<int>(graph::Type::int8) == LANEMATH_INT8 &&
              static_cast<int>(graph::Type::uint8) == LANEMATH_UINT8 &&
              static_cast<int>(graph::Type::int32) == LANEMATH_INT32 &&
              static_cast<int>(graph::Type::int64) == LANEMATH_INT64 &&
              static_cast<int>(graph::Type::float32) == LANEMATH_FLOAT32 &&
              static_cast<int>(graph::Type::float64) == LANEMATH_FLOAT64 &&
              static_cast<int>(graph::Type::float16) == LANEMATH_FLOAT16 &&
              static_cast<int>(graph::Type::bfloat16) == LANEMATH_BFLOAT16 &&
              static_cast<int>(graph::Type::boolean) == LANEMATH_BOOL);

}  // namespace lanemath

struct lanemath_graph {
  std::shared_ptr<const lanemath::graph::Graph> graph;
  lanemath::Source file;             // null for one from bytes
  std::vector<lanemath_port> ports;  // the inputs, then the outputs
  std::vector<std::vector<const char*>> axis_names;
  std::string metadata;
  lanemath::LazyText description;
};

struct lanemath_plan {
  std::shared_ptr<const lanemath::graph::Plan> plan;
  std::vector<lanemath_port> ports;
  lanemath::LazyText description;
};

struct lanemath_stream : lanemath::graph::Stream {
  using Stream::Stream;
};
