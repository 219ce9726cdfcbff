#include <lanemath/weights.h>

#include <chrono>
#include <filesystem>
#include <locale>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/loading.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;
using namespace std::string_literals;

namespace {

std::string entry(const std::string& name, const std::string& shape, const std::string& offsets) {
  return R"(")" + name + R"(": {"dtype": "F32", "shape": )" + shape + R"(, "data_offsets": )" +
         offsets + "}";
}

// A header of these entries, followed by 8 bytes.
void check_bad_entries(const std::string& entries, const std::string& cause) {
  check_bad_file(safetensors_with("{"s.append(entries) + "}", "12345678"), cause);
}

}  // namespace

TEST_CASE("a file cut at any byte is called truncated", "[weights]") {
  const std::string file = to_safetensors({{"a", {{2}, {1, 2}}}, {"b", {{1}, {3}}}});
  for (std::size_t size = 1; size < file.size(); ++size) {
    check_bad_file(file.substr(0, size), "truncated");
  }
  check_bad_file("", "is empty");
}

TEST_CASE("a header that does not describe its data is refused", "[weights]") {
  check_bad_entries(entry("t", "[3]", "[0, 12]"), "'t' has data_offsets [0, 12]");
  check_bad_entries(entry("t", "[3]", "[0, 8]"), "'t' is F32 of shape [3], which takes 12 bytes");
  check_bad_entries(entry("t", "[2]", "[8, 0]"), "'t' has invalid data_offsets");
  check_bad_entries(entry("t", "[2]", "[0, 8, 8]"), "'t' has invalid data_offsets");
  check_bad_entries(entry("t", "[2]", "[-8, 0]"), "'t' has '-8' in its \"data_offsets\"");
  check_bad_entries(entry("t", "[2]", "[0, 18446744073709551615]"), "'18446744073709551615'");
  check_bad_entries(entry("t", "[2.5]", "[0, 8]"), "'t' has '2.5' in its \"shape\"");
  check_bad_entries(entry("t", "2", "[0, 8]"), "'t' has no valid \"shape\"");
  check_bad_entries(entry("t", "[4611686018427387905, 2]", "[0, 8]"), "overflows");
  check_bad_entries(entry("t", "[2"s + repeated(",1", 64) + "]", "[0, 8]"), "65 axes");
  check_bad_entries(R"("t": {"shape": [2], "data_offsets": [0, 8]})", "no valid \"dtype\"");
  check_bad_entries(R"("t": [1, 2])", "'t' has no valid");
  check_bad_entries(entry("t\\u0000", "[2]", "[0, 8]"), "has a zero byte in its name");
  check_bad_entries(entry(repeated("n", 5000), "[3]", "[0, 8]"), "nnn...' is F32 of shape [3]");

  const std::string whole = entry("a", "[2]", "[0, 8]") + ",";
  check_bad_entries(whole + entry("a", "[2]", "[0, 8]"), "has the key 'a' twice");
  check_bad_entries(whole + entry("b", "[1]", "[4, 8]"), "'b' overlaps tensor 'a'");
  check_bad_entries(entry("t", "[1]", "[4, 8]"), "'t' follows a gap of 4 bytes");
  check_bad_entries(entry("t", "[1]", "[0, 4]"), "4 bytes follow the last tensor");
  check_bad_entries(whole + R"("__metadata__": {"v1": true})", "'v1' in __metadata__");
  check_bad_entries(whole + R"("__metadata__": "v1")", "__metadata__ is not a JSON object");
}

TEST_CASE("a header must be JSON within the stated limits", "[weights]") {
  check_bad_file(safetensors_with(""), "not valid JSON");
  check_bad_file(safetensors_with("{} x"), "not valid JSON at byte 4");
  check_bad_file(safetensors_with("{}\0x"s), "byte 3 is zero");
  check_bad_file(safetensors_with("{\"\xFF\": 1}"), "not valid JSON");
  check_bad_file(safetensors_with("[]"), "is not a JSON object");
  check_bad_file(safetensors_with(repeated("[", 100000)), "nested more than 16 levels");
  check_bad_file("\1\0\0\1\0\0\0\0{}"s, "claims 16777217 bytes, and the limit is 16777216");
  check_bad_file(repeated("\xFF", 8) + "{}", "not a safetensors");
}

