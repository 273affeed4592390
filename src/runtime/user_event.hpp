#pragma once

#include "runtime/runtime.hpp"

#include <utility>

namespace clsoa::detail {

/// It is always signalled in the end, since NVIDIA hangs when it destroys a context with a user
/// event that never was.
class user_event {
 public:
  explicit user_event(runtime& owner)
      : owner_(owner), event_(create("creating an event", clCreateUserEvent, owner.context())) {}
  user_event(const user_event&) = delete;
  user_event& operator=(const user_event&) = delete;
  ~user_event() { signal(CL_COMPLETE); }

  [[nodiscard]] const event& get() const noexcept { return event_; }

  void signal(cl_int status) noexcept {
    if (event_) owner_.signal(std::exchange(event_, {}), status);
  }

 private:
  runtime& owner_;
  event event_;
};

}  // namespace clsoa::detail
