#include <lanemath/sru.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

TEST_CASE("bad options and handles are refused", "[sru]") {
  Random random(1);
  const StateDict tensors = random_state_dict(SruSpec{}, random);
  const Weights weights = weights_of(tensors);
  lanemath_sru* handle = nullptr;
  const auto create = [&](lanemath_sru_options options) {
    return lanemath_sru_create(weights.get(), &options, &handle);
  };
  constexpr std::size_t kOptionsSize = sizeof(lanemath_sru_options);
  check_refusal(create({0, nullptr, nullptr, 0, 0}), "struct_size is 0");
  check_refusal(create({kOptionsSize, nullptr, nullptr, 3, 0}), "precision is 3");
  check_refusal(create({kOptionsSize, nullptr, nullptr, 0, 1}), "reserved");
  check_refusal(lanemath_sru_create(nullptr, nullptr, &handle), "weights is null");
  check_refusal(lanemath_sru_create(weights.get(), nullptr, nullptr), "model is null");
  REQUIRE(handle == nullptr);
  lanemath_sru_destroy(nullptr);

  check_refusal(lanemath_sru_create(weights.get(), nullptr, &handle), "assume_defaults");
  must_succeed(create({kOptionsSize, nullptr, R"({"assume_defaults": true})", 0, 0}));
  const Sru model(handle);
  lanemath_sru_config config{};
  int64_t bytes = -1;
  check_refusal(lanemath_sru_get_config(handle, &config), "struct_size is 0");
  check_refusal(lanemath_sru_get_config(nullptr, &config), "model is null");
  check_refusal(lanemath_sru_workspace_size(handle, -1, 1, &bytes), "steps is -1");
  check_refusal(lanemath_sru_workspace_size(handle, 1, -1, &bytes), "batch is -1");
  check_refusal(lanemath_sru_workspace_size(handle, 1, INT64_MAX, &bytes), "overflows");
  check_refusal(lanemath_sru_workspace_size(handle, 1, 1, nullptr), "bytes is null");
  check_refusal(lanemath_sru_run(handle, nullptr), "io is null");
  CHECK(bytes == -1);
}

TEST_CASE("a refused run names its cause and writes nothing", "[sru]") {
  Random random(2);
  const SruSpec spec{.bidirectional = true, .nn_rnn_compatible_return = true};
  const Sru model = create_sru(spec, random_state_dict(spec, random));
  const std::vector<float> before = random.values(1 << 16);
  std::vector<float> memory = before;
  float* const x = memory.data();
  float* const c0 = &memory[1000];
  float* const h = &memory[2000];
  float* const c = &memory[3000];
  const lanemath_sru_io valid{sizeof valid,  3,      2,       x,       c0, nullptr, h, c,
                              &memory[4000], 200000, nullptr, nullptr, 0,  0};

  using Io = lanemath_sru_io;
  const auto run_with = [&]<class Field>(Field Io::*field, std::type_identity_t<Field> value) {
    Io io = valid;
    io.*field = value;
    return lanemath_sru_run(model.get(), &io);
  };
  check_refusal(run_with(&Io::struct_size, 8), "struct_size is 8");
  check_refusal(run_with(&Io::steps, -1), "steps is -1");
  check_refusal(run_with(&Io::batch, -1), "batch is -1");
  check_refusal(run_with(&Io::steps, INT64_MAX), "overflows");
  check_refusal(run_with(&Io::x, nullptr), "x is null");
  check_refusal(run_with(&Io::h, nullptr), "h is null");
  check_refusal(run_with(&Io::workspace_bytes, 100), "workspace_bytes is 100");
  check_refusal(run_with(&Io::workspace_bytes, -1), "workspace_bytes is -1");
  check_refusal(run_with(&Io::h, x + 29), "overlaps");
  check_refusal(run_with(&Io::h, c0), "overlaps");
  check_refusal(run_with(&Io::c, h + 71), "overlaps");
  check_refusal(run_with(&Io::c, c0 + 1), "overlaps");
  check_refusal(run_with(&Io::mask_pad, reinterpret_cast<uint8_t*>(h)), "overlaps");
  check_refusal(run_with(&Io::workspace, x), "overlaps");
  // This state comes out in another layout than it goes in, so it cannot be passed back.
  check_refusal(run_with(&Io::c, c0), "c0");
  check_refusal(lanemath_sru_run(nullptr, &valid), "model is null");
  CHECK(same_bits(memory, before));

  // The valid call works, with the final state or without.
  must_succeed(lanemath_sru_run(model.get(), &valid));
  const std::vector with_state(h, h + 72);
  std::fill_n(h, 72, kNan);
  must_succeed(run_with(&Io::c, nullptr));
  CHECK(same_bits(std::vector(h, h + 72), with_state));
}
