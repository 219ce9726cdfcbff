#include "formats/weights/folder.h"

#include <algorithm>
#include <system_error>

#include "dispatch/os/os.h"
#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

// By the rules of every system, so that a checkpoint means the same on each.
bool leads_down(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  const bool has_root = path.starts_with('/') || path.find(':') == 1;
  return !path.empty() && !has_root && path.find('\0') == std::string::npos &&
         ("/" + path + "/").find("/../") == std::string::npos;
}

// With its last separator, or empty.
std::string folder_of(std::string_view path) {
  return std::string(path.substr(0, path.find_last_of(os::kPathSeparators) + 1));
}

bool lies_in(const std::string& real_path, const std::string& real_folder) {
  return real_path.starts_with(real_folder.ends_with('/') ? real_folder : real_folder + "/");
}

// Hugging Face's cache has a checkpoint's files in <cache>/<repository>/snapshots/, as links into
// <cache>/<repository>/blobs/, which may link on into <cache>/blobs/.
bool lies_in_cache_of(const std::string& real_path, const std::string& real_folder) {
  const std::size_t snapshots = real_folder.rfind("/snapshots/");
  if (snapshots == std::string::npos) {
    return false;
  }
  const std::string repository = real_folder.substr(0, snapshots);
  return lies_in(real_path, repository + "/blobs") ||
         lies_in(real_path, folder_of(repository) + "blobs");
}

}  // namespace

Source CheckpointFolder::open(std::string_view relative_path, const char* noun) {
  if (const auto known = by_spelling_.find(relative_path); known != by_spelling_.end()) {
    return known->second;
  }
  const auto refuse = [&](const char* cause) {
    fail(Failure::bad_file, checkpoint_.name(), " needs the ", noun, " ", Quoted{relative_path},
         cause);
  };
  constexpr const char* kOutside = ", which is outside the checkpoint's folder";
  if (!leads_down(std::string(relative_path))) {
    refuse(kOutside);
  }
  if (checkpoint_.path().empty()) {
    refuse(", so this checkpoint has to be opened by its path, and not from bytes");
  }
  const std::string path = folder_of(checkpoint_.path()).append(relative_path);
  std::string target;
  try {
    target = os::real_path(path);
    if (!may_open(target)) {
      refuse(kOutside);
    }
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) {
      refuse(", which is missing from its folder");
    }
    fail_to("open", path, error);
  }
  Source& file = by_real_path_[target];
  if (file == nullptr) {
    file = open_file(path);
    opened_bytes_ += file->size();
  }
  by_spelling_.emplace(relative_path, file);
  return file;
}

// If the checkpoint is itself a link, the folder that it leads to counts as well.
bool CheckpointFolder::may_open(const std::string& real_path) const {
  const std::string folder = os::real_path(folder_of(checkpoint_.path()) + ".");
  return lies_in(real_path, folder) || lies_in_cache_of(real_path, folder) ||
         lies_in(real_path, folder_of(os::real_path(std::string(checkpoint_.path()))));
}

std::vector<std::string> CheckpointFolder::names_ending_in(std::string_view extension) const {
  std::vector<std::string> names;
  if (checkpoint_.path().empty()) {
    return names;
  }
  const std::string folder = folder_of(checkpoint_.path()) + ".";
  try {
    names = os::names_in_folder(folder);
  } catch (const std::system_error& error) {
    fail_to("list", folder, error);
  }
  std::erase_if(names, [&](const std::string& name) { return !name.ends_with(extension); });
  std::ranges::sort(names);
  return names;
}

}  // namespace lanemath
