#include "bench/harness/onednn.h"

#include <array>
#include <bit>

namespace bench {

// The part of oneDNN 3's C API that is used here. Debian 12's headers are those of oneDNN 2.
namespace dnnl {

using Handle = void*;
enum Type { kBf16 = 2, kF32 = 3, kS32 = 4, kS8 = 5, kU8 = 6 };
enum Layout { kAnyLayout = 1, kRows = 3 };
enum Role { kSource = 1, kDestination = 17, kWeights = 33 };
constexpr int kCpu = 1;
constexpr unsigned kInOrder = 1;
constexpr int kQueryWeights = 131;

struct Argument {
  Role role;
  Handle memory;
};

int dnnl_engine_create(Handle* engine, int kind, size_t index);
int dnnl_stream_create(Handle* stream, Handle engine, unsigned flags);
int dnnl_stream_wait(Handle stream);
int dnnl_memory_desc_create_with_tag(Handle* desc, int rank, const int64_t* shape, Type, Layout);
size_t dnnl_memory_desc_get_size(Handle desc);
int dnnl_memory_create(Handle* memory, Handle desc, Handle engine, void* data);
int dnnl_matmul_primitive_desc_create(Handle* plan, Handle engine, Handle source, Handle weights,
                                      Handle bias, Handle destination, Handle attributes);
Handle dnnl_primitive_desc_query_md(Handle plan, int what, int index);
int dnnl_primitive_create(Handle* primitive, Handle plan);
int dnnl_primitive_execute(Handle primitive, Handle stream, int count, const Argument* arguments);

}  // namespace dnnl

namespace {

using namespace dnnl;

using Object = std::unique_ptr<void, int (*)(Handle)>;

template <class Create, class... Arguments>
Object make(Trial& trial, const char* destroy, Create* create, Arguments... arguments) {
  Handle handle = nullptr;
  if (create(&handle, arguments...) != 0) throw Unavailable("it has no such product on this CPU");
  return {handle, trial.find<int(Handle)>(destroy)};
}

Object describe(Trial& trial, std::array<int64_t, 2> shape, Type type, Layout layout) {
  return make(trial, "dnnl_memory_desc_destroy", LOOKUP(trial, dnnl_memory_desc_create_with_tag), 2,
              shape.data(), type, layout);
}

// Random values need no reordering into a layout.
Object random_memory(Trial& trial, Handle engine, Handle description) {
  const size_t count = LOOKUP(trial, dnnl_memory_desc_get_size)(description) / sizeof(float) + 1;
  float* values = trial.random(count);
  for (size_t i = 0; i < count; ++i) {
    // With equal halves, the bits are ordinary numbers as bfloat16 too.
    values[i] = std::bit_cast<float>((std::bit_cast<uint32_t>(values[i]) >> 16) * 0x10001);
  }
  return make(trial, "dnnl_memory_destroy", LOOKUP(trial, dnnl_memory_create), description, engine,
              values);
}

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
  const Object source = describe(trial, {rows, depth}, types.source, kRows);
  const Object weights = describe(trial, {depth, columns}, types.weights, kAnyLayout);
  const Object destination = describe(trial, {rows, columns}, types.destination, kRows);

  const Object engine =
      make(trial, "dnnl_engine_destroy", LOOKUP(trial, dnnl_engine_create), kCpu, 0);
  const Object stream =
      make(trial, "dnnl_stream_destroy", LOOKUP(trial, dnnl_stream_create), engine.get(), kInOrder);
  const Object plan =
      make(trial, "dnnl_primitive_desc_destroy", LOOKUP(trial, dnnl_matmul_primitive_desc_create),
           engine.get(), source.get(), weights.get(), nullptr, destination.get(), nullptr);
  const Object matmul =
      make(trial, "dnnl_primitive_destroy", LOOKUP(trial, dnnl_primitive_create), plan.get());

  Handle packed = LOOKUP(trial, dnnl_primitive_desc_query_md)(plan.get(), kQueryWeights, 0);
  const Object x = random_memory(trial, engine.get(), source.get());
  const Object w = random_memory(trial, engine.get(), packed);
  const Object y = random_memory(trial, engine.get(), destination.get());
  const std::array<Argument, 3> arguments{
      {{kSource, x.get()}, {kWeights, w.get()}, {kDestination, y.get()}}};

  const auto execute = LOOKUP(trial, dnnl_primitive_execute);
  const auto wait = LOOKUP(trial, dnnl_stream_wait);
  trial.measure([&] {
    if (execute(matmul.get(), stream.get(), arguments.size(), arguments.data()) != 0) {
      throw std::runtime_error("oneDNN's matmul failed");
    }
    wait(stream.get());
  });
}

}  // namespace bench
