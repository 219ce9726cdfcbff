// The C interface to graphs: what it tells, what it refuses, and streams.
#include <cfenv>
#include <thread>

#include "tests/support/graph_run.h"
#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/sample_graphs.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/threads.h"

using namespace lanemath::test;
using onnx::input;
using onnx::node;
using onnx::output;

namespace {

using Stream = std::shared_ptr<lanemath_stream>;

lanemath_status try_loading(const std::string& model,
                            const lanemath_graph_options* options = nullptr) {
  lanemath_graph* graph = nullptr;
  const lanemath_status status =
      lanemath_graph_from_bytes(model.data(), std::ssize(model), options, &graph);
  CHECK((graph == nullptr) == (status != LANEMATH_OK));
  lanemath_graph_destroy(graph);
  return status;
}

lanemath_graph_info info_of(const Graph& graph) {
  lanemath_graph_info info{};
  info.struct_size = sizeof info;
  must_succeed(lanemath_graph_get_info(graph.get(), &info));
  return info;
}

Stream make_stream(const Plan& plan, const lanemath_state& state) {
  lanemath_stream* stream = nullptr;
  must_succeed(lanemath_stream_create(plan.get(), &state, 1, &stream));
  return {stream, lanemath_stream_destroy};
}

// Adds to a total, before it looks up any number of places, which can fail.
std::string counter() {
  return onnx::model(input("total", {3}) + input("places", {-1}, onnx::kInt64) +
                     onnx::initializers({{"step", {{3}, {1, 2, 3}}}}) +
                     node("Add", {"total", "step"}, {"next"}) +
                     node("Gather", {"next", "places"}, {"found"}, onnx::named("lookup")) +
                     output("next") + output("found"));
}

const Array kTotal{{3}, {10, 20, 30}};

Array places(const std::vector<double>& values) {
  return {{std::ssize(values)}, values, LANEMATH_INT64};
}

// A call in which the first input and output are a state.
lanemath_status run_stream(const Stream& stream, GraphCall& call) {
  call.inputs[0] = call.outputs[0] = nullptr;
  call.io.workspace = nullptr;
  call.io.workspace_bytes = 0;
  return lanemath_stream_run(stream.get(), &call.io);
}

std::vector<float> total_of(const Stream& stream) {
  std::vector<float> total(3);
  must_succeed(lanemath_stream_get_state(stream.get(), "total", total.data(), 12));
  return total;
}

}  // namespace

