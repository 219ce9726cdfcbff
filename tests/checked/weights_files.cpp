#include <lanemath/weights.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/checkpoint.h"
#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/values.h"

using namespace lanemath::test;
using namespace std::string_literals;

namespace {

class TemporaryDirectory {
 public:
  TemporaryDirectory() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] std::string path(const char* name) const { return path_ + "/" + name; }

  [[nodiscard]] std::string file_of(const std::string& contents) const {
    std::ofstream(path("model"), std::ios::binary) << contents;
    return path("model");
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "lanemath-XXXXXX";
};

Weights open_weights(const std::string& path) {
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_weights_open(path.c_str(), &weights));
  return Weights(weights);
}

void check_bad_file(const std::string& file, const std::string& cause) {
  const GuardedArray bytes(std::vector(file.begin(), file.end()));
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_weights_from_bytes(bytes.data(), std::ssize(bytes), &weights), cause,
                LANEMATH_BAD_FILE);
  CHECK(weights == nullptr);
}

std::string entry(const std::string& name, const std::string& shape, const std::string& offsets) {
  return R"(")" + name + R"(": {"dtype": "F32", "shape": )" + shape + R"(, "data_offsets": )" +
         offsets + "}";
}

// A header of these entries, followed by 8 bytes.
void check_bad_entries(const std::string& entries, const std::string& cause) {
  check_bad_file(safetensors_with("{"s.append(entries) + "}", "12345678"), cause);
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) {
    result += text;
  }
  return result;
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
  check_bad_file("version git-lfs/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull");
  check_bad_file("<!DOCTYPE html>", "a web page");
  check_bad_file("just some text", "not a safetensors");
}

TEST_CASE("a path that is no readable file is refused without waiting", "[weights]") {
  const TemporaryDirectory directory;
  lanemath_weights* weights = nullptr;
  const auto open = [&](const std::string& path) {
    return lanemath_weights_open(path.c_str(), &weights);
  };
  REQUIRE(mkfifo(directory.path("fifo").c_str(), 0600) == 0);
  check_refusal(open(directory.path("fifo")), "fifo' is a pipe", LANEMATH_IO_ERROR);
  check_refusal(open(directory.path(".")), "is a directory", LANEMATH_IO_ERROR);
  check_refusal(open(directory.path("absent")), "absent': No such file", LANEMATH_IO_ERROR);
  check_refusal(open(directory.file_of("")), "model' is empty", LANEMATH_BAD_FILE);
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

TEST_CASE("a small tensor is read from a huge file without the rest", "[weights][huge]") {
  const std::string start =
      safetensors_with("{"s.append(entry("huge", "[17179869184]", "[0, 68719476736]")) + "," +
                       entry("small", "[1]", "[68719476736, 68719476740]") + "}");
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(start);
  std::filesystem::resize_file(path, start.size() + (1ULL << 36));
  std::ofstream(path, std::ios::binary | std::ios::app) << "\0\0\xC0\x3F"s;

  float value = 0;
  must_succeed(lanemath_weights_read(open_weights(path).get(), "small", &value, 1));
  CHECK(value == 1.5F);
}
