#pragma once

// Converting records between layouts, on the device.

#include "transfer/device_columns.hpp"

#include <cstddef>
#include <optional>
#include <span>

namespace clsoa::detail {

/// Which records to convert. A side in the host's layout must begin at record 0.
struct conversion_range {
  std::size_t count = 0;
  std::size_t from_first = 0;
  std::size_t to_first = 0;
  /// In place of `to_first`: the source, which is in the host's layout, holds from this byte on the
  /// index that each record goes to.
  std::optional<std::size_t> indices_at{};
};

/// Writes the columns `which` of `to`. Bytes that `from` does not hold become zero.
void convert_records(runtime& owner, const command_stream& stream, const device_columns& from,
                     const device_columns& to, std::span<const std::size_t> which,
                     const conversion_range& range);

/// Copies the first `count` records, and converts them if the layouts differ.
void copy_records(runtime& owner, const device_columns& from, const device_columns& to,
                  std::size_t count);

}  // namespace clsoa::detail
