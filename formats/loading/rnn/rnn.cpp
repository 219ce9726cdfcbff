#include "formats/loading/rnn/rnn.h"

#include <string>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/loading/arguments.h"
#include "formats/loading/rnn/keys.h"

namespace lanemath {
namespace {

std::vector<ConstructorParameter> parameters_of(RnnCell cell) {
  using enum ConstructorParameter::Type;
  using enum ConstructorParameter::Role;
  std::vector<ConstructorParameter> parameters = {
      {"input_size", count},
      {"hidden_size", count},
      {"num_layers", count},
      {"bias", flag},
      {"batch_first", flag, decisive},
      {"dropout", number},
      {"bidirectional", flag},
      {"proj_size", count},
      {"device", ignored},
      {"dtype", ignored},
      {"reverse", flag, own},
      {kAssumeDefaults, flag, own},
  };
  if (cell == RnnCell::gru) {
    parameters.push_back({"linear_before_reset", flag, own});
  }
  if (cell == RnnCell::rnn) {
    parameters.push_back({"nonlinearity", nonlinearity, decisive});
  }
  return parameters;
}

// TorchScript, and old versions of torch.nn.RNN, keep the nonlinearity only as part of this.
void add_mode(const Catalog& catalog, const FoundModel& found, ModelArguments& given) {
  const std::optional<MetadataEntry> mode = catalog.metadata(found.prefix, "mode");
  if (found.cell == ModelCell::rnn && mode && mode->text.starts_with(R"("RNN_)")) {
    given.add_metadata("nonlinearity", mode->text == R"("RNN_RELU")" ? "relu" : "tanh");
  }
}

void settle_shapes(const ModelArguments& given, RnnConfig& config) {
  config.input_size = given.settle_count("input_size", config.input_size);
  config.hidden_size = given.settle_count("hidden_size", config.hidden_size);
  config.num_layers = given.settle_count("num_layers", config.num_layers);
  config.proj_size = given.settle_count("proj_size", config.proj_size);
  config.bias = given.settle_flag("bias", config.bias);
  config.bidirectional = given.settle_flag("bidirectional", config.bidirectional);
}

// What a state_dict cannot show. A *Cell has no batch_first to assume.
void settle_variant(const ModelArguments& given, RnnConfig& config) {
  config.batch_first = given.flag("batch_first").value_or(false);
  config.relu = given.text("nonlinearity") == "relu";
  config.linear_before_reset = given.flag("linear_before_reset").value_or(true);
  config.reverse = given.flag("reverse").value_or(false);
  if (config.reverse && config.bidirectional) {
    given.contradict("reverse", "two directions");
  }

  JsonObjectText assumed;
  if (!config.is_cell && !given.flag("batch_first")) {
    assumed.add_flag("batch_first", false);
  }
  if (config.cell == RnnCell::rnn && !given.text("nonlinearity")) {
    assumed.add("nonlinearity", R"("tanh")");
  }
  config.assumed = assumed.text();
}

// A node shows everything, but the caller may lay its arrays out either way.
void settle_node_variant(const ModelArguments& given, bool is_transposed, RnnConfig& config) {
  config.reverse = given.settle_flag("reverse", config.reverse);
  config.linear_before_reset = given.settle_flag("linear_before_reset", config.linear_before_reset);
  const std::string nonlinearity = config.relu ? "relu" : "tanh";
  if (given.text("nonlinearity").value_or(nonlinearity) != nonlinearity) {
    given.contradict("nonlinearity", nonlinearity);
  }
  if (is_transposed && !given.flag("batch_first")) {
    JsonObjectText assumed;
    assumed.add_flag("batch_first", config.batch_first);
    config.assumed = assumed.text();
  }
  config.batch_first = given.flag("batch_first").value_or(config.batch_first);
}

}  // namespace

RnnParameters read_rnn(const WeightSet& weights, const char* prefix, const char* arguments,
                       std::optional<RnnCell> expected) {
  const Catalog catalog(weights);
  const ModelCell cell = expected ? static_cast<ModelCell>(*expected) : ModelCell::any;
  return read_rnn(catalog, catalog.choose(prefix, cell), arguments);
}

RnnParameters read_rnn(const Catalog& catalog, const FoundModel& found, const char* arguments) {
  const WeightSet& weights = catalog.weights();
  RnnParameters model =
      found.read_nodes ? found.read_nodes() : read_rnn_keys(weights, found.prefix);
  const std::vector<ConstructorParameter> parameters = parameters_of(model.config.cell);
  ModelArguments given({name_of(found.cell), parameters}, arguments);
  if (!found.read_nodes) {
    given.add_metadata(catalog, found.prefix);
    add_mode(catalog, found, given);
    model.config.is_cell = has_cell_keys(weights, found.prefix);
    settle_variant(given, model.config);
  } else {
    settle_node_variant(given, found.is_transposed, model.config);
  }
  settle_shapes(given, model.config);
  given.refuse_guesses(model.config.assumed);
  model.config.assume_defaults = given.flag(kAssumeDefaults).value_or(false);
  return model;
}

}  // namespace lanemath