TEST_CASE("other formats are named, with what to do about them", "[weights]") {
  check_bad_file("\x80\4\x95\x0A\0\0\0\0\0\0\0}\x94\x8C\1a\x94K\1s."s, "a pickle");
  check_bad_file("\x1F\x8B\x08\0\0\0\0\0\0\3"s, "a gzip archive, such as a .tar.gz");
  check_bad_file("a" + std::string(256, '\0') + "ustar", "a tar archive");
  check_bad_file("\x89HDF\r\n\x1A\n", "HDF5");
  check_bad_file("\x1C\0\0\0TFL3"s, "TensorFlow Lite");
  check_bad_file(std::string(100, '\0'), "starts with zeros");
  check_bad_file(R"({"hidden_size": 8})", "JSON without a \"weight_map\"");
  check_bad_file(R"({"architecture": "LSTM", "weights": [0.5]})", "an amplifier's .nam");
  check_bad_file(R"({"model_data": {}, "state_dict": {"rec.bias_ih_l0": [0.5]}})",
                 "an amplifier's");
  check_bad_file("version git-lfs/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull");
  check_bad_file("<!DOCTYPE html>", "a web page");
  check_bad_file("just some text", "not a safetensors");
}

TEST_CASE("a path that is no readable file is refused", "[weights]") {
  const TemporaryDirectory directory;
  check_bad_path(directory.path("."), "is a directory", LANEMATH_IO_ERROR);
  check_bad_path(directory.path("absent"), "absent': No such file", LANEMATH_IO_ERROR);
  check_bad_path(directory.file_of(""), "model' is empty");
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_weights_open(nullptr, &weights), "path is null");
  check_refusal(lanemath_weights_open("model", nullptr), "weights is null");
  check_refusal(lanemath_weights_from_bytes(nullptr, 8, &weights), "bytes is null");
  check_refusal(lanemath_weights_from_bytes("", -1, &weights), "size is -1");
  CHECK(weights == nullptr);
}

