#pragma once

#include <clsoa/detail/container.hpp>
#include <clsoa/detail/load_consume.hpp>

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>

namespace clsoa::detail {

class mirrored_records;

/// `soa_vector` without its type. What is inline here is all that the host's fast paths touch.
class vector_core final : public container {
 public:
  vector_core(schema_getter describe, runtime_ptr on) noexcept;
  vector_core(const vector_core& other);
  vector_core(vector_core&& other) noexcept;
  vector_core& operator=(const vector_core& other);
  vector_core& operator=(vector_core&& other) noexcept;
  ~vector_core();

  void swap(vector_core& other) noexcept;

  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

  /// Every record, up to date.
  [[nodiscard]] const std::byte* readable() const {
    const std::byte* records = load_consume(readable_);
    return records != nullptr ? records : make_readable();
  }

  /// Every record, up to date and marked as changed. `index` is the record that the caller wants.
  [[nodiscard]] std::byte* writable(std::size_t index = 0) {
    std::byte* records = load_consume(writable_);
    return records != nullptr ? records : make_writable(index);
  }

  /// Fetches what kernels that the program enqueues itself may have written, even if `readable`
  /// would fetch nothing.
  void recheck() const;

  /// Records were inserted or erased by a call that marks them all, which the profiler reports.
  void note_rearranged() noexcept { is_rearranged_ = true; }

  /// These return the first record of the range, and throw std::out_of_range if there is none such.
  [[nodiscard]] const std::byte* read(record_range range) const;
  [[nodiscard]] std::byte* write(record_range range);
  void get(std::size_t index, void* record) const;
  void set(std::size_t index, const void* record);
  void require(record_range range) const;

  template <std::size_t Size>
  void push_back(const void* record) {
    const std::size_t index = size_;
    if (index < room_) [[likely]] {
      std::memcpy(records_ + index * Size, record, Size);
      size_ = index + 1;
    } else {
      grow_and_push_back(record);
    }
  }

  void truncate(std::size_t count) noexcept {
    size_ = count;
    if (count < known_size_) known_size_ = count;
  }

  void reserve(std::size_t count);
  void shrink_to_fit();
  void resize(std::size_t count, const void* record);
  /// `records` may lie within the vector.
  void assign(const void* records, std::size_t count);
  void assign_fill(std::size_t count, const void* record);
  /// Returns the first of `count` new records at `index`, for the caller to write.
  [[nodiscard]] std::byte* open_gap(std::size_t index, std::size_t count);

  [[nodiscard]] runtime_ptr owner() const override;
  [[nodiscard]] transfer_counts transfers() const override;
  [[nodiscard]] const device_layout& present_layout() const override;
  [[nodiscard]] bool is_exposed() const noexcept override;
  void expect_records(std::size_t count) override;
  void replace_records(const runtime_ptr& on, device_columns& fresh, std::size_t count) override;

 private:
  device_access open_columns(const runtime_ptr& on, const device_layout& layout,
                             const column_uses& uses) const override;
  void check_kept_pointers() const override;
  void columns_written(const column_uses& uses) const noexcept override;

  // Cold, so that a loop over v[i] keeps its values in registers.
  [[gnu::cold]] const std::byte* make_readable() const;
  [[gnu::cold]] std::byte* make_writable(std::size_t index);
  [[gnu::cold]] void grow_and_push_back(const void* record);

  mirrored_records& synced() const;
  void allocate_records() const;
  [[nodiscard]] bool is_host_current() const noexcept;
  void publish_records() const noexcept;
  void set_capacity(std::size_t count);
  void make_room(std::size_t count, std::size_t capacity);
  [[nodiscard]] std::size_t grown_capacity(std::size_t count) const noexcept;

  mutable std::atomic<const std::byte*> readable_{nullptr};  ///< Set while the host is current.
  mutable std::atomic<std::byte*> writable_{nullptr};  ///< Set while all is marked changed too.
  mutable std::byte* records_ = nullptr;  ///< Allocated when the host first needs a record.
  mutable std::size_t room_ = 0;          ///< How many records the inline `push_back` may fill.
  std::size_t capacity_ = 0;
  mutable bool is_rearranged_ = false;  ///< Since the last binding.

  /// `mirror_` knows of this many records. Any beyond them were added by the inline `push_back`.
  mutable std::size_t known_size_ = 0;
  mutable runtime_ptr owner_;
  std::unique_ptr<mirrored_records> mirror_;  ///< Null until there is a capacity.
};

}  // namespace clsoa::detail
