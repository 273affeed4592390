// Gathering to one rank, and scattering from it. The root's own share never leaves its device.

#include "algorithm/pending_records.hpp"
#include "mpi/record_exchange.hpp"

#include <clsoa/detail/mpi_core.hpp>

#include <optional>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

std::size_t checked_root(const collective& call, int root) {
  if (root >= 0 && std::cmp_less(root, call.size())) return static_cast<std::size_t>(root);
  throw error(concat("the root is ", root, ", but the ranks are 0 to ", call.size() - 1));
}

/// Deals out `from` in runs, one for each rank, and replaces `to` with the runs dealt to this one.
/// `deal` is given the root. Only the root is sure to have a use for both containers.
void redistribute(const collective& call, const container& from, container& to, int root,
                  bool replaces_here, const std::function<rank_counts(std::size_t)>& deal) {
  const std::size_t self = call.rank();
  const auto without_self = [self](rank_counts counts) {
    counts[self] = 0;
    return counts;
  };

  std::optional<record_exchange> exchange;
  rank_counts dealt;
  const rank_counts arriving = call.begin([&] {
    dealt = deal(checked_root(call, root));
    exchange.emplace(call,
                     container_list{total(dealt) > 0 ? &from : &to, replaces_here ? &to : &from});
    exchange->reserve_outgoing(without_self(dealt));
    const std::size_t after_own = total_before(dealt, self + 1);
    exchange->load(from, {}, total_before(dealt, self));
    exchange->load(from, {after_own}, total(dealt) - after_own);
    return announcement{concat(exchange->format().description, " with root ", root), dealt};
  });

  std::optional<algorithm::pending_records> result;
  const device_columns* fresh = nullptr;
  call.step([&] {
    exchange->expect(without_self(arriving));
    if (!replaces_here) return;
    const device_layout& layout = exchange->layout_of(dealt[self] > 0 ? from : to);
    fresh = &result.emplace(exchange->context(), to, layout, total(arriving)).allocate();
    if (dealt[self] == 0) return;
    const device_access own(from, exchange->context().on(), layout, access_mode::read);
    exchange->copy(own.columns(), {total_before(dealt, self)}, *fresh,
                   {total_before(arriving, self)}, dealt[self]);
  });
  exchange->exchange(call);
  call.step([&] {
    if (!result) return;
    const std::size_t after_own = total_before(arriving, self + 1);
    exchange->unload(*fresh, {}, total_before(arriving, self));
    exchange->unload(*fresh, {after_own}, total(arriving) - after_own);
    exchange->context().on()->stream().finish();  // So that no rank installs unless all can.
  });
  call.step([&] {
    if (result) result->install();
  });
}

}  // namespace

void gather(MPI_Comm ranks, const container& from, container& to, int root) {
  const collective call(ranks, "mpi::gather", &from);
  redistribute(call, from, to, root, std::cmp_equal(root, call.rank()), [&](std::size_t receiver) {
    rank_counts counts(call.size());
    counts[receiver] = from.size();
    return counts;
  });
}

void scatter(MPI_Comm ranks, const container& from, container& to, int root) {
  const collective call(ranks, "mpi::scatter", &from);
  redistribute(call, from, to, root, true, [&](std::size_t dealer) {
    const std::size_t count = dealer == call.rank() ? from.size() : 0;
    rank_counts counts(call.size(), count / call.size());
    for (std::size_t rank = 0; rank < count % call.size(); ++rank) ++counts[rank];
    return counts;
  });
}

}  // namespace clsoa::detail::mpi
