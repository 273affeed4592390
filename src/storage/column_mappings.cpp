#include "storage/column_mappings.hpp"

#include "runtime/mapped_region.hpp"
#include "schema/text.hpp"
#include "storage/device_access.hpp"

#include <algorithm>

namespace clsoa::detail {

/// It may outlive its container.
class column_mappings::held_mapping {
 public:
  held_mapping(const device_access& access, std::size_t size)
      : owner_(access.store().shared_owner()),
        lost_(access.store().lost()),
        uses_(access.uses()),
        region_(owner_->stream(), access.columns().buffers[use().column],
                CL_MAP_READ | (use().writes() ? CL_MAP_WRITE : 0), 0, size) {}

  // Unmapping is what takes the host's writes to the device.
  ~held_mapping() {
    if (process_is_exiting()) return;
    const command_log& log = owner_->stream().log();
    const std::size_t known_failures = log.reported();
    try {
      region_.unmap();
      lost_->written(uses_, lost_ranges::everything, log.now(), known_failures);
    } catch (const error& failure) {
      lost_->lose(uses_, lost_ranges::everything, failure.status());
    }
  }

  [[nodiscard]] std::byte* data() const { return region_.data(); }
  [[nodiscard]] const column_use& use() const noexcept { return uses_.front(); }

 private:
  runtime_ptr owner_;
  std::shared_ptr<lost_ranges> lost_;
  column_uses uses_;
  mapped_region region_;
};

column_mapping column_mappings::add(const device_access& access, std::size_t count) {
  column_store& store = access.store();
  const command_stream& stream = store.owner().stream();
  const column_use& use = access.uses().front();
  const std::size_t size = access.columns().rows(use.column, {0, count}).size;
  store.holds().verify(stream);
  store.order().expect_unseen_commands();  // The unmapping may come after any later command.

  const finish_on_failure guard(stream);
  const auto held = std::make_shared<held_mapping>(access, size);
  std::byte* data = held->data();
  access.confirm();
  for (const direction way : {direction::download, direction::upload}) {
    if (store.owner().caps().shared_memory || (way == direction::upload && !use.writes())) continue;
    store.meter().add(way, size);
    if (tracer* trace = tracing()) {
      trace->transfer({&store.meter(), store.layout(), stream, way, transfer_cause::mapping},
                      [size] { return size; });
    }
  }

  const std::scoped_lock lock(mutex_);
  std::erase_if(mappings_, [](const auto& each) { return each.expired(); });
  mappings_.push_back(held);
  return {held, data, count};
}

bool column_mappings::any() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(mappings_, [](const auto& each) { return !each.expired(); });
}

void column_mappings::require_unmapped(const device_layout& layout, const column_uses& uses) const {
  const std::scoped_lock lock(mutex_);
  for (const std::weak_ptr<const held_mapping>& each : mappings_) {
    const std::shared_ptr<const held_mapping> held = each.lock();
    const auto is_in_the_way = [&](const column_use& use) {
      return use.column == held->use().column && (use.writes() || held->use().writes());
    };
    if (!held || std::ranges::none_of(uses, is_in_the_way)) continue;
    throw error(concat(layout.column_name(held->use().column),
                       " is mapped; destroy its mapped_column first"));
  }
}

}  // namespace clsoa::detail
