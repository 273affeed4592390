#pragma once

#include "runtime/runtime.hpp"
#include "schema/schema.hpp"
#include "storage/foreign_buffer.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// One buffer for each column of a schema. Copies share the buffers.
struct columns {
  const schema* type = nullptr;
  std::vector<memory> buffers;  ///< Null while the capacity is zero.
  std::size_t capacity = 0;     ///< In records; also the pitch of a column's planes.
  /// Empty unless some buffers were adopted, since only those can be sub-buffers.
  std::vector<buffer_part> parts;

  explicit columns(const schema& of) : type(&of), buffers(of.columns.size()) {}

  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] std::size_t bytes(std::size_t column) const noexcept {
    return capacity * type->columns[column].bytes_per_record();
  }

  [[nodiscard]] buffer_part place(std::size_t column) const noexcept {
    return parts.empty() ? buffer_part{buffers[column].get()} : parts[column];
  }

  /// Where these records lie in a column. Their rows on the host are `host_pitch` records apart.
  [[nodiscard]] buffer_rows rows(std::size_t column, record_range range,
                                 std::size_t host_pitch) const;
};

/// 0, 1, ... for each column.
std::vector<std::size_t> all_columns(const schema& type);

/// The most records whose columns this device could allocate.
std::size_t max_records(const runtime& owner, const schema& type);

/// Throws clsoa::error, naming the field and the limit, if `count` is more than that.
void require_room(const runtime& owner, const schema& type, std::size_t count);

/// Uninitialised columns for at least `count` records.
columns allocate_columns(runtime& owner, const schema& type, std::size_t count);

/// Gives each null buffer its memory.
void allocate_missing(runtime& owner, columns& target);

/// Reads a column's whole buffer, which waits for the device, and returns a hash of its bytes.
std::size_t digest_column(const command_stream& stream, const columns& device, std::size_t column);

/// Copies the first `count` records of one column, on the device.
void copy_column(const command_stream& stream, const columns& from, const columns& to,
                 std::size_t column, std::size_t count);
/// The same for every column.
void copy_records(const command_stream& stream, const columns& from, const columns& to,
                  std::size_t count);

/// Sets these columns of these records to those of one host record, on the device.
void fill_records(const command_stream& stream, const columns& target,
                  std::span<const std::size_t> which, record_range range, const std::byte* record);

}  // namespace clsoa::detail