TEST_CASE("a graph tells what its file declares, and a plan what is exact", "[graph]") {
  const Graph graph = load_graph(counter() + onnx::entry(14, "rate", "16 \"kHz\""));
  const lanemath_graph_info declared = info_of(graph);
  REQUIRE((declared.input_count == 2 && declared.output_count == 2));
  const lanemath_port& port = declared.inputs[1];
  CHECK(std::string(port.name) == "places");
  CHECK((port.dtype == LANEMATH_INT64 && port.rank == 1 && port.shape[0] == -1));
  CHECK(std::string(port.axis_names[0]) == "free");
  CHECK((declared.outputs[1].dtype == -1 && declared.outputs[1].rank == -1));
  CHECK_THAT(declared.metadata, Contains(R"("16 \"kHz\"")"));

  const Plan plan = make_plan(graph, {kTotal, places({2, 0, -1, 1})});
  const lanemath_port& found = info_of(plan).outputs[1];
  CHECK((found.dtype == LANEMATH_FLOAT32 && found.rank == 1 && found.shape[0] == 4 &&
         found.bytes == 16));
  CHECK(info_of(plan).inputs[1].steers == 0);

  const char* json = nullptr;
  must_succeed(lanemath_graph_describe(graph.get(), &json));
  CHECK_THAT(json, Contains("\"Gather\""));
  must_succeed(lanemath_plan_describe(plan.get(), &json));
  CHECK_THAT(json, Contains("\"lookup\""));
}

TEST_CASE("what a graph cannot run is refused in one message, unless it is not needed", "[graph]") {
  const std::string model =
      onnx::model(input("x", {2}) + node("Neg", {"x"}, {"inner"}) + node("Det", {"inner"}, {"a"}) +
                  node("RandomNormalLike", {"a"}, {"b"}) +
                  node("Relu", {"b"}, {"y"}, onnx::integer("leak", 1)) + output("y"));
  for (const char* cause : {"Det", "RandomNormalLike", "leak"}) {
    check_refusal(try_loading(model), cause, LANEMATH_UNSUPPORTED);
  }

  lanemath_graph_options options{};
  const char* wanted = "inner";
  options.outputs = &wanted;
  options.output_count = 1;
  const Array x{{2}, {1, -2}};
  require_near(run_plan(make_plan(load_graph(model, options), {x}), {x}).front(), {{2}, {-1, 2}});
  wanted = "absent";
  CHECK_THROWS_WITH(load_graph(model, options), Contains("absent"));

  options = {};
  options.describe_only = 1;
  const Graph described = load_graph(model, options);
  const char* json = nullptr;
  must_succeed(lanemath_graph_describe(described.get(), &json));
  CHECK_THAT(json, Contains("RandomNormalLike"));
  CHECK_THROWS_WITH(make_plan(described, {x}), Contains("describe"));
}

TEST_CASE("loading a graph refuses bad arguments", "[graph]") {
  const std::string model = counter();
  lanemath_graph* graph = nullptr;
  check_refusal(lanemath_graph_from_bytes(nullptr, 5, nullptr, &graph), "bytes");
  check_refusal(lanemath_graph_from_bytes(model.data(), -1, nullptr, &graph), "size");
  check_refusal(lanemath_graph_from_bytes(model.data(), std::ssize(model), nullptr, nullptr),
                "graph");
  check_refusal(lanemath_graph_open(nullptr, nullptr, &graph), "path");
  check_refusal(lanemath_graph_open("absent.onnx", nullptr, &graph), "absent.onnx",
                LANEMATH_IO_ERROR);
  const auto refuses = [&](auto field, auto value, const char* cause) {
    lanemath_graph_options options{};
    options.struct_size = sizeof options;
    options.*field = value;
    check_refusal(try_loading(model, &options), cause);
  };
  refuses(&lanemath_graph_options::struct_size, 4U, "struct_size");
  refuses(&lanemath_graph_options::precision, 9, "precision");
  refuses(&lanemath_graph_options::threads, -1, "threads");
  refuses(&lanemath_graph_options::output_count, 1, "outputs");
  refuses(&lanemath_graph_options::output_count, -1, "output_count");
  CHECK(try_loading("") == LANEMATH_BAD_FILE);
  CHECK(try_loading(model.substr(0, model.size() / 2)) == LANEMATH_BAD_FILE);
  lanemath_graph_destroy(nullptr);
  lanemath_plan_destroy(nullptr);
  lanemath_stream_destroy(nullptr);
}

TEST_CASE("a graph reads its file again, unless that has changed", "[graph]") {
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(counter());
  lanemath_graph* opened = nullptr;
  must_succeed(lanemath_graph_open(path.c_str(), nullptr, &opened));
  const Graph graph(opened, lanemath_graph_destroy);
  int64_t size = 0;
  must_succeed(lanemath_graph_read_file(opened, nullptr, &size));
  std::string bytes(size, '\0');
  must_succeed(lanemath_graph_read_file(opened, bytes.data(), &size));
  CHECK(info_of(load_graph(bytes)).input_count == 2);
  int64_t too_little = size - 1;
  check_refusal(lanemath_graph_read_file(opened, bytes.data(), &too_little), "size");

  REQUIRE(directory.file_of(counter() + onnx::entry(14, "a", "b")) == path);
  CHECK(lanemath_graph_read_file(opened, bytes.data(), &size) != LANEMATH_OK);
  CHECK_THAT(lanemath_last_error(), Contains("changed"));
}

TEST_CASE("planning refuses inputs that the graph does not take", "[graph]") {
  const Graph graph = load_graph(counter());
  CHECK_THROWS_WITH(make_plan(graph, {kTotal}), Contains("2"));
  for (const Array& total : {Array{{2}, {1, 2}}, {{1, 3}, {1, 2, 3}}, places({1, 2, 3})}) {
    CHECK_THROWS_WITH(make_plan(graph, {total, places({0})}), Contains("total"));
  }
  CHECK_THROWS_WITH(make_plan(graph, {kTotal, {{-1}, {}, LANEMATH_INT64}}), Contains("-1"));
  lanemath_plan* plan = nullptr;
  check_refusal(lanemath_plan_create(graph.get(), nullptr, 0, &plan), "places");
  check_refusal(lanemath_plan_create(nullptr, nullptr, 0, &plan), "graph");
  CHECK(plan == nullptr);
}

TEST_CASE("a run that is refused or fails writes nothing", "[graph]") {
  const Plan plan = make_plan(load_graph(counter()), {kTotal, places({0, 0})});
  const auto refuses = [&](const char* cause, auto spoil, double place = 1) {
    GraphCall call(plan, {kTotal, places({0, place})});
    spoil(call);
    check_refusal(lanemath_plan_run(plan.get(), &call.io), cause);
    CHECK(call.is_untouched());
  };
  refuses("struct_size", [](GraphCall& call) { call.io.struct_size = 8; });
  refuses("1 inputs", [](GraphCall& call) { call.io.input_count = 1; });
  refuses("3 outputs", [](GraphCall& call) { call.io.output_count = 3; });
  refuses("inputs", [](GraphCall& call) { call.io.inputs = nullptr; });
  refuses("places", [](GraphCall& call) { call.inputs[1] = nullptr; });
  refuses("found", [](GraphCall& call) { call.outputs[1] = nullptr; });
  refuses("overlap", [](GraphCall& call) { call.outputs[1] = call.outputs[0]; });
  refuses("overlap", [](GraphCall& call) { call.inputs[0] = call.outputs[0]; });
  refuses("workspace", [](GraphCall& call) { --call.io.workspace_bytes; });
  refuses("workspace", [](GraphCall& call) {
    call.io.workspace = nullptr;
    call.io.realtime = 1;
  });
  for (const double place : {3.0, -4.0, 0x1p32, -0x1p63}) {
    refuses(
        "lookup", [](GraphCall&) {}, place);
  }
  check_refusal(lanemath_plan_run(plan.get(), nullptr), "io");
}

TEST_CASE("every index and length that is data is checked before use", "[graph]") {
  for (const double bad : {5.0, -6.0, 2e9}) {
    Net net;
    const std::string x = net.input(net.floats({4, 1, 1}));
    const std::string index = net.input({{1, 1, 1}, {bad}, LANEMATH_INT64});
    const std::string length = net.input({{1}, {bad}, LANEMATH_INT32});
    const std::string one = net.weights({1, 1, 1});
    const std::string lengths = net.op("Cast", {length}, onnx::integer("to", onnx::kInt64));
    for (const std::string& y :
         {net.op("Gather", {x, index}), net.op("GatherElements", {x, index}),
          net.op("GatherND", {x, index}), net.op("ScatterElements", {x, index, one}),
          net.op("ScatterND", {x, index, net.weights({1, 1, 1, 1})}),
          net.op("ReverseSequence", {x, lengths}),
          net.op("RNN", {x, one, one, "", length}, onnx::integer("hidden_size", 1))}) {
      CAPTURE(y, bad);
      const Plan plan = make_plan(load_graph(net.model({net.op("Neg", {x}), y})), net.inputs());
      const GraphCall call(plan, net.inputs());
      CHECK(lanemath_plan_run(plan.get(), &call.io) == LANEMATH_INVALID_ARGUMENT);
      CHECK(call.is_untouched());
    }
  }
}

TEST_CASE("a plan holds only for the values that steered it", "[graph]") {
  const Graph graph =
      load_graph(onnx::model(input("x", {3}) + input("target", {2}, onnx::kInt64) +
                             node("Reshape", {"x", "target"}, {"y"}) + output("y")));
  const Plan plan = make_plan(graph, {kTotal, places({-1, 1})});
  CHECK((info_of(plan).inputs[0].steers == 0 && info_of(plan).inputs[1].steers == 1));
  CHECK(run_plan(plan, {kTotal, places({-1, 1})}).front().shape == Shape{3, 1});
  const GraphCall call(plan, {kTotal, places({1, 3})});
  check_refusal(lanemath_plan_run(plan.get(), &call.io), "target");
  CHECK(call.is_untouched());
  lanemath_plan* blind = nullptr;
  check_refusal(lanemath_plan_create(graph.get(), nullptr, 0, &blind), "target");
}

TEST_CASE("a stream's state can be read, set and reset, and outlasts a failure", "[graph]") {
  const Graph graph = load_graph(counter());
  const Plan plan = make_plan(graph, {kTotal, places({0})});
  const float initial[] = {10, 20, 30};
  const Stream stream = make_stream(plan, {"total", "next", initial});
  GraphCall call(plan, {kTotal, places({2})});
  must_succeed(run_stream(stream, call));
  CHECK(call.results()[1].values == std::vector{33.0});

  GraphCall failing(plan, {kTotal, places({3})});
  check_refusal(run_stream(stream, failing), "lookup");
  CHECK(failing.is_untouched());
  CHECK(total_of(stream) == std::vector<float>{11, 22, 33});

  const Plan longer = make_plan(graph, {kTotal, places({0, 0})});
  must_succeed(lanemath_stream_use_plan(stream.get(), longer.get()));
  GraphCall longer_call(longer, {kTotal, places({1, 0})});
  must_succeed(run_stream(stream, longer_call));
  CHECK(longer_call.results()[1].values == std::vector{24.0, 12.0});

  const float other[] = {7, 8, 9};
  must_succeed(lanemath_stream_set_state(stream.get(), "total", other, sizeof other));
  CHECK(total_of(stream) == std::vector<float>{7, 8, 9});
  must_succeed(lanemath_stream_reset(stream.get()));
  CHECK(total_of(stream) == std::vector<float>{10, 20, 30});
  CHECK(total_of(make_stream(plan, {"total", "next", nullptr})) == std::vector<float>(3));

  check_refusal(lanemath_stream_set_state(stream.get(), "total", other, 8), "bytes");
  check_refusal(lanemath_stream_set_state(stream.get(), "places", other, 8), "places");
  const Plan foreign = make_plan(load_graph(counter()), {kTotal, places({0})});
  check_refusal(lanemath_stream_use_plan(stream.get(), foreign.get()), "graph");
}

TEST_CASE("a stream refuses states that do not fit", "[graph]") {
  const Plan plan = make_plan(load_graph(counter()), {kTotal, places({0})});
  CHECK_THROWS_WITH(make_stream(plan, {"absent", "next", nullptr}), Contains("absent"));
  CHECK_THROWS_WITH(make_stream(plan, {"total", "absent", nullptr}), Contains("absent"));
  CHECK_THROWS_WITH(make_stream(plan, {"total", "found", nullptr}), Contains("float32[1]"));
  CHECK_THROWS_WITH(make_stream(plan, {"places", "found", nullptr}), Contains("int64[1]"));
  CHECK_THROWS_WITH(make_stream(plan, {nullptr, "next", nullptr}), Contains("input"));
  const lanemath_state twice[] = {{"total", "next", nullptr}, {"total", "next", nullptr}};
  lanemath_stream* stream = nullptr;
  check_refusal(lanemath_stream_create(plan.get(), twice, 2, &stream), "total");
}

TEST_CASE("a stream gives the bits of calls chained by hand", "[graph]") {
  for (SampleGraph& sample : sample_graphs(9)) {
    CAPTURE(sample.name);
    const Plan plan = make_plan(load_graph(sample.model), sample.inputs);
    const std::string initial = sample.inputs[0].bytes();
    const Stream stream = make_stream(
        plan, {info_of(plan).inputs[0].name, info_of(plan).outputs[0].name, initial.data()});
    for (int step = 0; step < 3; ++step) {
      GraphCall call(plan, sample.inputs);
      must_succeed(run_stream(stream, call));
      std::vector<Array> got = call.results();
      const std::vector<Array> want = run_plan(plan, sample.inputs);
      got[0] = sample.inputs[0] = want[0];
      REQUIRE((got == want));
    }
  }
}

TEST_CASE("a graph's bits depend on neither addresses nor threads", "[graph]") {
  for (const SampleGraph& sample : sample_graphs(53)) {
    for (const lanemath_precision precision : kPrecisions) {
      CAPTURE(sample.name, precision);
      lanemath_graph_options options{};
      options.precision = precision;
      const auto run_on = [&](int count, Placement placement) {
        const ScopedThreads threads(count);
        return run_plan(make_plan(load_graph(sample.model, options), sample.inputs), sample.inputs,
                        placement);
      };
      CHECK((run_on(1, kAtStart) == run_on(3, kAtEnd)));
    }
  }
}

TEST_CASE("a real-time run gives the same bits, in the workspace that was asked for", "[graph]") {
  for (const SampleGraph& sample : sample_graphs(53)) {
    const ScopedThreads at_first(1);
    const Plan plan = make_plan(load_graph(sample.model), sample.inputs);
    GraphCall call(plan, sample.inputs);
    const ScopedThreads raised_later(3);
    call.io.realtime = 1;
    must_succeed(lanemath_plan_run(plan.get(), &call.io));
    CAPTURE(sample.name);
    CHECK((call.results() == run_plan(plan, sample.inputs)));
  }
}

TEST_CASE("threads share a plan", "[graph]") {
  for (const SampleGraph& sample : sample_graphs(20)) {
    const Plan plan = make_plan(load_graph(sample.model), sample.inputs);
    GraphCall calls[] = {{plan, sample.inputs}, {plan, sample.inputs}};
    std::vector<std::thread> threads;
    for (GraphCall& call : calls) {
      call.io.workspace = nullptr;
      threads.emplace_back([&] {
        for (int round = 0; round < 10; ++round) {
          lanemath_plan_run(plan.get(), &call.io);
        }
      });
    }
    std::ranges::for_each(threads, &std::thread::join);
    CAPTURE(sample.name);
    for (const GraphCall& call : calls) {
      CHECK((call.results() == run_plan(plan, sample.inputs)));
    }
  }
}

TEST_CASE("a graph neither follows nor changes the caller's rounding", "[graph]") {
  for (const SampleGraph& sample : sample_graphs(9)) {
    const auto run = [&] {
      return run_plan(make_plan(load_graph(sample.model), sample.inputs), sample.inputs);
    };
    const std::vector<Array> want = run();
    std::fesetround(FE_UPWARD);
    const std::vector<Array> got = run();
    const int afterwards = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CAPTURE(sample.name);
    CHECK(afterwards == FE_UPWARD);
    CHECK((got == want));
  }
}

TEST_CASE("denormals count as zero in a run, and only there", "[graph]") {
  Net net;
  const std::string y =
      net.op("Mul", {net.input({{2}, {0x1p-140, 0x1p-100}}), net.input({{2}, {0x1p100, 0x1p-40}})});
  require_near(compute(net, y), {{2}, {0, 0}});
  const volatile float tiny = 0x1p-140F;
  CHECK(tiny * 0x1p100F == 0x1p-40F);
}

TEST_CASE("a run adds each step's time", "[graph]") {
  const SampleGraph sample = sample_graphs(30)[2];
  const Plan plan = make_plan(load_graph(sample.model), sample.inputs);
  GraphCall call(plan, sample.inputs);
  const GuardedArray seconds(std::vector<double>(info_of(plan).step_count, 1));
  call.io.step_seconds = seconds.data();
  must_succeed(lanemath_plan_run(plan.get(), &call.io));
  CHECK(std::ranges::min(seconds.values()) >= 1);
  CHECK(std::ranges::max(seconds.values()) > 1);
}
