#include "runtime/command_log.hpp"

#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace clsoa::detail {

cl_int execution_status(cl_event command) noexcept {
  cl_int status = CL_COMPLETE;
  const cl_int asked =
      retry_once(clGetEventInfo, command, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS},
                 sizeof(status), &status, nullptr);
  return asked == CL_SUCCESS ? status : asked;
}

command_log::~command_log() {
  for (queue_position at = first_; at < end_; ++at) {
    if (cl_event command = ring_[at % capacity]) release_object(command);
  }
}

void command_log::add(cl_event command, bool is_launch) noexcept {
  const cl_int retained = retry_once(clRetainEvent, command);
  std::unique_lock lock(mutex_);
  while (end_ - first_ == capacity) wait_until(first_ + capacity / 2, lock);
  const queue_position at = end_;
  end_.store(at + 1, std::memory_order_release);
  is_launch_[at % capacity] = is_launch;
  if (retained == CL_SUCCESS) {
    ring_[at % capacity] = command;
  } else {
    failures_.note(at, retained);
  }
  // Asking after a command can be slow, so it is done seldom, and not for the latest.
  constexpr queue_position interval = 64;
  constexpr queue_position likely_pending = 4;
  if (end_ % interval != 0) return;
  ask_last_launch(end_ - likely_pending);
  drop_ended(end_ - likely_pending);
}

void command_log::throttle() noexcept {
  if (const queue_position first = first_; end_ - first >= backlog_)
    wait_until(first + backlog_ / 2);
}

std::optional<queue_position> command_log::position_of_latest(cl_event command) noexcept {
  const std::scoped_lock lock(mutex_);
  if (command == nullptr || ring_[(end_ - 1) % capacity] != command) return std::nullopt;
  return end_ - 1;
}

handle<cl_event> command_log::unfinished_at(queue_position at) {
  const std::scoped_lock lock(mutex_);
  return handle<cl_event>::retain(at < first_ ? nullptr : ring_[at % capacity]);
}

bool command_log::has_ended(queue_position at) noexcept {
  cl_event& command = ring_[at % capacity];
  if (command == nullptr) return true;
  const bool proves = launches_prove_ && is_launch_[at % capacity];
  const cl_int status = proves && at < proven_until_ ? CL_COMPLETE : execution_status(command);
  if (status > CL_COMPLETE) return false;
  if (proves && status == CL_COMPLETE) proven_until_ = std::max(proven_until_, at);
  if (status < CL_COMPLETE) failures_.note(at, status);
  release_object(std::exchange(command, nullptr));
  return true;
}

void command_log::ask_last_launch(queue_position before) noexcept {
  if (!launches_prove_) return;
  while (before > first_ && !is_launch_[(before - 1) % capacity]) --before;
  if (before > first_) has_ended(before - 1);
}

void command_log::drop_ended(queue_position before) noexcept {
  while (first_ < before && has_ended(first_)) ++first_;
}

void command_log::collect(queue_position end) noexcept {
  const std::scoped_lock lock(mutex_);
  ask_last_launch(end);
  // Two threads may log in another order than they enqueued, so a pending command ends no search.
  for (queue_position at = first_; at < end; ++at) {
    if (has_ended(at) && at == first_) ++first_;
  }
}

void command_log::wait_until(queue_position end) noexcept {
  std::unique_lock lock(mutex_);
  wait_until(end, lock);
}

void command_log::wait_until(queue_position end, std::unique_lock<std::mutex>& lock) noexcept {
  ask_last_launch(end);
  for (drop_ended(end); first_ < end; drop_ended(end)) {
    cl_event last = ring_[(has_ended(end - 1) ? first_.load() : end - 1) % capacity];
    if (clRetainEvent(last) != CL_SUCCESS) continue;
    // The command may be waiting for a thread that needs the lock.
    lock.unlock();
    clWaitForEvents(1, &last);
    release_object(last);
    lock.lock();
  }
}

void command_log::report(std::size_t known) {
  const cl_int status = failures_.status_before(UINT64_MAX, known);
  if (status == CL_SUCCESS) return;
  failures_.mark_reported(now());
  throw error(concat("a kernel or transfer on the queue failed with ", status_name(status),
                     "; what it and the commands behind it wrote is lost"),
              status);
}

void command_log::acknowledge() noexcept {
  collect(now());
  failures_.mark_reported(now());
}

}  // namespace clsoa::detail
