#pragma once

// Records in host memory, and the columns that a layout makes of them.

#include "layout/device_layout.hpp"
#include "observation.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace clsoa::profiler {

using byte_vector = std::vector<std::byte>;

/// The column has room for just these records.
byte_vector split_column(const device_layout& layout, std::size_t column,
                         std::span<const std::byte> records);
/// The inverse. It changes only the bytes of `records` that the column holds.
void join_column(const device_layout& layout, std::size_t column,
                 std::span<const std::byte> contents, std::span<std::byte> records);

enum class likeness : std::uint8_t { equal, rounded_otherwise, different };

/// Compares two arrays of `type`, without their padding. With no type, every byte counts.
likeness compare_outputs(const schema* type, std::span<const std::byte> a,
                         std::span<const std::byte> b);

}  // namespace clsoa::profiler
