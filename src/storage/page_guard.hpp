#pragma once

#include "system/pages.hpp"

#include <clsoa/detail/record_range.hpp>

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace clsoa::detail {

/// Protects the pages of a vector's host records, so that any use of an invalid pointer is noted.
/// A page is as open as its most open record. Under AddressSanitizer, each record that may not be
/// read is poisoned as well. The guard does nothing until it is attached.
class page_guard {
 public:
  /// Lets the library reach some records until the end of the scope. Openings must not nest.
  class opening {
   public:
    opening(const page_guard& guard, record_range range) noexcept;
    opening(const opening&) = delete;
    opening& operator=(const opening&) = delete;
    ~opening() { guard_.apply(range_); }

   private:
    const page_guard& guard_;
    record_range range_;
  };

  explicit page_guard(std::size_t record_size) : record_size_(record_size) {}
  page_guard(const page_guard&) = delete;
  page_guard& operator=(const page_guard&) = delete;
  ~page_guard() { detach(); }

  /// `pages` must be whole pages that hold nothing but the records. All may then be written.
  void attach(std::span<std::byte> pages);
  /// Opens every page. Call it before the memory is freed.
  void detach() noexcept;

  /// The vector has `count` records, and the program may do no more than `most` with any of them.
  void limit(std::size_t count, permission most);
  /// The program may do at least `least` with these records.
  void grant(record_range range, permission least);
  /// The same for every record, including those that are added later.
  void grant_all(permission least) noexcept;

  [[nodiscard]] opening open(record_range range) const noexcept { return {*this, range}; }

  /// The offset of the first byte that was used without permission since the last call.
  std::optional<std::size_t> take_violation() noexcept;

  /// For the fault handler: notes the address, and opens every page so that the program goes on.
  bool absorb_fault(const std::byte* address) noexcept;

 private:
  /// Gives the pages of these records the protection that `granted_` calls for.
  void apply(record_range range) const noexcept;
  [[nodiscard]] std::span<std::byte> pages_of(record_range range) const noexcept;
  [[nodiscard]] record_range records_on(std::span<std::byte> pages) const noexcept;

  std::size_t record_size_;
  std::span<std::byte> pages_;
  std::vector<permission> granted_;  ///< By record. Pages past these records are open.
  permission granted_to_all_ = permission::write;
  std::atomic<const std::byte*> violation_{nullptr};
};

}  // namespace clsoa::detail
