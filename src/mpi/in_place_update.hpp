#pragma once

#include "mpi/record_exchange.hpp"

#include <clsoa/detail/mpi_core.hpp>

#include <cstddef>
#include <functional>
#include <optional>

namespace clsoa::detail::mpi {

/// A change to a container where it lies, so that the cost is that of the records that change.
/// All that can be refused happens on construction, and is undone unless `apply` follows.
class in_place_update {
 public:
  /// The fields of `exchange` will be written, and the container will then have `size` records.
  in_place_update(const record_exchange& exchange, resizable target, std::size_t size);
  in_place_update(const in_place_update&) = delete;
  in_place_update& operator=(const in_place_update&) = delete;
  ~in_place_update();

  /// `write` sees the old records and any new ones, which are zeroed.
  void apply(const std::function<void(const device_columns&)>& write);

 private:
  resizable target_;
  std::size_t size_;
  std::size_t final_size_;  ///< The old size, until the change is applied.
  std::optional<device_access> access_;
};

}  // namespace clsoa::detail::mpi
