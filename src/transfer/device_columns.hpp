#pragma once

#include "layout/device_layout.hpp"
#include "runtime/runtime.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// One buffer for each column of a layout. Copies share the buffers.
struct device_columns {
  const device_layout* layout;
  std::vector<memory> buffers;  ///< They are null while the capacity is zero.
  std::size_t capacity = 0;     ///< In records. It is also the pitch of a column's planes.

  explicit device_columns(const device_layout& of) : layout(&of), buffers(of.columns.size()) {}
  /// Records that lie in one buffer as they do on the host.
  device_columns(const schema& type, cl_mem records);

  [[nodiscard]] const schema& type() const noexcept { return *layout->type; }
  [[nodiscard]] cl_mem operator[](std::size_t column) const noexcept {
    return buffers[column].get();
  }

  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] std::size_t bytes(std::size_t column) const noexcept {
    return capacity * layout->columns[column].bytes_per_record();
  }
  /// Where these records lie in a column.
  [[nodiscard]] byte_rows rows(std::size_t column, record_range range) const noexcept {
    return layout->columns[column].rows(range, capacity);
  }
};

/// The most records whose columns this device could allocate.
std::size_t max_records(const runtime& owner, const device_layout& layout);

/// Throws clsoa::error, naming the field and the limit, if `count` is more than `max_records`.
void require_room(const runtime& owner, const device_layout& layout, std::size_t count);

/// Uninitialised columns for at least `count` records.
device_columns allocate_columns(runtime& owner, const device_layout& layout, std::size_t count);

/// Gives each null buffer its memory.
void allocate_missing(runtime& owner, device_columns& target);

/// Reads a column's whole buffer, which waits for the device, and returns a hash of its bytes.
std::size_t digest_column(const command_stream& stream, const device_columns& device,
                          std::size_t column);

/// Copies the first `count` records of one column, on the device. The layouts must be the same.
void copy_column(const command_stream& stream, const device_columns& from, const device_columns& to,
                 std::size_t column, std::size_t count);

/// Sets these columns of these records to those of one host record, on the device.
void fill_records(const command_stream& stream, const device_columns& target,
                  std::span<const std::size_t> which, record_range range, const std::byte* record);

}  // namespace clsoa::detail
