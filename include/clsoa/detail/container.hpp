#pragma once

#include <clsoa/detail/handle.hpp>
#include <clsoa/detail/queue_core.hpp>
#include <clsoa/detail/record_range.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/transfer_counts.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace clsoa::detail {

class column_store;
struct columns;

/// Called when needed, so that a container can be constructed without allocating.
using schema_getter = const schema& (*)();

/// What the device is about to do with one column.
struct column_use {
  std::size_t column = 0;
  bool reads = true;
  bool writes = false;
};

/// One column, mapped into the host's memory for as long as any copy of this lives.
struct column_mapping {
  std::shared_ptr<void> keep;
  std::byte* data = nullptr;
  std::size_t count = 0;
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

  /// Makes the columns that will be read current, for commands enqueued on `on` from now.
  /// May return null if there are no records. Throws clsoa::error if the container has another
  /// queue.
  virtual column_store* prepare(const runtime_ptr& on, std::span<const column_use> uses) const = 0;
  /// The commands are enqueued. `last` is the last of them, or null if that is not known.
  virtual void commit(std::span<const column_use> uses, cl_event last) const noexcept = 0;
  /// Call it before `replace_records`, which then needs no more of the host's memory.
  virtual void expect_records(std::size_t /*count*/) {}
  /// The records become the first `count` of `fresh`, which is left with buffers that nothing else
  /// uses, or with null ones.
  virtual void replace_records(const runtime_ptr& on, columns& fresh, std::size_t count) = 0;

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
};

}  // namespace clsoa::detail
