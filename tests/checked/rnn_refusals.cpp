#include <lanemath/rnn.h>

#include <array>
#include <type_traits>
#include <vector>

#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/rnn_model.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

namespace {

using Io = lanemath_rnn_io;

// A valid call of three steps and two sequences, whose arrays lie apart in one block of memory.
class SpoiltCalls {
 public:
  explicit SpoiltCalls(Recurrent model) : model_(std::move(model)) {
    valid.struct_size = sizeof valid;
    valid.steps = 3;
    valid.batch = 2;
    valid.x = array(0);
    valid.y = array(1);
    valid.h0 = model_.h_size == 0 ? nullptr : array(2);
    valid.h = model_.h_size == 0 ? nullptr : array(3);
    valid.c0 = model_.c_size == 0 ? nullptr : array(4);
    valid.c = model_.c_size == 0 ? nullptr : array(5);
    valid.workspace = array(6);
    valid.workspace_bytes = model_.workspace_size(valid.steps, valid.batch);
    REQUIRE(valid.workspace_bytes < 200'000);
  }

  float* array(std::size_t number) { return &memory_[1000 * number]; }

  template <class Field>
  void refuses(Field Io::*field, std::type_identity_t<Field> value, const std::string& cause) {
    Io io = valid;
    io.*field = value;
    CAPTURE(model_.description);
    check_refusal(model_.call(io), cause);
    CHECK(same_bits(memory_, before_));
  }

  void require_valid_call_writes() {
    must_succeed(model_.call(valid));
    REQUIRE(!same_bits(memory_, before_));
  }

  Io valid{};

 private:
  Recurrent model_;
  std::vector<float> before_ = Random(0).values(1 << 16);
  std::vector<float> memory_ = before_;
};

Recurrent small_model(lanemath_cell cell) {
  Random random(1);
  if (cell == LANEMATH_CELL_SRU) {
    return recurrent(SruSpec{}, random_state_dict(SruSpec{}, random));
  }
  const RnnSpec spec{.cell = cell};
  return recurrent(spec, random_state_dict(spec, random));
}

}  // namespace

TEST_CASE("bad options and handles of an LSTM are refused", "[rnn]") {
  Random random(1);
  const StateDict tensors = random_state_dict(RnnSpec{}, random);
  const Weights weights = weights_of(tensors);
  lanemath_rnn* handle = nullptr;
  const auto create = [&](lanemath_rnn_options options) {
    return lanemath_rnn_create(weights.get(), &options, &handle);
  };
  constexpr std::size_t kSize = sizeof(lanemath_rnn_options);
  check_refusal(create({0, nullptr, nullptr, 0, 0}), "struct_size is 0");
  check_refusal(create({kSize, nullptr, nullptr, 3, 0}), "precision is 3");
  check_refusal(create({kSize, nullptr, nullptr, 0, 5}), "cell is 5");
  check_refusal(create({kSize, nullptr, nullptr, 0, LANEMATH_CELL_SRU}), "lanemath_sru_create");
  check_refusal(create({kSize, nullptr, nullptr, 0, LANEMATH_CELL_GRU}), "LSTM");
  check_refusal(create({kSize, "decoder.", nullptr, 0, 0}), "decoder");
  check_refusal(create({kSize, nullptr, R"({"hidden_size": 7})", 0, 0}), "hidden_size");
  check_refusal(create({kSize, nullptr, R"({"bidirectional": true})", 0, 0}), "bidirectional");
  check_refusal(create({kSize, nullptr, R"({"nonlinearity": "relu"})", 0, 0}), "nonlinearity");
  check_refusal(lanemath_rnn_create(nullptr, nullptr, &handle), "weights is null");
  check_refusal(lanemath_rnn_create(weights.get(), nullptr, nullptr), "model is null");
  REQUIRE(handle == nullptr);
  lanemath_rnn_destroy(nullptr);

  const Rnn model = create_rnn(tensors);
  lanemath_rnn_config config{};
  const Io io{};
  int64_t bytes = -1;
  check_refusal(lanemath_rnn_get_config(model.get(), &config), "struct_size is 0");
  check_refusal(lanemath_rnn_get_config(model.get(), nullptr), "config is null");
  check_refusal(lanemath_rnn_get_config(nullptr, &config), "model is null");
  check_refusal(lanemath_rnn_workspace_size(model.get(), -1, 1, &bytes), "steps is -1");
  check_refusal(lanemath_rnn_workspace_size(model.get(), 1, -1, &bytes), "batch is -1");
  check_refusal(lanemath_rnn_workspace_size(model.get(), 2, INT64_MAX, &bytes), "overflows");
  check_refusal(lanemath_rnn_workspace_size(model.get(), 1, 1, nullptr), "bytes is null");
  check_refusal(lanemath_rnn_run(model.get(), nullptr), "io is null");
  check_refusal(lanemath_rnn_run(nullptr, &io), "model is null");
  CHECK(bytes == -1);
}

TEST_CASE("a tensor that is missing, misshapen or not finite is refused by name", "[rnn]") {
  Random random(2);
  const RnnSpec spec{.num_layers = 2, .proj_size = 3, .bidirectional = true};
  const StateDict valid = random_state_dict(spec, random);
  for (const auto& entry : valid) {
    const std::string& name = entry.first;
    CAPTURE(name);
    StateDict tensors = valid;
    tensors[name].values.back() = random.flag() ? kNan : kInfinity;
    CHECK_THROWS_WITH(create_rnn(tensors, nullptr, kPrecisions[random.integer(0, 2)]),
                      Contains(name));
    tensors[name] = {{1, 1, 1}, {0}};
    CHECK_THROWS_WITH(create_rnn(tensors), Contains(name));
    tensors.erase(name);
    CHECK_THROWS_WITH(create_rnn(tensors), Contains(name));
  }
}

TEST_CASE("a cell's refused run names its cause and writes nothing", "[rnn]") {
  for (const lanemath_cell cell : kRnnCells) {
    SpoiltCalls calls(small_model(cell));
    const Io& valid = calls.valid;
    calls.refuses(&Io::struct_size, 8, "struct_size is 8");
    calls.refuses(&Io::steps, -1, "steps is -1");
    calls.refuses(&Io::batch, -1, "batch is -1");
    calls.refuses(&Io::steps, INT64_MAX, "overflows");
    calls.refuses(&Io::x, nullptr, "x is null");
    calls.refuses(&Io::y, nullptr, "y is null");
    calls.refuses(&Io::workspace_bytes, 10, "workspace_bytes is 10");
    calls.refuses(&Io::workspace_bytes, -1, "workspace_bytes is -1");
    calls.refuses(&Io::y, calls.array(0) + 29, "overlaps");
    calls.refuses(&Io::y, calls.array(2), "overlaps");
    calls.refuses(&Io::h, valid.y + 35, "overlaps");
    calls.refuses(&Io::h, calls.array(2) + 1, "overlaps");
    calls.refuses(&Io::mask_pad, reinterpret_cast<uint8_t*>(valid.y), "overlaps");
    calls.refuses(&Io::workspace, calls.array(0), "overlaps");
    if (cell == LANEMATH_CELL_LSTM) {
      calls.refuses(&Io::c, valid.h, "overlaps");
      calls.refuses(&Io::c, calls.array(2), "overlaps");
      calls.refuses(&Io::c, calls.array(4) + 1, "overlaps");
    } else {
      calls.refuses(&Io::c0, calls.array(4), "c0 is given");
      calls.refuses(&Io::c, calls.array(5), "c is given");
    }
    calls.require_valid_call_writes();
  }
}

TEST_CASE("bad lengths, restarts and real-time calls are refused for every cell", "[recurrent]") {
  for (const lanemath_cell cell :
       {LANEMATH_CELL_LSTM, LANEMATH_CELL_GRU, LANEMATH_CELL_RNN, LANEMATH_CELL_SRU}) {
    SpoiltCalls calls(small_model(cell));
    const std::array<int64_t, 4> lengths{-1, 0, 3, 4};
    const std::array<uint8_t, 6> mask_pad{};
    calls.valid.lengths = &lengths[1];
    calls.valid.realtime = 1;
    calls.refuses(&Io::lengths, lengths.data(), "lengths[0] is -1");
    calls.refuses(&Io::lengths, &lengths[2], "lengths[1] is 4");
    calls.refuses(&Io::lengths, reinterpret_cast<int64_t*>(calls.valid.y), "overlaps");
    calls.refuses(&Io::mask_pad, mask_pad.data(), "both mask_pad and lengths");
    calls.refuses(&Io::restart, reinterpret_cast<uint8_t*>(calls.valid.y), "overlaps");
    calls.refuses(&Io::realtime, 2, "realtime is 2");
    calls.refuses(&Io::workspace, nullptr, "workspace is null");
    calls.refuses(&Io::reserved, 1, "reserved is 1");
    calls.require_valid_call_writes();
  }
}
