#include "capi/checked/optimizer_options.h"

#include <limits>

#include "dispatch/runtime/error.h"

namespace lanemath {
namespace {

static_assert(static_cast<int>(Algorithm::sgd) == LANEMATH_SGD &&
              static_cast<int>(Algorithm::adamw) == LANEMATH_ADAMW);

// The values that a hyperparameter may have, from 0 up.
struct Limit {
  double most;
  const char* text;
};

constexpr Limit kFinite = {std::numeric_limits<double>::max(), "a finite number of at least 0"};
constexpr Limit kUpToOne = {1, "0 to 1"};
constexpr Limit kBelowOne = {1 - std::numeric_limits<double>::epsilon() / 2,
                             "at least 0 and below 1"};
constexpr Limit kUnused = {0, "0, since the algorithm does not use it"};

double checked(double value, const char* name, Limit limit) {
  require(value >= 0 && value <= limit.most, "options->", name, " is ", value, "; expected ",
          limit.text);
  return value;
}

Algorithm checked_algorithm(lanemath_algorithm algorithm, const char* name) {
  require(algorithm >= LANEMATH_SGD && algorithm <= LANEMATH_ADAMW, name, " is ", algorithm,
          "; expected one from LANEMATH_SGD to LANEMATH_ADAMW");
  return static_cast<Algorithm>(algorithm);
}

}  // namespace

lanemath_optimizer_options default_options(lanemath_algorithm algorithm) {
  lanemath_optimizer_options options{};
  options.struct_size = sizeof options;
  options.algorithm = algorithm;
  switch (checked_algorithm(algorithm, "algorithm")) {
    case Algorithm::sgd:
      options.lr = 1e-3;
      break;
    case Algorithm::adagrad:
      options.lr = 1e-2;
      options.eps = 1e-10;
      break;
    case Algorithm::adadelta:
      options.lr = 1;
      options.eps = 1e-6;
      options.rho = 0.9;
      break;
    case Algorithm::adamw:
      options.weight_decay = 1e-2;
      [[fallthrough]];
    case Algorithm::adam:
      options.lr = 1e-3;
      options.eps = 1e-8;
      options.beta1 = 0.9;
      options.beta2 = 0.999;
      break;
  }
  return options;
}

Hyperparameters checked_options(const lanemath_optimizer_options& options) {
  const Algorithm algorithm = checked_algorithm(options.algorithm, "options->algorithm");
  const bool sgd = algorithm == Algorithm::sgd;
  const bool adagrad = algorithm == Algorithm::adagrad;
  const bool adadelta = algorithm == Algorithm::adadelta;
  const bool adam = algorithm == Algorithm::adam || algorithm == Algorithm::adamw;
  const Hyperparameters result = {
      .algorithm = algorithm,
      .nesterov = checked(options.nesterov, "nesterov", sgd ? kUpToOne : kUnused) != 0,
      .amsgrad = checked(options.amsgrad, "amsgrad", adam ? kUpToOne : kUnused) != 0,
      .maximize = checked(options.maximize, "maximize", kUpToOne) != 0,
      .lr = checked(options.lr, "lr", kFinite),
      .weight_decay = checked(options.weight_decay, "weight_decay", kFinite),
      .eps = checked(options.eps, "eps", sgd ? kUnused : kFinite),
      .momentum = checked(options.momentum, "momentum", sgd ? kFinite : kUnused),
      .dampening = checked(options.dampening, "dampening", sgd ? kUpToOne : kUnused),
      .lr_decay = checked(options.lr_decay, "lr_decay", adagrad ? kFinite : kUnused),
      .initial_accumulator_value =
          checked(options.initial_accumulator_value, "initial_accumulator_value",
                  adagrad ? kFinite : kUnused),
      .rho = checked(options.rho, "rho", adadelta ? kUpToOne : kUnused),
      .beta1 = checked(options.beta1, "beta1", adam ? kBelowOne : kUnused),
      .beta2 = checked(options.beta2, "beta2", adam ? kBelowOne : kUnused)};
  require(!result.nesterov || (result.momentum > 0 && result.dampening == 0),
          "options->nesterov needs a momentum and no dampening; they are ", result.momentum,
          " and ", result.dampening);
  return result;
}

}  // namespace lanemath