TEST_CASE("threads share an open file, and one that shrinks gives an error", "[weights]") {
  const std::vector<float> values = Random(1).values(5000);
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(to_safetensors({{"t", {{5000}, values}}}));
  const Weights weights = open_weights(path);

  std::vector<std::vector<float>> results(4, std::vector<float>(values.size()));
  std::vector<std::thread> threads;
  for (std::vector<float>& result : results) {
    threads.emplace_back(lanemath_weights_read, weights.get(), "t", result.data(), 5000);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK((results == std::vector(4, values)));

  std::filesystem::resize_file(path, 10000);
  std::vector<float> untouched(values.size());
  check_refusal(lanemath_weights_read(weights.get(), "t", untouched.data(), 5000),
                "truncated since it was opened", LANEMATH_IO_ERROR);
  CHECK((untouched == std::vector<float>(values.size())));
}

TEST_CASE("a file that is rewritten in place gives an error", "[weights]") {
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(to_safetensors({{"t", {{1}, {5}}}}));
  // The clock that stamps files may not tick between two writes.
  std::filesystem::last_write_time(path,
                                   std::filesystem::last_write_time(path) - std::chrono::hours(1));
  const Weights weights = open_weights(path);
  directory.write("model", to_safetensors({{"u", {{1}, {6}}}}));
  float untouched = 0;
  check_refusal(lanemath_weights_read(weights.get(), "t", &untouched, 1),
                "changed since it was opened", LANEMATH_IO_ERROR);
  CHECK(untouched == 0);
}

TEST_CASE("a header whose size looks like a signature is still read", "[weights]") {
  for (const std::size_t size : {0x08, 0x7B, 0x7B20, 0x0280, 0x088B1F}) {
    CHECK(format_of(weights_of(safetensors_with("{}" + std::string(size - 2, ' ')))) ==
          "safetensors");
  }
}

TEST_CASE("numbers in messages ignore the program's locale", "[weights]") {
  struct Grouped : std::numpunct<char> {
    [[nodiscard]] std::string do_grouping() const override { return "\1"; }
  };
  const std::locale before = std::locale::global({std::locale::classic(), new Grouped});
  check_bad_entries(entry("t", "[300]", "[0, 8]"), "[300], which takes 1200 bytes");
  std::locale::global(before);
}

TEST_CASE("a tied tensor has each of its names", "[weights]") {
  const std::string file = to_safetensors({{"a", {{1}, {5}}}, {"b", {{1}, {6}}}},
                                          R"({"b": "a", "c": "a", "d": "b", "format": "pt"})");
  const Weights weights = weights_of(file);
  CHECK(names_of(weights) == "a b c d ");
  CHECK(values_of(weights, "b") == std::vector{6.0F});
  CHECK(values_of(weights, "c") == std::vector{5.0F});
}

TEST_CASE("shards are one checkpoint, whichever file is opened", "[weights]") {
  const TemporaryDirectory directory;
  const std::string first =
      directory.file_of(to_safetensors({{"a", {{1}, {5}}}}, R"({"v1": "true", "part": "1"})"),
                        "modèle-00001-of-00002.safetensors");
  directory.write("modèle-00002-of-00002.safetensors",
                  to_safetensors({{"a", {{1}, {0}}}, {"b", {{1}, {6}}}}, R"({"part": "2"})"));

  const std::string index = R"({"metadata": {"size": 8, "c": "b"}, "weight_map": {
      "a": "modèle-00001-of-00002.safetensors", "b": "modèle-00002-of-00002.safetensors"}})";
  for (const std::string& path :
       {directory.file_of("\xEF\xBB\xBF\r\n" + index, "modèle.safetensors.index.json"), first}) {
    const Weights weights = open_weights(path);
    CHECK(format_of(weights) == "safetensors");
    CHECK(names_of(weights) == "a b c ");
    CHECK(values_of(weights, "a") == std::vector{5.0F});
    CHECK(values_of(weights, "c") == std::vector{6.0F});
    CHECK(metadata_of(weights) == R"({"c":"b","size":"8","v1":"true"})");
  }
  check_bad_file(index, "has to be opened by its path");
  const std::string other = to_safetensors({{"a", {{1}, {7}}}});
  check_refusal(
      try_load(open_weights(directory.file_of(other, "modèle-00001-of-00003.safetensors"))),
      "no index beside it lists it", LANEMATH_BAD_FILE);
  for (const char* name : {"fold-1-of-5.safetensors", "whole-00001-of-00001.safetensors"}) {
    CHECK(names_of(open_weights(directory.file_of(other, name))) == "a ");
  }
}

TEST_CASE("a shard without the others gives its tensors, but no model", "[weights]") {
  const TemporaryDirectory directory;
  const NamedValues five{{1, 1}, {5}};
  const StateDict tensors = {{"weight_ih_l0", five},
                             {"weight_hh_l0", five},
                             {"whole.weight", five},
                             {"whole.bias", five},
                             {"split.weight", five}};
  const std::string path =
      directory.file_of(to_safetensors(tensors), "m-00001-of-00002.safetensors");
  const auto check_alone = [&](const std::string& cause) {
    const Weights weights = open_weights(path);
    check_holds(weights, tensors);
    check_refusal(try_load(weights), cause, LANEMATH_BAD_FILE);
    lanemath_weights* copy = nullptr;
    check_refusal(lanemath_weights_select(weights.get(), "split", &copy), cause, LANEMATH_BAD_FILE);
    must_succeed(lanemath_weights_with_metadata(weights.get(), "{}", &copy));
    check_refusal(try_load(Weights(copy)), cause, LANEMATH_BAD_FILE);
    CHECK_THAT(models_in(weights).at(0).problem, Catch::Contains(cause));
    lanemath_linear* layer = nullptr;
    check_refusal(lanemath_linear_load(weights.get(), "split", nullptr, &layer), cause,
                  LANEMATH_BAD_FILE);
    CHECK(lanemath_linear_load(weights.get(), "whole", nullptr, &layer) == LANEMATH_OK);
    lanemath_linear_destroy(layer);
  };
  check_alone("00002.safetensors' is named as one shard of a checkpoint");
  directory.write("m.safetensors.index.json", R"({"weight_map": {
      "weight_ih_l0": "m-00001-of-00002.safetensors", "b": "m-00002-of-00002.safetensors"}})");
  check_alone("needs the shard 'm-00002-of-00002.safetensors', which is missing");
}

