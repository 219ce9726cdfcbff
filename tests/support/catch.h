// Debian 12 ships Catch2 2 and Ubuntu 24.04 ships Catch2 3. The tests use what both have.
#pragma once

#if __has_include(<catch2/catch.hpp>)
#include <catch2/catch.hpp>
using Catch::Matchers::Contains;
#else
#include <catch2/catch_all.hpp>
inline auto Contains(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }
#endif
