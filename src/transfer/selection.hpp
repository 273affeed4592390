#pragma once

#include "schema/schema.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// Which fields a transfer moves, and how they lie on the host.
class selection {
 public:
  static selection of_fields(const schema& type, std::vector<std::size_t> fields);
  static selection of_columns(const schema& type, std::span<const std::size_t> columns);
  static selection everything(const schema& type);
  /// The host holds an array of this field alone, not of records.
  static selection bare(const schema& type, byte_range member);

  [[nodiscard]] const schema& type() const { return *type_; }
  [[nodiscard]] const std::vector<std::size_t>& fields() const { return fields_; }
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }

  [[nodiscard]] std::size_t host_size() const { return host_size_; }
  [[nodiscard]] std::size_t host_offset(const field& leaf, std::size_t k) const {
    return leaf.host_offset_of(k) - host_origin_;
  }
  /// Of one record, over the selected columns.
  [[nodiscard]] std::size_t device_size() const;

  [[nodiscard]] bool is_whole_record() const {
    return !is_bare_ && fields_.size() == type_->fields.size();
  }
  /// Whether no selected column also holds a field that is not selected.
  [[nodiscard]] bool fills_its_columns() const;
  /// Whether the host's bytes already are those of the one column.
  [[nodiscard]] bool is_verbatim() const;

 private:
  const schema* type_ = nullptr;
  std::vector<std::size_t> fields_;
  std::vector<std::size_t> columns_;
  std::size_t host_size_ = 0;
  std::size_t host_origin_ = 0;  ///< Where a bare member lies in its record.
  bool is_bare_ = false;
};

}  // namespace clsoa::detail
