// How the rest of the library reaches the kernels.
//
// A family's header declares a struct of function pointers. Its source file is compiled once for
// each level, and specializes table() for that level; nothing else in it has external linkage.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanemath {

using std::size_t;

// A build has those of its architecture: the first four on x86-64, and one on each of the others.
enum class Level { baseline, sse4, avx2, avx512, neon, wasm };

// Instructions that only some CPUs of a level have.
struct Extensions {
  bool bf16;  // dot products of bfloat16
  bool int8;  // dot products of bytes
};

// Runs the level's instructions, so only the resolver may call it.
template <class Family, Level>
Family table(Extensions extensions);

}  // namespace lanemath
