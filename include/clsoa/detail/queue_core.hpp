#pragma once

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/standard_library.hpp>
#include <clsoa/transfer_counts.hpp>

#include <cstddef>
#include <memory>
#include <string>

namespace clsoa::detail {

class runtime;
using runtime_ptr = std::shared_ptr<runtime>;

/// `default_queue()` refers to this very pointer, so assigning to that queue changes it.
CLSOA_DETAIL_SAME_LIBRARY runtime_ptr& default_runtime();

/// Adopting one queue twice gives one runtime.
CLSOA_DETAIL_SAME_LIBRARY runtime_ptr adopt_queue(cl_command_queue queue);

/// Offers the profiler to the runtime as its tracer, and returns true.
bool register_profiler() noexcept;

cl_device_id device_of(const runtime& owner) noexcept;
cl_context context_of(const runtime& owner) noexcept;
cl_command_queue queue_of(const runtime& owner) noexcept;
const std::string& device_name_of(const runtime& owner) noexcept;
transfer_counts transfers_of(const runtime& owner) noexcept;

void finish(runtime& owner);
void wait_for(runtime& owner, cl_event other);
void trim(runtime& owner);

/// Whether `queue::trim` ends a pin. A soa_vector pins itself again; the program's memory cannot.
enum class pin_term { until_trimmed, lasting };

/// Returns whether the memory is now pinned. It must be unpinned before it is freed.
bool pin_memory(runtime& owner, const void* data, std::size_t size, pin_term term);
void unpin_memory(const void* data) noexcept;

}  // namespace clsoa::detail
