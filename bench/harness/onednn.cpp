#include "bench/harness/onednn.h"

#include <bit>
#include <deque>
#include <vector>

namespace bench {

// The part of oneDNN 3's C API that is used here. Debian 12's headers are those of oneDNN 2.
namespace dnnl {

using Handle = void*;
enum Type { kBf16 = 2, kF32 = 3, kS32 = 4, kS8 = 5, kU8 = 6 };
enum Layout { kAnyLayout = 1, kPlainLayout = 2 };  // the second for one axis, the next for two...
enum Role {
  kSource = 1,
  kFirstH = 2,
  kFirstC = 3,
  kDestination = 17,
  kLastH = 18,
  kLastC = 19,
  kWeights = 33,
  kRecurrentWeights = 34,
  kBias = 41
};
constexpr int kCpu = 1;
constexpr unsigned kInOrder = 1;
constexpr int kInference = 96;
constexpr int kLeftToRight = 1;
constexpr int kQueryArgument = 255;

struct Argument {
  Role role;
  Handle memory;
};

int dnnl_engine_create(Handle* engine, int kind, size_t index);
int dnnl_stream_create(Handle* stream, Handle engine, unsigned flags);
int dnnl_stream_wait(Handle stream);
int dnnl_memory_desc_create_with_tag(Handle* desc, int rank, const int64_t* shape, Type,
                                     int layout);
size_t dnnl_memory_desc_get_size(Handle desc);
int dnnl_memory_create(Handle* memory, Handle desc, Handle engine, void* data);
int dnnl_matmul_primitive_desc_create(Handle* plan, Handle engine, Handle source, Handle weights,
                                      Handle bias, Handle destination, Handle attributes);
int dnnl_lstm_forward_primitive_desc_create(Handle* plan, Handle engine, int purpose, int direction,
                                            Handle x, Handle h0, Handle c0, Handle weight_ih,
                                            Handle weight_hh, Handle peepholes, Handle projection,
                                            Handle bias, Handle y, Handle h, Handle c,
                                            unsigned flags, Handle attributes);
int dnnl_lbr_gru_forward_primitive_desc_create(Handle* plan, Handle engine, int purpose,
                                               int direction, Handle x, Handle h0, Handle weight_ih,
                                               Handle weight_hh, Handle bias, Handle y, Handle h,
                                               unsigned flags, Handle attributes);
int dnnl_reorder_primitive_desc_create(Handle* plan, Handle from, Handle from_engine, Handle to,
                                       Handle to_engine, Handle attributes);
Handle dnnl_primitive_desc_query_md(Handle plan, int what, int index);
int dnnl_primitive_create(Handle* primitive, Handle plan);
int dnnl_primitive_execute(Handle primitive, Handle stream, int count, const Argument* arguments);

}  // namespace dnnl

namespace {

using namespace dnnl;

// An engine and its stream. It owns all that it makes.
class Session {
 public:
  explicit Session(Trial& trial)
      : trial_(trial),
        engine_(make("dnnl_engine_destroy", LOOKUP(trial, dnnl_engine_create), kCpu, 0)),
        stream_(make("dnnl_stream_destroy", LOOKUP(trial, dnnl_stream_create), engine_, kInOrder)) {
  }

  [[nodiscard]] Handle engine() const { return engine_; }

  Handle plain(const std::vector<int64_t>& shape, Type type = kF32) {
    return describe(shape, type, kPlainLayout + static_cast<int>(shape.size()) - 1);
  }

  Handle any_layout(const std::vector<int64_t>& shape, Type type = kF32) {
    return describe(shape, type, kAnyLayout);
  }

  template <class Create, class... Arguments>
  Handle plan(Create* create, Arguments... arguments) {
    return make("dnnl_primitive_desc_destroy", create, arguments...);
  }

  // An argument, in the layout that the plan chose for it.
  Argument wrap(Handle plan, Role role, float* data) {
    return {role, memory(layout(plan, role), data)};
  }

  // Random values need no reordering into a layout.
  Argument random(Handle plan, Role role) {
    const size_t count = floats(layout(plan, role));
    float* values = trial_.random(count);
    for (size_t i = 0; i < count; ++i) {
      // With equal halves, the bits are ordinary numbers as bfloat16 too.
      values[i] = std::bit_cast<float>((std::bit_cast<uint32_t>(values[i]) >> 16) * 0x10001);
    }
    return wrap(plan, role, values);
  }

  Argument packed(Handle user, Role role, const std::vector<int64_t>& shape, float* data) {
    Handle from = plain(shape);
    Handle to = layout(user, role);
    Handle result = memory(to, trial_.zeros(floats(to)));
    Handle reorder = plan(LOOKUP(trial_, dnnl_reorder_primitive_desc_create), from, engine_, to,
                          engine_, nullptr);
    call(reorder, {{kSource, memory(from, data)}, {kDestination, result}})();
    return {role, result};
  }

