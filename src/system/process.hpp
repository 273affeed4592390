#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace clsoa::detail {

/// The variable in UTF-8, or nothing if it is unset.
std::string environment(const char* name);

inline bool environment_flag(const char* name) {
  const std::string value = environment(name);
  return !value.empty() && value != "0";
}

std::uint64_t process_id() noexcept;
std::uint64_t thread_id() noexcept;

/// The time since the process began, or zero if the system does not say.
std::chrono::nanoseconds process_age();

/// Unlike hardware_concurrency, this respects taskset and MPI's binding.
std::size_t usable_cores() noexcept;

/// The size of a new thread's stack.
std::size_t default_stack_size() noexcept;

/// Always false on Windows, which has no such notion.
bool is_main_thread() noexcept;

/// Windows ends the other threads before it runs a DLL's exit handlers.
bool other_threads_were_ended() noexcept;

/// Has every child that is forked from now on call `handler`.
void on_fork(void (*handler)()) noexcept;

/// From now on the shared library that holds `address` is never unloaded. This takes the dynamic
/// loader's lock, so call it before taking any other.
void keep_loaded(const void* address) noexcept;

}  // namespace clsoa::detail
