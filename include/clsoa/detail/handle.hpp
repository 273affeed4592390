#pragma once

#include <clsoa/detail/cl.hpp>

#include <utility>

namespace clsoa::detail {

void retain_object(cl_context object);
void retain_object(cl_command_queue object);
void retain_object(cl_mem object);
void retain_object(cl_program object);
void retain_object(cl_kernel object);
void retain_object(cl_event object);
void retain_object(cl_sampler object);

// These do nothing once the process is exiting.
void release_object(cl_context object) noexcept;
void release_object(cl_command_queue object) noexcept;
void release_object(cl_mem object) noexcept;
void release_object(cl_program object) noexcept;
void release_object(cl_kernel object) noexcept;
void release_object(cl_event object) noexcept;
void release_object(cl_sampler object) noexcept;

/// One counted reference to an OpenCL object, or null.
template <class Raw>
class handle {
 public:
  handle() = default;

  /// Takes over the reference that a clCreate or clEnqueue call returned.
  explicit handle(Raw owned) noexcept : raw_(owned) {}

  [[nodiscard]] static handle retain(Raw borrowed) {
    if (borrowed != nullptr) retain_object(borrowed);
    return handle(borrowed);
  }

  handle(const handle& other) : handle(retain(other.raw_)) {}
  handle(handle&& other) noexcept : raw_(other.release()) {}
  handle& operator=(handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~handle() {
    if (raw_ != nullptr) release_object(raw_);
  }

  [[nodiscard]] Raw get() const noexcept { return raw_; }
  [[nodiscard]] Raw release() noexcept { return std::exchange(raw_, nullptr); }
  explicit operator bool() const noexcept { return raw_ != nullptr; }

 private:
  Raw raw_ = nullptr;
};

}  // namespace clsoa::detail
