#include "formats/weights/torch/script_constants.h"

#include <algorithm>
#include <string_view>

#include "formats/weights/torch/pickle.h"

namespace lanemath {
namespace {

// Empty for anything but a flag, a number or a plain string.
std::string literal_as_json(std::string_view literal) {
  if (literal == "True" || literal == "False") {
    return literal == "True" ? "true" : "false";
  }
  if (literal.starts_with('"') && literal.find_first_of("\"\\", 1) == literal.size() - 1) {
    return to_json_string(std::string(literal.substr(1, literal.size() - 2)));
  }
  if (literal.find_first_not_of("0123456789.e+-") == std::string_view::npos) {
    return std::string(literal) + (literal.ends_with('.') ? "0" : "");
  }
  return {};
}

// Tracing declares no constants. In torch.nn's recurrent classes they show in a call such as
// `torch.rnn_relu(x, hx, weights, bias, layers, dropout, training, bidirectional, batch_first)`.
void add_traced_constants(std::string_view line, std::string_view class_name, Metadata& constants) {
  const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  const bool is_plain = class_name.ends_with(".RNN") || class_name.ends_with(".RNNCell");
  if (is_plain && (has("relu(") || has("tanh("))) {
    constants.emplace("mode", has("relu(") ? R"("RNN_RELU")" : R"("RNN_TANH")");
  }
  if (has("torch.lstm(") || has("torch.gru(") || has("torch.rnn_")) {
    // The call for a packed sequence has no batch_first, and so ends in only two flags.
    constexpr int kLastFlags = 3;
    const bool batch_first = line.ends_with(", True)");
    line.remove_suffix(1);
    int flags = 0;
    for (; line.ends_with(", True") || line.ends_with(", False"); ++flags) {
      line = line.substr(0, line.rfind(','));
    }
    if (flags == kLastFlags) {
      constants.emplace("batch_first", batch_first ? "true" : "false");
    }
  }
}

// The groups follow the last list in `torch._convolution(x, weight, bias, [1], ..., [0], 1, ...)`.
void add_traced_groups(std::string_view line, Metadata& constants) {
  constexpr std::string_view kListEnd = "], ";
  const std::size_t list = line.rfind(kListEnd);
  if (line.find("torch._convolution") != std::string_view::npos && list != std::string_view::npos) {
    line.remove_prefix(list + kListEnd.size());
    constants.emplace("groups", literal_as_json(line.substr(0, line.find_first_of(",)"))));
  }
}

// The lines that matter are `class LSTM(Module):` and `  batch_first : Final[bool] = True`.
void add_constants(std::string_view code, const std::string& module, ScriptConstants& constants) {
  constexpr std::string_view kClass = "class ";
  constexpr std::string_view kIndent = "  ";
  constexpr std::string_view kEquals = "] = ";
  std::string class_name;
  while (!code.empty()) {
    const std::string_view line = code.substr(0, code.find('\n'));
    code.remove_prefix(std::min(line.size() + 1, code.size()));
    if (line.size() > kMaxPickleText) {
      continue;
    }
    const std::size_t colon = line.find(" : Final[");
    const std::size_t equals = line.find(kEquals, colon);
    if (line.starts_with(kClass)) {
      class_name = module + ".";
      class_name += line.substr(kClass.size(), line.find_first_of("(:") - kClass.size());
    } else if (equals != std::string_view::npos && line.find_first_not_of(' ') == kIndent.size()) {
      const std::string json = literal_as_json(line.substr(equals + kEquals.size()));
      if (!json.empty()) {
        constants[class_name].emplace(line.substr(kIndent.size(), colon - kIndent.size()), json);
      }
    } else if (class_name.starts_with("__torch__.torch.nn.modules.rnn.")) {
      add_traced_constants(line, class_name, constants[class_name]);
    } else if (class_name.starts_with("__torch__.torch.nn.modules.conv.")) {
      add_traced_groups(line, constants[class_name]);
    }
  }
}

}  // namespace

ScriptConstants read_script_constants(const ZipArchive& archive, const std::string& folder) {
  constexpr std::string_view kExtension = ".py";
  constexpr std::size_t kLongestName = 256;  // since each of its classes copies it
  ScriptConstants constants;
  std::size_t room = kMaxScriptBytes;
  for (const auto& [name, entry] : archive.entries()) {
    if (name.starts_with(folder) && name.ends_with(kExtension) && name.size() <= kLongestName) {
      std::string module =
          name.substr(folder.size(), name.size() - folder.size() - kExtension.size());
      std::replace(module.begin(), module.end(), '/', '.');
      add_constants(archive.extract(name, room), module, constants);
      room -= std::max(entry.size, entry.stored_size);
    }
  }
  return constants;
}

}  // namespace lanemath
