#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the process with a failure unless `holds`.
inline void expect(bool holds, const char* claim) {
  if (holds) return;
  (void)std::fprintf(stderr, "it is not true that %s\n", claim);
  std::_Exit(EXIT_FAILURE);
}
