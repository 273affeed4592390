#pragma once

// The MPI component without its types.

#include <clsoa/detail/reducer.hpp>

#include <mpi.h>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace clsoa::detail::mpi {

/// Either container, with the means to change its size.
struct resizable {
  template <std::derived_from<container> Core>
  resizable(Core& core)
      : records(core), resize([](container& target, std::size_t count, const void* record) {
          static_cast<Core&>(target).resize(count, record);
        }) {}

  container& records;
  void (*resize)(container& target, std::size_t count, const void* record);
};

template <class T>
std::vector<byte_range> members_of(std::initializer_list<field_ref<T>> fields) {
  std::vector<byte_range> members;
  for (const field_ref<T>& each : fields) members.push_back(access::core(each));
  return members;
}

runtime_ptr open_local_device(MPI_Comm ranks);

/// Returns how many were sent, and how many received.
std::pair<std::size_t, std::size_t> migrate(MPI_Comm ranks, resizable target,
                                            const algorithm::operand& destination);

struct halo_plan;

std::shared_ptr<const halo_plan> plan_halo(MPI_Comm ranks, const container& owned,
                                           const algorithm::operand& destinations);
std::size_t ghost_count(const halo_plan& plan) noexcept;
void refresh(const halo_plan& plan, const container& owned, resizable ghosts,
             std::span<const byte_range> members);
void accumulate(const halo_plan& plan, const container& ghosts, resizable owned,
                std::span<const byte_range> members);

void gather(MPI_Comm ranks, const container& from, container& to, int root);
void scatter(MPI_Comm ranks, const container& from, container& to, int root);

/// `result` is a zeroed `reduced_t`, of type `result_type`.
void reduce(MPI_Comm ranks, const container& records, const algorithm::operand& term,
            algorithm::reduction how, value_type result_type, std::span<std::byte> result);

template <class Reached, algorithm::position At, algorithm::reduction How>
auto reduce_over(MPI_Comm ranks, const container& records, algorithm::cursor<Reached, At> term,
                 algorithm::reducer<How> /*how*/) {
  algorithm::reduced_t<Reached, How> result{};
  reduce(ranks, records, term.at, How, value_type_of<decltype(result)>(),
         std::as_writable_bytes(std::span(&result, 1)));
  return result;
}

template <class Reached, algorithm::position At, class Part, class Next, class... Rest>
auto reduce_over(MPI_Comm ranks, const container& records, algorithm::cursor<Reached, At> term,
                 const Part& part, const Next& next, const Rest&... rest) {
  return reduce_over(ranks, records, term / part, next, rest...);
}

}  // namespace clsoa::detail::mpi
