#pragma once

#include <clsoa/detail/container.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace clsoa::detail {

struct adopted_column {
  byte_range member;
  cl_mem buffer = nullptr;
};

/// Host records to upload or download. No members means whole records.
struct record_span {
  std::byte* records = nullptr;
  record_range range;
  std::span<const byte_range> members;
};

/// `struct_of_arrays` without its type.
class array_core final : public container {
 public:
  array_core(schema_getter describe, runtime_ptr on) noexcept;
  array_core(const array_core& other);
  array_core(array_core&& other) noexcept;
  array_core& operator=(const array_core& other);
  array_core& operator=(array_core&& other) noexcept;
  ~array_core();

  void swap(array_core& other) noexcept;

  [[nodiscard]] std::size_t capacity() const noexcept;
  void reserve(std::size_t count);
  void resize(std::size_t count, const void* record);
  void clear() noexcept { size_ = 0; }
  void adopt(std::size_t count, std::span<const adopted_column> given, const void* record);
  void fill(const void* record);

  void upload(const record_span& from);
  void upload_field(byte_range member, const std::byte* values, record_range range);
  void download(const record_span& to) const;
  [[nodiscard]] handle<cl_event> upload_async(const record_span& from);
  [[nodiscard]] handle<cl_event> download_async(const record_span& to) const;

  [[nodiscard]] runtime_ptr owner() const override { return owner_; }
  [[nodiscard]] transfer_counts transfers() const override;
  [[nodiscard]] const device_layout& present_layout() const override;
  [[nodiscard]] bool is_exposed() const noexcept override;
  void replace_records(const runtime_ptr& on, device_columns& fresh, std::size_t count) override;

 private:
  device_access open_columns(const runtime_ptr& on, const device_layout& layout,
                             const column_uses& uses) const override;
  column_store& store();

  runtime_ptr owner_;
  std::unique_ptr<column_store> store_;  ///< Null until there is a capacity.
};

}  // namespace clsoa::detail
