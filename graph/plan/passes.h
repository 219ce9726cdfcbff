// What becomes of a plan's steps before they run, in this order.
#pragma once

#include "graph/plan/builder.h"
#include "graph/steps/program.h"

namespace lanemath::graph {

// Drops the steps whose results nothing reads, and the parts of others that lie outside what is
// read.
void prune(Builder& builder, bool narrows);

// Joins a step with the one reader of its result, where one kernel does both.
void fuse(Builder& builder);

// Has an array that is copied whole, into a Concat, a padding or an output, computed there instead.
void elide_copies(Builder& builder);

// Copies a small output, such as a stream's cache, as soon as it can, so that the array that it is
// cut from need not last.
void hoist_outputs(Builder& builder);

// Gathers large steps into passes, and lays the workspace out.
Program assemble(Builder& builder, bool joins_steps, std::size_t threads);

}  // namespace lanemath::graph
