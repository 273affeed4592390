#pragma once

// Moving records between the host and a store.

#include "storage/device_access.hpp"

#include <cstddef>
#include <span>

namespace clsoa::detail {

/// The host's side of a transfer.
struct host_records {
  std::byte* data;
  std::size_t first;  ///< The index of the record at `data`.
  std::span<const record_range> ranges;
  transfer_cause cause = transfer_cause::call;
};

/// What a transfer does with the selected columns.
column_uses uses_of(direction way, const selection& what);

/// The transfer between those columns and the host, for `perform` or `commit_in_background`.
transfer transfer_for(const device_access& access, direction way, const selection& what,
                      const host_records& host);

/// Returns once the records are on the host, and known to be right.
void download(const device_access& from, const selection& what, const host_records& to);

/// Sets the columns that `access` uses to those of one host record, on the device.
void fill(const device_access& access, record_range range, const void* record);

}  // namespace clsoa::detail
