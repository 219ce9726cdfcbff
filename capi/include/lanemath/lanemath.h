/* Lanemath's checked API, for new code. This header includes all of it.
 *
 * Every function here follows the same rules:
 * - It returns a status. On failure lanemath_last_error() names the cause, and nothing was written.
 * - It never prints, aborts or lets an exception out.
 * - Arrays may have any alignment that their element type allows. No byte outside them is touched.
 * - Handles do not change once made, so any number of threads may share one.
 * - An options struct starts with its own size, so that later releases can add fields. */
#ifndef LANEMATH_LANEMATH_H
#define LANEMATH_LANEMATH_H

#include "activation.h"
#include "blas.h"
#include "core.h"
#include "graph.h"
#include "layer_norm.h"
#include "linear.h"
#include "models.h"
#include "optimizer.h"
#include "rnn.h"
#include "sru.h"
#include "tensor.h"
#include "weights.h"

#endif
