#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/container.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace clsoa {

/// One column in the host's memory, as a contiguous range, until this is destroyed. On a device
/// that shares the host's memory it is the column itself.
///
/// Meanwhile any other use of the column throws, unless both only read. Records that a
/// vector removes or replaces, as by `clear` or `assign`, are no longer part of the mapping.
template <class Element>
class mapped_column {
 public:
  /// A move takes the mapping, and leaves `other` empty.
  mapped_column(mapped_column&& other) noexcept : core_(std::exchange(other.core_, {})) {}
  mapped_column& operator=(mapped_column&& other) noexcept {
    core_ = std::exchange(other.core_, {});
    return *this;
  }
  ~mapped_column() = default;

  /// The elements. A temporary has none to give, since it would unmap them at once.
  [[nodiscard]] std::span<Element> span() const& noexcept { return {data(), size()}; }
  void span() const&& = delete;

  /// As for `std::span`.
  [[nodiscard]] Element* data() const noexcept { return reinterpret_cast<Element*>(core_.data); }
  [[nodiscard]] std::size_t size() const noexcept { return core_.count; }
  [[nodiscard]] Element* begin() const noexcept { return data(); }
  [[nodiscard]] Element* end() const noexcept { return data() + size(); }
  [[nodiscard]] Element& operator[](std::size_t index) const noexcept { return data()[index]; }

 private:
  friend struct detail::access;
  explicit mapped_column(detail::column_mapping core) noexcept : core_(std::move(core)) {}

  detail::column_mapping core_;
};

}  // namespace clsoa
