#include "mpi/in_place_update.hpp"

#include <vector>

namespace clsoa::detail::mpi {

in_place_update::in_place_update(const record_exchange& exchange, resizable target,
                                 std::size_t size)
    : target_(target), size_(size), final_size_(target.records.size()) {
  if (size == 0) return;
  container& records = target.records;
  const runtime_ptr& on = exchange.context().on();
  const device_layout& layout = exchange.layout_of(records);
  const column_uses uses(exchange.columns_in(layout), access_mode::write);
  require_room(*on, layout, size);
  if (size > records.size()) {
    // While its host copy is current, a soa_vector would write new records there and upload them.
    device_access(records, on, layout, uses).commit();
    target.resize(records, size, std::vector<std::byte>(records.type().record_size()).data());
  }
  try {
    access_.emplace(records, on, layout, uses);
  } catch (...) {
    target.resize(records, final_size_, nullptr);
    throw;
  }
}

in_place_update::~in_place_update() { target_.resize(target_.records, final_size_, nullptr); }

void in_place_update::apply(const std::function<void(const device_columns&)>& write) {
  if (access_) {
    access_->commit_after([&] {
      write(access_->columns());
      // A failure must show while the other ranks are listening.
      access_->store().owner().stream().finish();
    });
  }
  final_size_ = size_;
}

}  // namespace clsoa::detail::mpi
