#pragma once

#include "runtime/command_stream.hpp"

#include <utility>

namespace clsoa::detail {

/// It is always signalled in the end, since NVIDIA hangs when it destroys a context with a user
/// event that never was.
class user_event {
 public:
  explicit user_event(cl_context context)
      : event_(create("creating an event", clCreateUserEvent, context)) {}
  user_event(const user_event&) = delete;
  user_event& operator=(const user_event&) = delete;
  ~user_event() { signal(CL_COMPLETE); }

  /// Null once it has been signalled.
  [[nodiscard]] const event& get() const noexcept { return event_; }

  /// Completes it, or fails it if `status` is negative.
  void signal(cl_int status) noexcept {
    if (event_) retry_once(clSetUserEventStatus, std::exchange(event_, {}).get(), status);
  }

 private:
  event event_;
};

}  // namespace clsoa::detail
