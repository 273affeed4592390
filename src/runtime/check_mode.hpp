#pragma once

#include "system/process.hpp"

#include <atomic>
#include <cstdio>

namespace clsoa::detail {

/// Whether `CLSOA_CHECK` asks for the exact, slow checks.
inline bool is_checking() {
  static const bool asked = environment_flag("CLSOA_CHECK");
  return asked;
}

/// Says on stderr, once for each `told`, why one of those checks could not run.
inline void say_unchecked(std::atomic_flag& told, const char* reason) noexcept {
  if (!told.test_and_set()) (void)std::fprintf(stderr, "clsoa: CLSOA_CHECK: %s\n", reason);
}

/// A check that waits for the device would hang if the program has yet to set that event.
inline void say_unchecked_behind_event() noexcept {
  static std::atomic_flag told;
  say_unchecked(told, "kernels are not checked while their queue waits for an event of yours");
}

}  // namespace clsoa::detail
