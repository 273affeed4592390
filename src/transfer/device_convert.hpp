#pragma once

// Splitting and joining on the device, between columns and a buffer of records in the host's
// layout.

#include "storage/columns.hpp"

#include <cstddef>
#include <span>

namespace clsoa::detail {

/// Record n of the buffer goes to `range.first + n`, or to `indices[n]` if that is not null.
event split_records(runtime& owner, const command_stream& stream, cl_mem records, const columns& to,
                    std::span<const std::size_t> which, record_range range,
                    cl_mem indices = nullptr);

/// Every column; padding becomes zero.
event join_records(runtime& owner, const command_stream& stream, const columns& from,
                   record_range range, cl_mem records);

}  // namespace clsoa::detail
