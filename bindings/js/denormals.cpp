// WebAssembly has no mode that takes denormals as zero, and many CPUs are slow on them. A state
// that decays in silence would stay among them, so they are cleared from all that enters a run.
#include "dispatch/runtime/denormals.h"

#include "capi/checked/graph_handles.h"

namespace {

void flush(const lanemath::graph::Array& input, const void* data) {
  // A steering value has to keep the bits that the plan was made for.
  if (input.type == lanemath::graph::Type::float32 && input.steering.empty()) {
    // The array is the module's own copy.
    lanemath::flush_unless_mode_does(
        {static_cast<float*>(const_cast<void*>(data)), input.bytes / sizeof(float)});
  }
}

}  // namespace

extern "C" void flush_plan_inputs(const lanemath_plan* handle, const lanemath_graph_io* io) {
  const lanemath::graph::Plan& plan = *handle->plan;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    flush(plan.inputs[i], io->inputs[i]);
  }
}

extern "C" void flush_stream_inputs(const lanemath_stream* stream, const lanemath_graph_io* io) {
  const lanemath::graph::Plan& plan = stream->plan();
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    flush(plan.inputs[i],
          stream->is_state(i) ? stream->state(plan.graph->inputs[i].name).data() : io->inputs[i]);
  }
}
