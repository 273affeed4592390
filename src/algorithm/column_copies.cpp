#include "algorithm/column_copies.hpp"

namespace clsoa::detail::algorithm {

column_copies::column_copies(const algorithm_context& context, const device_columns& device,
                             std::span<const column_use> uses)
    : stream_(context.on()->stream()), device_(device), uses_(uses) {
  std::size_t total = 0;
  for (const column_use& use : uses) total += room_for(use);
  buffer_ = context.borrow(total);

  std::size_t offset = 0;
  for (const column_use& use : uses) {
    stream_.copy(device[use.column], 0, buffer(), offset, device.bytes(use.column));
    offset += room_for(use);
  }
}

void column_copies::write_back() const {
  std::size_t offset = 0;
  for (const column_use& use : uses_) {
    if (use.writes()) {
      stream_.copy(buffer(), offset, device_[use.column], 0, device_.bytes(use.column));
    }
    offset += room_for(use);
  }
}

std::size_t column_copies::room_for(const column_use& use) const {
  return round_up(device_.capacity, records_step) *
         device_.layout->columns[use.column].bytes_per_record();
}

}  // namespace clsoa::detail::algorithm
