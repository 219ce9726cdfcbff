#include "dispatch/weights/other_formats.h"

namespace lanemath {

const char* describe_other_format(std::string_view start) {
  const bool is_zip = start.starts_with("PK\3\4");
  const bool is_pickle = start.size() >= 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  const auto has = [&](std::string_view text) {
    return start.find(text) != std::string_view::npos;
  };

  if (is_pickle || (is_zip && has(".pkl"))) {
    return "a pickle, such as torch.save writes to a .pt file. In Python, load the model and call "
           "safetensors.torch.save_file(model.state_dict(), \"model.safetensors\")";
  }
  if (start.starts_with("\x93NUMPY") || (is_zip && has(".npy"))) {
    return "a NumPy .npz or .npy file. In Python, load the arrays into a dict and call "
           "safetensors.numpy.save_file(arrays, \"model.safetensors\")";
  }
  if (is_zip || start.starts_with("\x1F\x8B")) {
    return "a compressed archive. Unpack it first; if it is a .pt file, load the model and call "
           "safetensors.torch.save_file(model.state_dict(), \"model.safetensors\")";
  }
  if (start.starts_with("version ") && has("git-lfs")) {
    return "a Git LFS pointer. Fetch the real file with `git lfs pull`";
  }
  if (start.starts_with("<!") || start.starts_with("<html")) {
    return "a web page. Download the raw file instead";
  }
  return nullptr;
}

}  // namespace lanemath
