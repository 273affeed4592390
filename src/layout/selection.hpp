#pragma once

#include "layout/device_layout.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// Which bytes of each record a transfer moves, and where they lie on both sides.
class selection {
 public:
  /// All that these columns hold. They must ascend.
  static selection of_columns(const device_layout& layout, std::span<const std::size_t> columns);
  /// The fields of these members, or whole records if there are no members.
  static selection of_members(const device_layout& layout, std::span<const byte_range> members);
  /// One field, of which the host holds an array by itself.
  static selection of_bare_field(const device_layout& layout, byte_range member);

  [[nodiscard]] const device_layout& layout() const noexcept { return *layout_; }
  [[nodiscard]] const std::vector<placement>& parts() const noexcept { return parts_; }
  [[nodiscard]] const std::vector<std::size_t>& columns() const noexcept { return columns_; }

  /// The distance between the host's records.
  [[nodiscard]] std::size_t host_size() const noexcept { return host_size_; }
  [[nodiscard]] std::size_t host_offset(const placement& part, std::size_t element) const {
    return part.leaf->host_offset_of(element) - host_origin_;
  }
  /// The bytes of one record in the selected columns.
  [[nodiscard]] std::size_t device_size() const noexcept;

  [[nodiscard]] bool is_whole_record() const noexcept;
  /// False if a selected column also holds something that is not selected.
  [[nodiscard]] bool fills_its_columns() const noexcept;
  /// Whether the host's bytes already are those of the one column.
  [[nodiscard]] bool is_verbatim() const noexcept;

 private:
  explicit selection(const device_layout& layout)
      : layout_(&layout), host_size_(layout.type->record_size()) {}

  void add(const field& leaf);

  const device_layout* layout_;
  std::vector<placement> parts_;
  std::vector<std::size_t> columns_;
  std::size_t host_size_;
  std::size_t host_origin_ = 0;  ///< Where a bare field lies in its record.
  bool has_inner_part_ = false;  ///< Some field lies within a run of bytes, which it does not fill.
};

}  // namespace clsoa::detail
