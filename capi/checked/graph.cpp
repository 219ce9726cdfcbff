#include <algorithm>

#include "capi/checked/graph_handles.h"
#include "capi/checked/precision.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "formats/weights/onnx/model.h"

namespace lanemath {
namespace {

graph::Options options_of(const lanemath_graph_options* pointer) {
  const lanemath_graph_options given = options_or_defaults(pointer);
  graph::Options options{.outputs = {},
                         .precision = precision_of(given.precision),
                         .threads = count_of(given.threads, "options->threads"),
                         .optimizes = given.unoptimized == 0,
                         .describes_only = given.describe_only != 0};
  const std::size_t count = count_of(given.output_count, "options->output_count");
  require_array(given.outputs, count, "options->outputs");
  for (const char* name : std::span(given.outputs, count)) {
    options.outputs.emplace_back(&dereference(name, "a name in options->outputs"));
  }
  return options;
}

lanemath_graph* load(const Source& source, graph::Options options) {
  auto handle = std::make_unique<lanemath_graph>();
  handle->graph = std::make_shared<const graph::Graph>(source, std::move(options));
  handle->file = source->path().empty() ? nullptr : source;
  handle->metadata = to_json(handle->graph->metadata);
  for (const auto* ports : {&handle->graph->inputs, &handle->graph->outputs}) {
    for (const graph::Port& port : *ports) {
      std::vector<const char*>& names = handle->axis_names.emplace_back(port.axis_names.size());
      std::ranges::transform(port.axis_names, names.begin(),
                             [](const std::string& name) { return name.c_str(); });
      handle->ports.push_back({.name = port.name.c_str(),
                               .dtype = port.type ? static_cast<lanemath_dtype>(*port.type) : -1,
                               .rank = port.shape ? static_cast<int32_t>(port.shape->size()) : -1,
                               .shape = port.shape ? port.shape->data() : nullptr,
                               .axis_names = names.data(),
                               .bytes = 0,
                               .steers = 0,
                               .reserved = 0});
    }
  }
  return handle.release();
}

}  // namespace
}  // namespace lanemath

using namespace lanemath;

lanemath_status lanemath_graph_open(const char* path, const lanemath_graph_options* options,
                                    lanemath_graph** graph) {
  return guarded(__func__, [&] {
    lanemath_graph*& result = dereference(graph, "graph");
    result = load(open_file(&dereference(path, "path")), options_of(options));
  });
}

lanemath_status lanemath_graph_from_bytes(const void* bytes, int64_t size,
                                          const lanemath_graph_options* options,
                                          lanemath_graph** graph) {
  return guarded(__func__, [&] {
    lanemath_graph*& result = dereference(graph, "graph");
    const std::span contents(static_cast<const std::byte*>(bytes), count_of(size, "size"));
    require_array(contents.data(), contents.size(), "bytes");
    result = load(borrow_bytes(contents), options_of(options));
  });
}

void lanemath_graph_destroy(lanemath_graph* graph) { delete graph; }

lanemath_status lanemath_graph_get_info(const lanemath_graph* graph, lanemath_graph_info* info) {
  return guarded(__func__, [&] {
    const graph::Graph& loaded = *dereference(graph, "graph").graph;
    write_struct(info, "info",
                 {.struct_size = 0,
                  .inputs = graph->ports.data(),
                  .input_count = std::ssize(loaded.inputs),
                  .outputs = graph->ports.data() + loaded.inputs.size(),
                  .output_count = std::ssize(loaded.outputs),
                  .metadata = graph->metadata.c_str(),
                  .weight_bytes = loaded.constants.bytes});
  });
}

lanemath_status lanemath_graph_describe(const lanemath_graph* graph, const char** json) {
  return guarded(__func__, [&] {
    const char*& result = dereference(json, "json");
    result = dereference(graph, "graph").description.get([&] { return graph->graph->describe(); });
  });
}

lanemath_status lanemath_graph_read_file(const lanemath_graph* graph, void* bytes, int64_t* size) {
  return guarded(__func__, [&] {
    require(dereference(graph, "graph").file != nullptr, "the graph was not opened from a file");
    int64_t& room = dereference(size, "size");
    const std::string contents = onnx::self_contained(graph->file);
    if (bytes != nullptr) {
      require(room >= std::ssize(contents), "*size is ", room, "; expected at least ",
              contents.size());
      std::ranges::copy(contents, static_cast<char*>(bytes));
    }
    room = std::ssize(contents);
  });
}
