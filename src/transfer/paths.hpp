#pragma once

// The ways a transfer can go. Each returns the bytes it moved; the caller holds the lane's lock.

#include "transfer/transfer.hpp"

#include <cstddef>

namespace clsoa::detail {

/// The host maps the columns and works on them in place. For shared memory.
std::size_t transfer_mapped(const transfer& job, const lane& through);

/// The host splits or joins within pinned slots. For small transfers, and for some of the fields.
std::size_t transfer_staged(const transfer& job, lane& through);

/// One run of records crosses as it is, and a kernel splits or joins it if the column's bytes
/// differ.
std::size_t transfer_raw(const transfer& job, lane& through);

/// Many short runs are uploaded together, with their indices, and a kernel scatters them.
std::size_t upload_scattered(const transfer& job, lane& through);

}  // namespace clsoa::detail
