#pragma once

#include <atomic>

namespace clsoa::detail {

/// A load with `memory_order_consume`: it orders only what is reached through the pointer.
///
/// g++ takes any atomic load to change all of memory, so a loop around one must fetch its bound and
/// all else again on each pass. The same instruction in assembly leaves them in registers.
template <class T>
[[nodiscard]] T* load_consume(const std::atomic<T*>& source) noexcept {
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
  T* pointer = nullptr;
  __asm__ __volatile__("mov {%1, %0|%0, %1}" : "=r"(pointer) : "m"(source));
  return pointer;
#else
  return source.load(std::memory_order_acquire);
#endif
}

}  // namespace clsoa::detail
