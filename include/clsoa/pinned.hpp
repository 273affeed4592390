#pragma once

#include <clsoa/queue.hpp>

#include <span>

namespace clsoa {

/// Pins the program's own memory where it lies, so that `struct_of_arrays` moves any part of it at
/// the speed of the link, without the help of host threads. Pinning takes about as long as four
/// transfers. The memory must neither move nor be freed while this object lives.
///
/// A shortage of device memory ends the pinning early; transfers still work.
class pinned {
 public:
  /// `memory` is any contiguous range.
  template <class Range>
  pinned(const queue& on, Range& memory) {
    const auto bytes = std::as_bytes(std::span(memory));
    if (detail::pin_memory(*detail::access::core(on), bytes.data(), bytes.size(),
                           detail::pin_term::lasting)) {
      data_ = bytes.data();
    }
  }

  /// It can be neither copied nor moved.
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
  ~pinned() { detail::unpin_memory(data_); }

  /// False if it was never pinned: the device has no use or no room for it, or part of the memory
  /// was pinned already. Transfers work all the same.
  explicit operator bool() const noexcept { return data_ != nullptr; }

 private:
  const void* data_ = nullptr;
};

}  // namespace clsoa
