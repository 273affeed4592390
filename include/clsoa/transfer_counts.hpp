#pragma once

#include <cstdint>

namespace clsoa {

/// Running totals of what has moved between host and device.
/// Bytes are as they travel: whole host records in a large transfer, column elements otherwise.
struct transfer_counts {
  /// From the host to the device.
  std::uint64_t uploads = 0;
  std::uint64_t bytes_uploaded = 0;
  /// From the device to the host.
  std::uint64_t downloads = 0;
  std::uint64_t bytes_downloaded = 0;

  /// Equal readings mean that nothing moved between them.
  friend bool operator==(const transfer_counts&, const transfer_counts&) = default;

  /// What moved between two readings.
  friend transfer_counts operator-(const transfer_counts& later, const transfer_counts& earlier) {
    return {later.uploads - earlier.uploads, later.bytes_uploaded - earlier.bytes_uploaded,
            later.downloads - earlier.downloads, later.bytes_downloaded - earlier.bytes_downloaded};
  }
};

}  // namespace clsoa
