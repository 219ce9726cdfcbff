#pragma once

#include <lanemath/rnn.h>
#include <lanemath/sru.h>

#include "dispatch/recurrent/rnn/model.h"
#include "dispatch/recurrent/sru/model.h"

struct lanemath_rnn {
  lanemath::RnnModel model;
  lanemath::Precision precision;
};

struct lanemath_sru {
  lanemath::SruModel model;
  lanemath::Precision precision;
};
