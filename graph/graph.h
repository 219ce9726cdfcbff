// A whole model, loaded. It never changes, so threads may share it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/weights/byte_source.h"
#include "formats/weights/metadata.h"
#include "graph/load/fold.h"

namespace lanemath::graph {

// <lanemath/graph.h> describes them.
struct Options {
  std::vector<std::string> outputs;
  Precision precision = Precision::f32;
  std::size_t threads = 0;
  bool optimizes = true;
  bool describes_only = false;
};

// An input or output, as far as the file declares it.
struct Port {
  std::string name;
  std::optional<Type> type;
  std::optional<Dims> shape;  // -1 for a free size
  std::vector<std::string> axis_names;
};

// Prints as 'x': float32[batch, 3].
std::ostream& operator<<(std::ostream& text, const Port& port);

class Graph {
 public:
  Graph(const Source& source, Options chosen);

  // As lanemath_graph_describe gives it.
  [[nodiscard]] std::string describe() const;

  Options options;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  Metadata metadata;
  Body body;
  Constants constants;

 private:
  std::vector<std::string> names_;  // by value
  std::string about_;               // the description's members but the nodes
};

}  // namespace lanemath::graph
