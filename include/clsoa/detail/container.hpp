#pragma once

#include <clsoa/detail/handle.hpp>
#include <clsoa/detail/layout_preference.hpp>
#include <clsoa/detail/queue_core.hpp>
#include <clsoa/detail/record_range.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/transfer_counts.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace clsoa::detail {

class column_store;
class column_uses;
class device_access;
struct device_columns;
struct device_layout;
struct field;

/// Called when needed, so that a container can be constructed without allocating.
using schema_getter = const schema& (*)();

/// One column, mapped into the host's memory for as long as any copy of this lives.
struct column_mapping {
  std::shared_ptr<void> keep;
  std::byte* data = nullptr;
  std::size_t count = 0;
};

/// Lets others see whether its owner still lives. A copy of the owner has a life of its own.
class lifetime_token {
 public:
  lifetime_token() = default;
  lifetime_token(const lifetime_token& /*other*/) noexcept {}
  // NOLINTNEXTLINE(cert-oop54-cpp,bugprone-unhandled-self-assignment): nothing is assigned.
  lifetime_token& operator=(const lifetime_token& /*other*/) noexcept { return *this; }
  ~lifetime_token() = default;

  [[nodiscard]] std::weak_ptr<const void> watch() const;

 private:
  mutable std::shared_ptr<const void> token_;  ///< Made when it is first watched.
};

/// What launches and algorithms know of either container.
class container {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const schema& type() const { return describe_(); }

  /// Null if the container has no queue yet.
  [[nodiscard]] virtual runtime_ptr owner() const = 0;
  [[nodiscard]] runtime_ptr owner_or_default() const;
  [[nodiscard]] virtual transfer_counts transfers() const = 0;

  /// It expires when this object is destroyed, and does not follow a move.
  [[nodiscard]] std::weak_ptr<const void> lifetime() const { return lifetime_.watch(); }

  /// Throws clsoa::error unless `text` is a layout of the record.
  void set_layout(std::string_view text);
  [[nodiscard]] const layout_preference& preference() const noexcept { return preference_; }
  /// The text of `present_layout`.
  [[nodiscard]] std::string_view layout_text() const;

  /// How the records lie on the device now.
  [[nodiscard]] virtual const device_layout& present_layout() const = 0;
  /// The layout to ask for in place of `wanted`. It is the same but for one more column, if the
  /// container keeps its records' padding as data.
  [[nodiscard]] const device_layout& layout_for(const device_layout& wanted) const;

  /// The present layout if it holds each of these fields whole, or else the type's own.
  [[nodiscard]] const device_layout& layout_holding(std::span<const field* const> leaves) const;
  /// True once the program has had one of the buffers, which must then stay.
  [[nodiscard]] virtual bool is_exposed() const noexcept = 0;

  /// Call it before `replace_records`, which then needs no more of the host's memory.
  virtual void expect_records(std::size_t /*count*/) {}
  /// The records become the first `count` of `fresh`, which is left with buffers that nothing else
  /// uses, or with null ones.
  virtual void replace_records(const runtime_ptr& on, device_columns& fresh, std::size_t count) = 0;

  [[nodiscard]] handle<cl_mem> buffer(byte_range member, bool writable) const;
  [[nodiscard]] std::size_t pitch() const;
  [[nodiscard]] column_mapping map(byte_range member, value_type element, std::size_t element_size,
                                   bool writable) const;
  void download_field(byte_range member, std::byte* values, record_range range) const;
  void split_from(cl_mem records);
  void join_into(cl_mem records) const;

 protected:
  explicit container(schema_getter describe) noexcept : describe_(describe) {}
  container(const container&) = default;
  container& operator=(const container&) = default;
  ~container() = default;

  schema_getter describe_;
  std::size_t size_ = 0;
  layout_preference preference_;

 private:
  friend class device_access;

  /// Converts to `layout` if the buffers may be replaced, and brings the columns up to date.
  /// Throws clsoa::error if the container has another queue.
  virtual device_access open_columns(const runtime_ptr& on, const device_layout& layout,
                                     const column_uses& uses) const = 0;
  /// The host is about to see a column. Throws clsoa::error if that would lack a stale write.
  virtual void check_kept_pointers() const {}
  /// An access has been committed.
  virtual void columns_written(const column_uses& /*uses*/) const noexcept {}

  lifetime_token lifetime_;
};

}  // namespace clsoa::detail
