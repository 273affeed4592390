#pragma once

#include "coherence/column_use.hpp"
#include "layout/device_layout.hpp"

#include <clsoa/detail/container.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace clsoa::detail {

/// The columns of one container that are mapped into the host's memory. Safe to use from several
/// threads.
class column_mappings {
 public:
  /// Maps the first `count` records of the one column that `access` uses.
  column_mapping add(const device_access& access, std::size_t count);

  [[nodiscard]] bool any() const;
  /// Throws clsoa::error if a mapping is in the way of these uses.
  void require_unmapped(const device_layout& layout, const column_uses& uses) const;

 private:
  class held_mapping;

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const held_mapping>> mappings_;
};

}  // namespace clsoa::detail
