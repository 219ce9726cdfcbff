// What a kernel must not do, for the isolation check to find.
#include <algorithm>
#include <cstdlib>

namespace lanemath {

namespace sse4 {
int stray() { return 0; }
}  // namespace sse4

namespace avx2 {
const char* const initialised_at_load = std::getenv("HOME");
int smaller(int a, int b) { return std::min(a, b); }
}  // namespace avx2

}  // namespace lanemath