  std::function<void()> call(Handle plan, const std::vector<Argument>& arguments) {
    Handle primitive = make("dnnl_primitive_destroy", LOOKUP(trial_, dnnl_primitive_create), plan);
    const auto execute = LOOKUP(trial_, dnnl_primitive_execute);
    const auto wait = LOOKUP(trial_, dnnl_stream_wait);
    return [=, stream = stream_] {
      if (execute(primitive, stream, static_cast<int>(arguments.size()), arguments.data()) != 0) {
        throw std::runtime_error("oneDNN's primitive failed");
      }
      wait(stream);
    };
  }

 private:
  template <class Create, class... Arguments>
  Handle make(const char* destroy, Create* create, Arguments... arguments) {
    Handle handle = nullptr;
    if (create(&handle, arguments...) != 0)
      throw Unavailable("it has no such primitive on this CPU");
    return objects_.emplace_front(handle, trial_.find<int(Handle)>(destroy)).get();
  }

  Handle describe(const std::vector<int64_t>& shape, Type type, int layout) {
    return make("dnnl_memory_desc_destroy", LOOKUP(trial_, dnnl_memory_desc_create_with_tag),
                static_cast<int>(shape.size()), shape.data(), type, layout);
  }

  Handle layout(Handle plan, Role role) {
    return LOOKUP(trial_, dnnl_primitive_desc_query_md)(plan, kQueryArgument, role);
  }

  size_t floats(Handle layout) {
    return LOOKUP(trial_, dnnl_memory_desc_get_size)(layout) / sizeof(float) + 1;
  }

  Handle memory(Handle layout, float* data) {
    return make("dnnl_memory_destroy", LOOKUP(trial_, dnnl_memory_create), layout, engine_, data);
  }

  Trial& trial_;
  std::deque<std::unique_ptr<void, int (*)(Handle)>> objects_;  // the newest first
  Handle engine_;
  Handle stream_;
};

struct Types {
  Type source;
  Type weights;
  Type destination;
};

Types types_of(Precision precision) {
  if (precision == Precision::bf16) return {kBf16, kBf16, kF32};
  if (precision == Precision::int8) return {kU8, kS8, kS32};
  return {kF32, kF32, kF32};
}

}  // namespace

void measure_onednn_matmul(Trial& trial, Precision precision, int64_t rows, int64_t depth,
                           int64_t columns) {
  const Types types = types_of(precision);
  Session session(trial);
  Handle plan = session.plan(LOOKUP(trial, dnnl_matmul_primitive_desc_create), session.engine(),
                             session.plain({rows, depth}, types.source),
                             session.any_layout({depth, columns}, types.weights), nullptr,
                             session.plain({rows, columns}, types.destination), nullptr);
  trial.measure(session.call(plan, {session.random(plan, kSource), session.random(plan, kWeights),
                                    session.random(plan, kDestination)}));
}

void measure_onednn_rnn(Trial& trial, const OnednnRnn& layer) {
  Session session(trial);
  const std::vector<int64_t> ih_shape{1, 1, layer.inputs, layer.gates, layer.units};
  const std::vector<int64_t> hh_shape{1, 1, layer.units, layer.gates, layer.units};
  Handle ih = session.any_layout(ih_shape);
  Handle hh = session.any_layout(hh_shape);
  Handle bias = session.plain({1, 1, 4, layer.units});
  Handle x = session.plain({layer.steps, layer.batch, layer.inputs});
  Handle y = session.plain({layer.steps, layer.batch, layer.units});
  Handle state = session.plain({1, 1, layer.batch, layer.units});
  const bool lstm = layer.gates == 4;
  Handle plan = lstm ? session.plan(LOOKUP(trial, dnnl_lstm_forward_primitive_desc_create),
                                    session.engine(), kInference, kLeftToRight, x, state, state, ih,
                                    hh, nullptr, nullptr, bias, y, state, state, 0, nullptr)
                     : session.plan(LOOKUP(trial, dnnl_lbr_gru_forward_primitive_desc_create),
                                    session.engine(), kInference, kLeftToRight, x, state, ih, hh,
                                    bias, y, state, 0, nullptr);

  std::vector<Argument> arguments{
      session.packed(plan, kWeights, ih_shape, layer.weight_ih),
      session.packed(plan, kRecurrentWeights, hh_shape, layer.weight_hh),
      session.wrap(plan, kBias, layer.bias),
      session.wrap(plan, kSource, layer.x),
      session.wrap(plan, kFirstH, layer.h0),
      session.wrap(plan, kDestination, layer.y),
      session.wrap(plan, kLastH, trial.zeros(layer.batch * layer.units))};
  if (lstm) {
    arguments.push_back(session.wrap(plan, kFirstC, layer.c0));
    arguments.push_back(session.wrap(plan, kLastC, trial.zeros(layer.batch * layer.units)));
  }
  trial.measure(session.call(plan, arguments));
}

}  // namespace bench
