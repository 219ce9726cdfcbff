#pragma once

inline constexpr float kMockMark = 12345;

// It was allowed threads of its own, or had more callers at once than it has memory for.
inline constexpr float kMisusedMark = -12345;
