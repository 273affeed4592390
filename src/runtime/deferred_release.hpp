#pragma once

// Releasing a buffer is undefined while a command that uses it waits for an unset user event.

#include <clsoa/detail/cl.hpp>

namespace clsoa::detail {

/// A queue is about to wait for this event, which may be a user event or depend on one.
void note_awaited_event(cl_event awaited);

/// Releases the buffer now, or else once the events that its context's queues wait for have ended.
void release_buffer(cl_mem buffer) noexcept;

/// Releases the buffers that no longer have to wait.
void release_deferred_buffers() noexcept;

}  // namespace clsoa::detail
