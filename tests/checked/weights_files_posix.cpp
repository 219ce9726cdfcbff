// Pipes, links and sparse files.
#include <lanemath/weights.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;
using namespace std::string_literals;

namespace {

constexpr uint64_t kHugeGap = uint64_t{1} << 36;

// The gap takes no room on the disk.
std::string sparse_file(const TemporaryDirectory& directory, const std::string& start,
                        const std::string& end) {
  const std::string path = directory.file_of(start);
  std::filesystem::resize_file(path, start.size() + kHugeGap);
  std::ofstream(path, std::ios::binary | std::ios::app) << end;
  return directory.path("model");
}

}  // namespace

TEST_CASE("a pipe is refused without waiting", "[weights]") {
  const TemporaryDirectory directory;
  REQUIRE(mkfifo(directory.path("fifo").c_str(), 0600) == 0);
  check_bad_path(directory.path("fifo"), "fifo' is a pipe", LANEMATH_IO_ERROR);
  check_bad_path(directory.file_of(R"({"weight_map": {"t": "fifo"}})"), "fifo' is a pipe",
                 LANEMATH_IO_ERROR);
}

TEST_CASE("a link may lead only to where the checkpoint itself is", "[weights]") {
  const TemporaryDirectory directory;
  const auto link = [&](const char* name, const char* target) {
    std::filesystem::create_symlink(directory.path(target), directory.path(name));
  };
  const std::string index = R"({"weight_map": {"t": "shard"}})";
  directory.write("snapshot-blobs/1", to_safetensors({{"t", {{1}, {5}}}}));
  directory.write("snapshot-blobs/2", index);
  directory.write("snapshot/copied", index);
  link("snapshot/shard", "snapshot-blobs/1");
  link("snapshot/linked", "snapshot-blobs/2");
  CHECK(values_of(open_weights(directory.path("snapshot/linked")), "t") == std::vector{5.0F});
  check_bad_path(directory.path("snapshot/copied"),
                 "'shard', which is outside the checkpoint's folder");
}

TEST_CASE("a blob of Hugging Face's cache may be a link to the cache's own blobs", "[weights]") {
  const TemporaryDirectory directory;
  const auto link = [&](const std::string& name, const std::string& target) {
    std::filesystem::create_directories(std::filesystem::path(directory.path(name)).parent_path());
    std::filesystem::create_symlink(directory.path(target), directory.path(name));
  };
  const auto cache = [&](const std::string& name, const std::string& blob,
                         const std::string& contents) {
    directory.write(blob, contents);
    link("hub/models--a--b/blobs/" + name, blob);
    link("hub/models--a--b/snapshots/1f/" + name, "hub/models--a--b/blobs/" + name);
    return directory.path("hub/models--a--b/snapshots/1f/" + name);
  };
  const std::string shard = to_safetensors({{"t", {{1}, {5}}}});
  cache("shard", "hub/blobs/aa/aa1", shard);
  cache("private", "private", shard);
  CHECK(values_of(
            open_weights(cache("good", "hub/blobs/bb/bb2", R"({"weight_map": {"t": "shard"}})")),
            "t") == std::vector{5.0F});
  check_bad_path(cache("bad", "hub/blobs/cc/cc3", R"({"weight_map": {"t": "private"}})"),
                 "outside the checkpoint's folder");
}

TEST_CASE("a file that is replaced, and not rewritten, keeps its tensors", "[weights]") {
  const TemporaryDirectory directory;
  const std::string path = directory.file_of(to_safetensors({{"t", {{1}, {5}}}}));
  const Weights weights = open_weights(path);
  std::filesystem::rename(directory.file_of(to_safetensors({{"t", {{1}, {6}}}}), "new"), path);
  CHECK(values_of(weights, "t") == std::vector{5.0F});
}

TEST_CASE("a small tensor is read from a huge file without the rest", "[weights][huge]") {
  const TemporaryDirectory directory;
  const std::string value = "\0\0\xC0\x3F"s;
  const std::string header = safetensors_with(
      R"({"huge": {"dtype": "F32", "shape": [17179869184], "data_offsets": [0, 68719476736]},
          "t": {"dtype": "F32", "shape": [1], "data_offsets": [68719476736, 68719476740]}})");
  CHECK(values_of(open_weights(sparse_file(directory, header, value)), "t") == std::vector{1.5F});

  const std::string zip =
      zip_of({{"m/data.pkl", pickled::tensor(0, {1}, {1}) + "."}, {"m/data/0", value}},
             {.is_zip64 = true, .gap = kHugeGap});
  const std::size_t second = zip.rfind("PK\3\4");
  const std::string path = sparse_file(directory, zip.substr(0, second), zip.substr(second));
  CHECK(values_of(open_weights(path), "") == std::vector{1.5F});
}
