#include <lanemath/models.h>
#include <lanemath/weights.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/loading.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;
using namespace std::string_literals;
using pickled::call;
using pickled::dictionary;
using pickled::tensor;
using pickled::text;
using pickled::tuple;

namespace {

using Values = std::vector<float>;

std::string one_element() { return tensor(0, {}, {}); }

std::string names_in(const std::string& value) {
  return names_of(weights_of(torch_archive(value)));
}

void check_bad_pickle(const std::string& value, const std::string& cause) {
  check_bad_file(torch_archive(value), cause);
}

void check_bad_tensor(const std::string& value, const std::string& cause) {
  check_bad_pickle(dictionary(text("t") + value), "tensor 't' " + cause);
}

// Each level is a pair of the one below, twice.
std::string doubled(const std::string& leaf, std::size_t levels) {
  return leaf + repeated("2\x86", levels);
}

// Of one float.
std::string numpy_array(const std::string& elements) {
  const std::string type = call("numpy", "dtype", text("f4")) + tuple("K\3" + text("<")) + "b";
  return call("numpy.core.multiarray", "_reconstruct", "") +
         tuple("K\1" + tuple("K\1") + type + "\x89" + elements) + "b";
}

}  // namespace

TEST_CASE("PyTorch's own files give the state_dict's tensors", "[weights]") {
  const std::string name = GENERATE("archive.pt", "stream.pt", "module.pt", "script.pt");
  CAPTURE(name);
  const std::string file = recorded_checkpoint(name);
  const Weights weights = weights_of(file);
  CHECK(format_of(weights) == (name == "script.pt" ? "TorchScript" : "torch.save"));
  CHECK(names_of(weights) == "rnn.bias_hh_l0 rnn.bias_ih_l0 rnn.weight_hh_l0 rnn.weight_ih_l0 ");
  CHECK(values_of(weights, "rnn.weight_ih_l0") == Values{1, 2, 3});
  CHECK(values_of(weights, "rnn.bias_hh_l0") == Values{10, 11, 12});
  if (name == "module.pt" || name == "script.pt") {
    CHECK_THAT(metadata_of(weights), Contains(R"("rnn.batch_first":"true")") &&
                                         Contains(R"("rnn.dropout":"0.0")") &&
                                         Contains(R"("rnn.mode":"\"GRU\"")"));
  } else {
    CHECK(metadata_of(weights) == "{}");
  }
  for (std::size_t size = 16; size < file.size(); size += 23) {
    check_bad_file(file.substr(0, size), "truncated");
  }
  check_bad_file(file.substr(0, file.size() - 1), "truncated");
}

TEST_CASE("a view is read through its strides, whether or not it fits the window", "[weights]") {
  Random random(1);
  Values storage(120'000);
  std::iota(storage.begin(), storage.end(), 0.0F);
  const std::vector<int64_t> steps{0, 1, 3, 700, 5000, 8191, 8192};
  for (int round = 0; round < 40; ++round) {
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;
    Values wanted{7};
    for (int axis = 0; axis < 3; ++axis) {
      shape.push_back(random.integer(1, 5));
      strides.push_back(steps[random.integer(0, 6)]);
      Values longer;
      for (const float start : wanted) {
        for (int64_t i = 0; i < shape.back(); ++i) {
          longer.push_back(start + static_cast<float>(i * strides.back()));
        }
      }
      wanted = longer;
    }
    CAPTURE(shape, strides);
    CHECK(values_of(weights_of(torch_archive(tensor(7, shape, strides), storage)), "") == wanted);
  }
}

TEST_CASE("a tensor has to lie in its storage", "[weights]") {
  CHECK(names_in(tuple(tensor(2, {2, 2}, {2, 1}) + tensor(99, {0}, {1}) +
                       tensor(5, {1}, {INT64_MAX}))) == "0 1 2 ");
  check_bad_tensor(tensor(3, {2, 2}, {2, 1}), "lies outside its storage of 6 elements");
  check_bad_tensor(tensor(6, {}, {}), "lies outside");
  check_bad_tensor(tensor(0, {4}, {1}, "DoubleStorage"), "lies outside its storage of 3 elements");
  check_bad_tensor(tensor(0, {5}, {int64_t{1} << 62}), "lies outside");
  check_bad_tensor(tensor(2, {2, 2}, {INT64_MAX, INT64_MAX}), "lies outside");
  check_bad_tensor(tensor(-1, {2}, {1}), "has an invalid offset");
  check_bad_tensor(tensor(5, {2}, {-1}), "has an invalid stride");
  check_bad_tensor(tensor(0, {-2}, {1}), "has an invalid shape");
  check_bad_tensor(tensor(0, {2, 2}, {1}), "has shape [2, 2], but 1 strides");
  check_bad_tensor(tensor(0, std::vector<int64_t>(65, 1), {}), "has 65 axes");
  check_bad_tensor(call("torch._utils", "_rebuild_tensor_v2", "N"), "has no storage");
}

TEST_CASE("a small file cannot stand for a huge amount of memory", "[weights]") {
  check_bad_pickle(tensor(0, {1 << 20, 1 << 20}, {0, 0}), "expand a storage of 6 elements");
  check_bad_pickle(tensor(0, {INT64_MAX, 2}, {0, 0}), "overflows");
  check_bad_pickle(doubled(tensor(0, {1 << 24}, {0}), 1),
                   "repeat its bytes to give 33554432 elements");
}

TEST_CASE("cycles end, and what is shared has a name for each path", "[weights]") {
  CHECK(names_in("}q\1(" + text("again") + "h\1" + text("t") + one_element() + "u") == "t ");
  CHECK(names_in(doubled(one_element(), 2)) == "0.0 0.1 1.0 1.1 ");
  CHECK(names_in(tuple(doubled("N", 200) + one_element())) == "1 ");
  const std::string parameter = pickled::global("torch._utils", "_rebuild_parameter");
  CHECK(names_in(parameter + "]q\1Rq\2h\1h\2a0") == " ");
}

TEST_CASE("a pickle past a limit is refused", "[weights]") {
  check_bad_pickle(one_element() + repeated("\x85", 300), "more than 256 levels of nesting");
  check_bad_pickle(repeated("(", 300), "more than 256 levels of nesting");
  CHECK(names_in(dictionary(text(repeated("n", 1024)) + one_element())).size() == 1025);
  check_bad_pickle(dictionary(text(repeated("n", 5000)) + one_element()), "1024 bytes in a name");
  check_bad_pickle(pickled::global(repeated("n", 5000), "f"), "1024 bytes in a name");
  CHECK(names_in(dictionary(text(repeated("n", 5000)) + text(repeated("v", 100'000)))).empty());
}

TEST_CASE("a pickle that would never end is refused", "[weights][long]") {
  check_bad_pickle(doubled(one_element(), 40), "more than 200000 names");
  check_bad_pickle(std::string((1 << 21) + 1, ']'), "more than 2097152 objects");
  check_bad_pickle(doubled(tuple(std::string(1 << 16, 'N') + one_element()), 40),
                   "more than 16777216 steps");
}

TEST_CASE("a damaged pickle is refused", "[weights]") {
  check_bad_pickle("", "too few operands");
  check_bad_pickle("N(\x85", "too few operands");
  check_bad_pickle("Nt", "a missing mark");
  check_bad_pickle("}(Nu", "a key without a value");
  check_bad_pickle("NNa", "a number where an object belongs");
  check_bad_pickle("h\5", "a memo index that was never set");
  check_bad_pickle("Nr\xFF\xFF\xFF\xFF", "a memo index out of range");
  check_bad_pickle("\x80\6", "a protocol above 5");
  check_bad_pickle("\xFF", "an unknown opcode");
  check_bad_pickle("\x8D" + repeated("\xFF", 8), "its pickle ends too soon");
}

TEST_CASE("names are text, and only one tensor has each", "[weights]") {
  CHECK(names_in(dictionary(text("caf\xE9") + one_element())) == "caf\xEF\xBF\xBD ");
  check_bad_pickle(dictionary(text("a\0\x1B[2J\xC2\x9B"s) + one_element()),
                   R"(tensor 'a\x00\x1b[2J\x9b' has a zero byte in its name)");
  check_bad_pickle(dictionary(text("a.0") + one_element() + text("a") + tuple(one_element())),
                   "two tensors are named 'a.0'");
}

TEST_CASE("Python 2's dictionaries and strings are read", "[weights]") {
  const std::string pairs = tuple(tuple("U\1t" + one_element()) + tuple("I-12\n" + one_element()));
  CHECK(names_in(call("collections", "OrderedDict", pairs)) == "-12 t ");
}

TEST_CASE("an archive has to be torch.save's, and whole", "[weights]") {
  const std::string pickle = one_element() + ".";
  const std::string zip64 =
      zip_of({{"m/data.pkl", pickle}, {"m/data/0", "\0\0\xC0\x3F"s}}, {.is_zip64 = true});
  CHECK(values_of(weights_of(zip64), "") == Values{1.5F});
  check_bad_file(zip_of({{"m/data.pkl", pickle}}), "it lacks the entry 'm/data/0'");
  check_bad_file(zip_of({{"m/data.pkl", "N."}, {"m/byteorder", "big"}}), "big-endian",
                 LANEMATH_UNSUPPORTED);
  check_bad_file(zip_of({{"folder/model.pt", ""}}), "Unpack it");
  check_bad_file(zip_of({{"config.json", ""}, {"model.weights.h5", ""}}), "Keras");
  check_bad_file(zip_of({{"m/archive_format", "pt2"}}), "torch.export");
  std::string damaged = torch_archive("N");
  damaged[damaged.rfind("PK\1\2")] = 'Q';
  check_bad_file(damaged, "its directory is invalid");
}

TEST_CASE("a flipped bit is refused, or changes nothing", "[weights]") {
  const std::string whole = recorded_checkpoint("archive.pt");
  const std::string names = names_of(weights_of(whole));
  int refused = 0;
  for (std::size_t position = 0; position < whole.size(); ++position) {
    CAPTURE(position);
    std::string file = whole;
    file[position] = static_cast<char>(file[position] ^ 1 << position % 8);
    lanemath_weights* handle = nullptr;
    bool is_read =
        lanemath_weights_from_bytes(file.data(), std::ssize(file), &handle) == LANEMATH_OK;
    const Weights weights(handle);
    REQUIRE((!is_read || names_of(weights) == names));
    float first = 1;
    for (const char* name :
         {"rnn.weight_ih_l0", "rnn.weight_hh_l0", "rnn.bias_ih_l0", "rnn.bias_hh_l0"}) {
      Values values(3);
      is_read = is_read && lanemath_weights_read(handle, name, values.data(), 3) == LANEMATH_OK;
      REQUIRE((!is_read || values == Values{first, first + 1, first + 2}));
      first += 3;
    }
    refused += is_read ? 0 : 1;
  }
  CHECK(refused > 0);

  std::string file = whole;
  file[file.find("\0\0\x80\x3F\0\0\0\x40"s)] = 1;
  const Weights weights = weights_of(file);
  CHECK(values_of(weights, "rnn.bias_hh_l0") == Values{10, 11, 12});
  check_refusal(try_load(weights), "its checksum does not match", LANEMATH_BAD_FILE);
}

TEST_CASE("only the flag that says so negates a tensor", "[weights]") {
  const auto type_with = [](const std::string& flags) {
    std::string value = one_element();
    value.insert(value.size() - 2, dictionary(flags));
    return std::string(info_of(weights_of(torch_archive(value)), "").dtype);
  };
  CHECK(type_with(text("neg") + "\x88") == "NEGATED_F32");
  CHECK(type_with(text("npu_format_/2") + "\x88" + text("neg") + "\x89") == "F32");
}

TEST_CASE("an old XLA tensor is a NumPy array in the pickle", "[weights]") {
  const auto file = [](const std::string& elements) {
    return torch_archive(
        call("torch._utils", "_rebuild_device_tensor_from_numpy", numpy_array(elements)));
  };
  const auto encoded = [](const std::string& utf8) {
    return call("_codecs", "encode", text(utf8) + text("latin1"));
  };
  CHECK(values_of(weights_of(file("C\4\0\0\xC0\x3F"s)), "") == Values{1.5F});
  CHECK(values_of(weights_of(file(encoded("\0\0\xC3\x80\x3F"s))), "") == Values{1.5F});
  check_bad_file(file("C\3abc"), "has shape [1], but 0 elements");
  check_bad_file(file("N"), "cannot be found");
  float value = 0;
  check_refusal(lanemath_weights_read(weights_of(file(encoded("12345"))).get(), "", &value, 1),
                "an array has 5 bytes", LANEMATH_BAD_FILE);
}

TEST_CASE("numbers beside tensors are not passed over", "[weights]") {
  const auto with = [](const std::string& key, const std::string& value) {
    const std::string weight = text("weight") + tensor(0, {1, 2}, {2, 1});
    return torch_archive(dictionary(weight + text(key) + value));
  };
  const auto load_linear = [](const std::string& file) {
    lanemath_linear* layer = nullptr;
    const lanemath_status status =
        lanemath_linear_load(weights_of(file).get(), nullptr, nullptr, &layer);
    lanemath_linear_destroy(layer);
    return status;
  };
  CHECK(values_of(weights_of(with("bias", numpy_array("C\4\0\0\xC0\x3F"s))), "bias") ==
        Values{1.5F});
  check_refusal(load_linear(with("bias", numpy_array("N"))), "OPAQUE", LANEMATH_UNSUPPORTED);

  const std::string half = "G\x3F\xE0\0\0\0\0\0\0"s;
  for (const char* key : {"bias", "scale", "scale_weight", "weight_scale"}) {
    check_refusal(load_linear(with(key, half)), key, LANEMATH_UNSUPPORTED);
    check_refusal(load_linear(with(key, tuple(half))), key, LANEMATH_UNSUPPORTED);
  }
  check_refusal(load_linear(with("weight_ih_l0_scale", half)), "quantisation",
                LANEMATH_UNSUPPORTED);
  const std::string pair =
      text("weight") + tensor(0, {2, 2}, {2, 1}) + text("bias") + tuple(half + half);
  check_refusal(load_linear(torch_archive(dictionary(pair))), "PYTHON_NUMBERS",
                LANEMATH_UNSUPPORTED);
  CHECK(load_linear(with("weight_decay", half)) == LANEMATH_OK);
  CHECK(load_linear(with("bias", "N")) == LANEMATH_OK);
}

TEST_CASE("a thin expanded weight is refused before it is packed", "[weights]") {
  const std::string file =
      torch_archive(dictionary(text("weight_ih_l0") + tensor(0, {1, (1 << 24) - 1}, {0, 0}) +
                               text("weight_hh_l0") + tensor(0, {1, 1}, {1, 1})));
  check_refusal(try_load(weights_of(file)), "the limit for the file's size", LANEMATH_BAD_FILE);
}
