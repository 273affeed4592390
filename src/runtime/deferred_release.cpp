#include "runtime/deferred_release.hpp"

#include "runtime/command_stream.hpp"

#include <atomic>
#include <bit>
#include <list>
#include <mutex>
#include <vector>

namespace clsoa::detail {
namespace {

struct awaited_event {
  event awaited;
  cl_context context;
  std::vector<cl_mem> buffers;  ///< Those that were let go of while this event was pending.
};

struct awaited_events {
  std::mutex mutex;
  std::list<awaited_event> pending;
  std::atomic<bool> any{false};

  /// Gives the buffer to the latest pending event of its context, or releases it if there is none.
  void place(cl_mem buffer) noexcept {
    try {
      auto* context = query<cl_context>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_CONTEXT});
      const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_FLAGS});
      for (auto each = pending.rbegin(); each != pending.rend(); ++each) {
        // The memory under a wrapper may be freed at once, so the wrapper must not outlive it.
        if (each->context != context || (flags & CL_MEM_USE_HOST_PTR) != 0) continue;
        return each->buffers.push_back(buffer);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a leak would be no better
    }
    clReleaseMemObject(buffer);
  }

  /// A buffer only ever moves to an earlier event, so a stream of new events does not keep it.
  void drop_ended() noexcept {
    std::list<awaited_event> later;
    while (!pending.empty()) {
      later.splice(later.begin(), pending, std::prev(pending.end()));
      if (is_pending(later.front().awaited)) continue;
      for (cl_mem buffer : later.front().buffers) place(buffer);
      later.pop_front();
    }
    pending.swap(later);
    any = !pending.empty();
  }
};

awaited_events& awaited() {
  static auto& instance = *new awaited_events;  // It outlives global containers.
  return instance;
}

}  // namespace

void note_awaited_event(cl_event other) {
  auto* context = query<cl_context>(clGetEventInfo, other, cl_event_info{CL_EVENT_CONTEXT});
  const std::scoped_lock lock(awaited().mutex);
  // Asking after every event each time would be quadratic in a long backlog.
  if (std::has_single_bit(awaited().pending.size())) awaited().drop_ended();
  awaited().pending.push_back({event::retain(other), context, {}});
  awaited().any = true;
}

void release_buffer(cl_mem buffer) noexcept {
  if (!awaited().any) {
    clReleaseMemObject(buffer);
    return;
  }
  const std::scoped_lock lock(awaited().mutex);
  awaited().drop_ended();
  awaited().place(buffer);
}

void release_deferred_buffers() noexcept {
  if (!awaited().any) return;
  const std::scoped_lock lock(awaited().mutex);
  awaited().drop_ended();
}

}  // namespace clsoa::detail
