#include "dispatch/loading/rnn/rnn.h"

#include <string>
#include <vector>

#include "dispatch/loading/arguments.h"
#include "dispatch/loading/rnn/keys.h"
#include "dispatch/runtime/error.h"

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
  };
  if (cell == RnnCell::gru) {
    parameters.push_back({"linear_before_reset", flag, own});
  }
  if (cell == RnnCell::rnn) {
    parameters.push_back({"nonlinearity", nonlinearity, decisive});
  }
  return parameters;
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
void settle_variant(const ModelArguments& given, bool is_cell, RnnConfig& config) {
  config.batch_first = given.flag("batch_first").value_or(false);
  config.relu = given.text("nonlinearity") == "relu";
  config.linear_before_reset = given.flag("linear_before_reset").value_or(true);
  config.reverse = given.flag("reverse").value_or(false);
  if (config.reverse && config.bidirectional) {
    given.contradict("reverse", "two directions");
  }

  JsonObjectText assumed;
  if (!is_cell && !given.flag("batch_first")) {
    assumed.add_flag("batch_first", false);
  }
  if (config.cell == RnnCell::rnn && !given.text("nonlinearity")) {
    assumed.add("nonlinearity", R"("tanh")");
  }
  config.assumed = assumed.text();
}

}  // namespace

RnnParameters read_rnn(const WeightSet& weights, const char* prefix, const char* arguments,
                       std::optional<RnnCell> expected) {
  const Catalog catalog(weights);
  const ModelCell cell = expected ? static_cast<ModelCell>(*expected) : ModelCell::any;
  return read_rnn(catalog, catalog.choose(prefix, cell), arguments);
}

RnnParameters read_rnn(const Catalog& catalog, const FoundModel& found, const char* arguments) {
  RnnParameters model = read_rnn_keys(catalog.weights(), found.prefix);
  const std::vector<ConstructorParameter> parameters = parameters_of(model.config.cell);
  ModelArguments given({name_of(found.cell), parameters}, arguments);
  given.add_metadata(catalog, found.prefix);
  settle_shapes(given, model.config);
  settle_variant(given, has_cell_keys(catalog.weights(), found.prefix), model.config);
  return model;
}

}  // namespace lanemath