TEST_CASE("an index names shards in its own folder that have its tensors", "[weights]") {
  const TemporaryDirectory directory;
  const std::string outside = directory.file_of(to_safetensors({{"t", {{1}, {5}}}}), "outside");
  directory.write("in/sub/archive", torch_archive(pickled::dictionary(pickled::text("t") +
                                                                      pickled::tensor(4, {}, {}))));
  directory.write("in/other", to_safetensors({{"u", {{1}, {5}}}}));
  const auto index_of = [&](const std::string& shard) {
    return directory.file_of(R"({"weight_map": {"t": ")" + shard + "\"}}", "in/index");
  };
  CHECK(values_of(open_weights(index_of("./sub/archive")), "t") == std::vector{5.0F});
  for (const std::string& shard :
       {"../outside"s, "sub/../../outside"s, R"(..\\outside)"s, R"(other\u0000)"s, ""s,
        std::filesystem::path(outside).generic_string()}) {
    check_bad_path(index_of(shard), "outside the checkpoint's folder");
  }
  check_bad_path(index_of("absent"), "needs the shard 'absent', which is missing");
  check_bad_path(index_of("other"), "puts tensor 't' in the shard 'other', which lacks it");
  check_bad_path(index_of("index"), "index' is not a safetensors");
  check_bad_file(R"({"weight_map": {"t": 3}})", "no file name for tensor 't'");
}

TEST_CASE("any index beside a file shows that it is a shard", "[weights]") {
  const std::string name = GENERATE("m-1-of-2.safetensors", "m-00001-of-000002.safetensors",
                                    "m_00001-of-00002.bin", "first.pt");
  const std::string index =
      GENERATE("m.safetensors.index.json", "model.safetensors.index.fp16.json");
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(to_safetensors({{"a", {{1}, {5}}}}), name);
  directory.write("second", to_safetensors({{"b", {{1}, {6}}}}));
  directory.write("a.index.json", "{ damaged, and of something else");
  directory.write("b.index.json", R"({"weight_map": {"c": "absent"}})");
  const std::string start = R"({"weight_map": {"a": ")" + name + R"(", "b": )";
  directory.write(index, start + R"("second"}})");
  CHECK(names_of(open_weights(path)) == "a b ");

  directory.write("z.index.json", start + R"("third"}})");
  check_refusal(try_load(open_weights(path)), "is a shard of both", LANEMATH_BAD_FILE);
  directory.write(index, start);
  check_refusal(try_load(open_weights(path)), "not valid JSON", LANEMATH_BAD_FILE);
}

TEST_CASE("a shard that has many spellings is read once", "[weights]") {
  // Reading it for each would take a minute.
  StateDict tensors;
  std::string map;
  for (int index = 0; index < 20'000; ++index) {
    const std::string name = std::to_string(index);
    tensors[name] = {{1}, {5}};
    if (index < 900) {
      map += (index == 0 ? "\"" : ",\"") + name + R"(": ")" + repeated("./", index % 30) + "d" +
             repeated("/", 1 + index / 30) + "big\"";
    }
  }
  const TemporaryDirectory directory;
  directory.write("d/big", to_safetensors(tensors));
  CHECK(values_of(open_weights(directory.file_of(R"({"weight_map": {)" + map + "}}")), "899") ==
        std::vector{5.0F});
}
