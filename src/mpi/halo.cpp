#include "mpi/in_place_update.hpp"
#include "mpi/record_exchange.hpp"
#include "mpi/route.hpp"

#include <optional>
#include <utility>

namespace clsoa::detail::mpi {

struct halo_plan {
  MPI_Comm ranks = MPI_COMM_NULL;
  runtime_ptr on;                ///< It outlives the list, which is its scratch memory.
  algorithm::scratch originals;  ///< The records that have ghosts, by the ghost's rank.
  std::size_t owned_count = 0;
  rank_counts exported;
  rank_counts imported;
};

namespace {

void require_size(std::string_view role, const container& records, std::size_t planned) {
  if (records.size() == planned) return;
  throw error(concat("the plan is for ", planned, ' ', role, " records, but there are ",
                     records.size(), "; make a new plan when records come or go"));
}

void require_fit(const halo_plan& plan, const record_exchange& exchange, const container& owned,
                 const container& ghosts) {
  if (&owned == &ghosts) throw error("the owned records and the ghosts are one container");
  require_size("owned", owned, plan.owned_count);
  if (total(plan.exported) > 0) require_queue(*exchange.context().on(), *plan.on);
}

void require_same_plan(const rank_counts& announced, const rank_counts& planned) {
  if (announced != planned) throw error("the ranks are using plans that were not made together");
}

}  // namespace

std::shared_ptr<const halo_plan> plan_halo(MPI_Comm ranks, const container& owned,
                                           const algorithm::operand& destinations) {
  const collective call(ranks, "mpi::halo");
  std::shared_ptr<halo_plan> plan;
  rank_counts imported = call.begin([&] {
    const algorithm::algorithm_context context({&owned});
    route found = find_route(context, owned, destinations, call.size(), -1);
    plan = std::make_shared<halo_plan>(
        halo_plan{ranks, context.on(), std::move(found.by_rank), owned.size(), found.counts, {}});
    return announcement{row_format(owned.type(), {}).description, found.counts};
  });
  plan->imported = std::move(imported);
  return plan;
}

std::size_t ghost_count(const halo_plan& plan) noexcept { return total(plan.imported); }

void refresh(const halo_plan& plan, const container& owned, resizable ghosts,
             std::span<const byte_range> members) {
  const collective call(plan.ranks, "mpi::halo::refresh", &owned);
  std::optional<record_exchange> exchange;
  const rank_counts arriving = call.begin([&] {
    exchange.emplace(call, container_list{&owned, &ghosts.records}, members);
    require_fit(plan, *exchange, owned, ghosts.records);
    exchange->reserve_outgoing(plan.exported);
    exchange->load(owned, {0, plan.originals.get()}, total(plan.exported));
    return announcement{exchange->format().description, plan.exported};
  });

  std::optional<in_place_update> change;
  call.step([&] {
    require_same_plan(arriving, plan.imported);
    exchange->expect(arriving);
    change.emplace(*exchange, ghosts, ghost_count(plan));
  });
  exchange->exchange(call);
  call.step([&] {
    change->apply(
        [&](const device_columns& device) { exchange->unload(device, {}, ghost_count(plan)); });
  });
}

void accumulate(const halo_plan& plan, const container& ghosts, resizable owned,
                std::span<const byte_range> members) {
  const collective call(plan.ranks, "mpi::halo::accumulate");
  std::optional<record_exchange> exchange;
  const rank_counts arriving = call.begin([&] {
    exchange.emplace(call, container_list{&owned.records, &ghosts}, members, arrival::adds);
    require_fit(plan, *exchange, owned.records, ghosts);
    require_size("ghost", ghosts, ghost_count(plan));
    exchange->reserve_outgoing(plan.imported);
    exchange->load(ghosts, {}, ghosts.size());
    return announcement{exchange->format().description, plan.imported};
  });

  std::optional<in_place_update> change;
  call.step([&] {
    require_same_plan(arriving, plan.exported);
    exchange->expect(arriving);
    if (total(arriving) == 0) return;
    change.emplace(*exchange, owned, plan.owned_count);
  });
  exchange->exchange(call);
  call.step([&] {
    if (!change) return;
    change->apply([&](const device_columns& device) {
      // Rank by rank, since several may add to one record.
      places next{0, plan.originals.get()};
      for (const std::size_t count : arriving) {
        exchange->unload(device, next, count);
        next = next.after(count);
      }
    });
  });
}

}  // namespace clsoa::detail::mpi
