#pragma once

#include "layout/placement.hpp"
#include "schema/schema.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clsoa::detail {

/// Some bytes of a buffer: `count` rows of `size` bytes each, which begin `pitch` bytes apart.
struct byte_rows {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t count = 1;
  std::size_t pitch = 0;

  /// From the first byte to the last.
  [[nodiscard]] std::size_t extent() const noexcept { return (count - 1) * pitch + size; }
};

/// What one device buffer holds.
struct column {
  std::vector<placement> parts;
  std::size_t stride = 0;
  std::size_t planes = 1;
  bool interleaved = false;  ///< It is a column of structs, even if they have one member.

  [[nodiscard]] std::size_t bytes_per_record() const noexcept { return stride * planes; }
  /// Whether a record has bytes here that belong to no part.
  [[nodiscard]] bool has_gaps() const noexcept;
  /// Where some records lie in a buffer that has room for `pitch` of them: a row for each plane.
  [[nodiscard]] byte_rows rows(record_range range, std::size_t pitch) const noexcept {
    return {range.first * stride, range.count * stride, planes, pitch * stride};
  }
  /// For each of a record's bytes here, plane after plane, the byte of the host record that it is.
  [[nodiscard]] std::vector<std::optional<std::size_t>> host_bytes() const;
  /// Writes one host record's bytes as they lie here, plane after plane. Other bytes are untouched.
  void pack(const std::byte* record, std::byte* to) const noexcept;
};

/// Where each byte of a record lies on the device. Layouts live until the process ends, and equal
/// layouts are one object.
struct device_layout {
  const schema* type = nullptr;
  std::vector<column> columns;  ///< Those of hidden fields come last.
  std::string text;             ///< The layout in the words of `set_layout`.

  /// The columns that a macro kernel takes.
  std::size_t visible_columns = 0;
  /// Whether a macro kernel needs the pitch.
  bool has_planes = false;
  /// Whether the record has padding, and this layout keeps it as data.
  bool holds_padding = false;
  /// The layout that `with_padding` made this one from, or else this one.
  const device_layout* base = nullptr;

  /// Where a field lies, if it is a part of a column or lies within one.
  [[nodiscard]] std::optional<placement> find(const field& leaf) const;
  /// False if a field is spread over several columns, as a kernel's own struct may make it.
  [[nodiscard]] bool holds(std::span<const field* const> leaves) const;
  /// `find`, for a field that must be found. It throws clsoa::error otherwise.
  [[nodiscard]] placement place(const field& leaf) const;
  /// Whether the field's column is an array of its OpenCL type, and holds nothing else.
  [[nodiscard]] bool is_plain(const field& leaf) const;
  /// 0, 1, ... for each column.
  [[nodiscard]] std::vector<std::size_t> all_columns() const;
  /// For messages. A column goes by the name of its first field.
  [[nodiscard]] std::string column_name(std::size_t index) const {
    return type->display_name(*columns[index].parts.front().leaf);
  }
};

/// The one layout with these columns. It sets each part's `column` and `stride`.
const device_layout& make_layout(const schema& type, std::vector<column> columns, std::string text,
                                 bool keeps_every_byte = false);

/// One buffer of records, byte for byte as they lie on the host.
const device_layout& host_layout(const schema& type);

/// `layout`, and if it would drop the record's padding, one more column for that.
const device_layout& with_padding(const device_layout& layout);

}  // namespace clsoa::detail
