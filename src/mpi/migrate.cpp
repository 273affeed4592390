#include "mpi/in_place_update.hpp"
#include "mpi/record_exchange.hpp"
#include "mpi/route.hpp"

#include <algorithm>
#include <optional>

namespace clsoa::detail::mpi {
namespace {

/// Puts arrivals into the holes that departures left, and the last records into any that remain.
class refill {
 public:
  refill(record_exchange& exchange, resizable target, const route& left, std::size_t received)
      : exchange_(exchange),
        holes_(left.ascending.get()),
        hole_count_(total(left.counts)),
        received_(received),
        old_size_(target.records.size()),
        size_(old_size_ - hole_count_ + received),
        change_(exchange, target, size_) {
    if (size_ >= old_size_ || size_ == 0) return;
    assigner_ = hole_assigner(exchange.context());
    new_places_ = exchange.context().borrow((old_size_ - size_) * sizeof(cl_uint));
  }

  void apply() {
    change_.apply([&](const device_columns& device) {
      const std::size_t filled = std::min(hole_count_, received_);
      exchange_.unload(device, {0, holes_}, filled);
      exchange_.unload(device, {old_size_}, received_ - filled);
      if (size_ >= old_size_) return;
      const std::size_t excess = old_size_ - size_;
      const algorithm::chunking chunks = exchange_.context().fine_chunks(excess);
      exchange_.context().run(assigner_, chunks.count, holes_, hole_count_, filled, size_, excess,
                              chunks.size, new_places_);
      exchange_.copy(device, {size_}, device, {0, new_places_.get()}, excess);
    });
  }

 private:
  record_exchange& exchange_;
  cl_mem holes_;
  std::size_t hole_count_;
  std::size_t received_;
  std::size_t old_size_;
  std::size_t size_;
  in_place_update change_;
  algorithm::group_kernel assigner_;
  algorithm::scratch new_places_;
};

}  // namespace

std::pair<std::size_t, std::size_t> migrate(MPI_Comm ranks, resizable target,
                                            const algorithm::operand& destination) {
  const collective call(ranks, "mpi::migrate", &target.records);
  std::optional<record_exchange> exchange;
  route leaving;
  const rank_counts arriving = call.begin([&] {
    exchange.emplace(call, container_list{&target.records});
    leaving = find_route(exchange->context(), target.records, destination, call.size(),
                         static_cast<std::int64_t>(call.rank()));
    exchange->reserve_outgoing(leaving.counts);
    exchange->load(target.records, {0, leaving.by_rank.get()}, total(leaving.counts));
    return announcement{exchange->format().description, leaving.counts};
  });
  const std::size_t sent = total(leaving.counts);
  const std::size_t received = total(arriving);

  std::optional<refill> change;
  call.step([&] {
    exchange->expect(arriving);
    if (sent + received > 0) change.emplace(*exchange, target, leaving, received);
  });
  exchange->exchange(call);
  call.step([&] {
    if (change) change->apply();
  });
  return {sent, received};
}

}  // namespace clsoa::detail::mpi
