#include "mpi/amendment.hpp"
#include "mpi/route.hpp"
#include "mpi/shipment.hpp"

#include <algorithm>
#include <optional>

namespace clsoa::detail::mpi {
namespace {

/// Puts arrivals into the holes that departures left, and the last records into any that remain.
class refill {
 public:
  refill(shipment& cargo, resizable target, const route& left, std::size_t received)
      : cargo_(cargo),
        holes_(left.ascending.get()),
        hole_count_(total(left.counts)),
        received_(received),
        old_size_(target.records.size()),
        size_(old_size_ - hole_count_ + received),
        change_(cargo.shop(), target, cargo.format().columns, size_) {
    if (size_ >= old_size_ || size_ == 0) return;
    assigner_ = hole_assigner(cargo.shop());
    new_places_ = cargo.shop().borrow((old_size_ - size_) * sizeof(cl_uint));
  }

  void apply() {
    change_.apply([&](const columns& device) {
      const std::size_t filled = std::min(hole_count_, received_);
      cargo_.unload(device, {0, holes_}, filled);
      cargo_.unload(device, {old_size_}, received_ - filled);
      if (size_ >= old_size_) return;
      const std::size_t excess = old_size_ - size_;
      const algorithm::chunking chunks = cargo_.shop().fine_chunks(excess);
      cargo_.shop().run(assigner_, chunks.count, holes_, hole_count_, filled, size_, excess,
                        chunks.size, new_places_);
      cargo_.copy(device, {size_}, device, {0, new_places_.get()}, excess);
    });
  }

 private:
  shipment& cargo_;
  cl_mem holes_;
  std::size_t hole_count_;
  std::size_t received_;
  std::size_t old_size_;
  std::size_t size_;
  amendment change_;
  algorithm::group_kernel assigner_;
  algorithm::scratch new_places_;
};

}  // namespace

std::pair<std::size_t, std::size_t> migrate(MPI_Comm ranks, resizable target,
                                            const algorithm::operand& destination) {
  const collective call(ranks, "mpi::migrate");
  std::optional<shipment> cargo;
  route leaving;
  const tally arriving = call.begin([&] {
    cargo.emplace(container_list{&target.records});
    leaving = find_route(cargo->shop(), target.records, destination, call.size(),
                         static_cast<std::int64_t>(call.rank()));
    cargo->address(leaving.counts);
    cargo->load(target.records, {0, leaving.by_rank.get()}, total(leaving.counts));
    return announcement{cargo->format().description, leaving.counts};
  });
  const std::size_t sent = total(leaving.counts);
  const std::size_t received = total(arriving);

  std::optional<refill> change;
  call.step([&] {
    cargo->expect(arriving);
    if (sent + received > 0) change.emplace(*cargo, target, leaving, received);
  });
  cargo->exchange(call);
  call.step([&] {
    if (change) change->apply();
  });
  return {sent, received};
}

}  // namespace clsoa::detail::mpi
