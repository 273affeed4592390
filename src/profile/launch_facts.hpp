#pragma once

// What the driver can add to a traced launch.

#include "profile/work_groups.hpp"
#include "runtime/trace.hpp"

#include <cstdint>
#include <string>

namespace clsoa::detail {

cl_device_id device_of(const command_stream& stream);
std::string device_name_of(const command_stream& stream);

extent global_size(const traced_launch& launch);
/// Zeros if the driver chooses.
extent local_size(const traced_launch& launch);

/// For a parameter that is a buffer or a column.
cl_mem buffer_of(const traced_parameter& parameter);

/// A column counts for its records, not its capacity.
std::uint64_t bytes_bound(const traced_launch& launch);

/// Whether the command has ended, well or badly.
bool has_ended(const event& command);

/// Waits for the stream, but for a second at most: it may be held by an event that the program will
/// only set later.
void await_briefly(const command_stream& stream);

}  // namespace clsoa::detail
