#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "bench/graphs/native.h"

namespace bench {
namespace {

Ort::SessionOptions one_thread() {
  Ort::SessionOptions options;
  options.SetGraphOptimizationLevel(ORT_ENABLE_ALL).SetIntraOpNumThreads(1);
  return options;
}

size_t place_of(const std::vector<std::string>& names, const char* name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error(std::string("the model has no ") + name);
  return found - names.begin();
}

// The first run makes the outputs, and the later ones write into them. A state's two arrays swap.
class Session : public Model {
 public:
  Session(const char* path, std::span<const Input> inputs)
      : session_(environment_, path, one_thread()), names_(session_.GetOutputNames()) {
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    for (const Input& input : inputs) {
      const auto declared =
          session_.GetInputTypeInfo(place_of(session_.GetInputNames(), input.name));
      if (input.fed_by != nullptr)
        states_.emplace_back(inputs_.size(), place_of(names_, input.fed_by));
      input_names_.push_back(input.name);
      inputs_.push_back(
          Ort::Value::CreateTensor(memory, input.data, input.bytes, input.shape, input.rank,
                                   declared.GetTensorTypeAndShapeInfo().GetElementType()));
    }
    for (const std::string& name : names_) {
      output_names_.push_back(name.c_str());
      outputs_.emplace_back(nullptr);
    }
  }

  void call() override {
    session_.Run(run_options_, input_names_.data(), inputs_.data(), inputs_.size(),
                 output_names_.data(), outputs_.data(), outputs_.size());
    for (const auto& [input, output] : states_) std::swap(inputs_[input], outputs_[output]);
  }

 private:
  Ort::Env environment_{ORT_LOGGING_LEVEL_ERROR};
  Ort::Session session_;
  Ort::RunOptions run_options_;
  std::vector<std::string> names_;
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
  std::vector<Ort::Value> inputs_;
  std::vector<Ort::Value> outputs_;
  std::vector<std::pair<size_t, size_t>> states_;
};

}  // namespace

std::unique_ptr<Model> open_model(const Library& library, const char* path,
                                  std::span<const Input> inputs) {
  const OrtApi* api = LOOKUP(library, OrtGetApiBase)()->GetApi(ORT_API_VERSION);
  if (api == nullptr) throw Unavailable("the library is older than its header");
  Ort::InitApi(api);
  return std::make_unique<Session>(path, inputs);
}

}  // namespace bench
