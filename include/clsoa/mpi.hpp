#pragma once

// Moves records between MPI ranks. Link with clsoa::mpi.
//
// Every call that communicates is collective. If any rank's input is bad or its memory short, or if
// ranks disagree about the call, all of them throw the same clsoa::error and no record has changed.
// A `destination` or `field` is given as in <clsoa/algorithm.hpp>.

#include <clsoa/algorithm.hpp>
#include <clsoa/detail/mpi_core.hpp>
#include <clsoa/field_ref.hpp>
#include <clsoa/queue.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>

namespace clsoa::mpi {

/// A new queue on this rank's own device. The ranks of a node take in turn the devices like the one
/// that `default_queue` would choose, and share them if there are too few.
[[nodiscard]] inline queue local_queue(MPI_Comm ranks) {
  return detail::access::make<queue>(detail::mpi::open_local_device(ranks));
}

/// What one rank did in a `migrate`. Records that stayed count as neither.
struct migration {
  std::size_t sent = 0;      ///< Records that left this rank.
  std::size_t received = 0;  ///< Records that came to it.
};

/// Sends each record to the rank that an integer field or computed value names. Arrivals, and then
/// the last records, fill the places of those that left; all others keep their index.
template <detail::algorithm::any_container Container, class... Destination>
migration migrate(MPI_Comm ranks, Container& records, const Destination&... destination) {
  const auto key = detail::algorithm::follow<typename Container::value_type>(destination...);
  static_assert(detail::algorithm::integer_like<typename decltype(key)::type>,
                "clsoa: a destination must be an integer; clsoa::computed<int> can work one out");
  const auto [sent, received] = detail::mpi::migrate(ranks, detail::access::core(records), key.at);
  return {sent, received};
}

/// Which of each rank's records have ghost copies on which ranks.
///
/// The plan holds indices, so it serves any container of the same size and order, and must be made
/// again after a sort or a migration. Copies are cheap. The communicator must outlive its last use.
class halo {
 public:
  /// `destinations` is an integer or a vector of them, such as `computed<int2>`. Each lane names a
  /// rank that gets a ghost of the record, which may be this one, or is -1. No record moves yet.
  template <detail::algorithm::any_container Container, class... Destinations>
  halo(MPI_Comm ranks, const Container& owned, const Destinations&... destinations)
      : core_(detail::mpi::plan_halo(
            ranks, detail::access::core(owned),
            detail::algorithm::follow<typename Container::value_type>(destinations...).at)) {}

  /// A move is a copy, so that no plan is ever empty.
  halo(const halo&) = default;
  halo& operator=(const halo&) = default;
  ~halo() = default;

  /// How many ghosts this rank holds.
  [[nodiscard]] std::size_t ghost_count() const noexcept {
    return detail::mpi::ghost_count(*core_);
  }

  /// Resizes `ghosts` to `ghost_count()`, and copies these fields from their owners; none means
  /// whole records. The other fields keep their values, or in new records are zero. Ghosts lie in
  /// order of their owner's rank, then its index.
  template <detail::algorithm::any_container Owned,
            detail::algorithm::container_of<typename Owned::value_type> Ghosts>
  void refresh(const Owned& owned, Ghosts& ghosts,
               std::initializer_list<field_ref<typename Owned::value_type>> fields = {}) const {
    detail::mpi::refresh(*core_, detail::access::core(owned), detail::access::core(ghosts),
                         detail::mpi::members_of(fields));
  }

  /// Adds these fields of each ghost to its owner's, in order of the ghosts' ranks; none means all.
  /// The ghosts keep their values.
  template <detail::algorithm::any_container Ghosts,
            detail::algorithm::container_of<typename Ghosts::value_type> Owned>
  void accumulate(const Ghosts& ghosts, Owned& owned,
                  std::initializer_list<field_ref<typename Ghosts::value_type>> fields = {}) const {
    detail::mpi::accumulate(*core_, detail::access::core(ghosts), detail::access::core(owned),
                            detail::mpi::members_of(fields));
  }

 private:
  std::shared_ptr<const detail::mpi::halo_plan> core_;
};

/// Replaces the root's `to` with every rank's `from`, in order of rank. On other ranks `to` is left
/// alone. `to` may be `from`.
template <detail::algorithm::any_container From,
          detail::algorithm::container_of<typename From::value_type> To>
void gather(MPI_Comm ranks, const From& from, To& to, int root = 0) {
  detail::mpi::gather(ranks, detail::access::core(from), detail::access::core(to), root);
}

/// Replaces each rank's `to` with its run of the root's `from`. The runs are in order of rank, and
/// the first `from.size() % ranks` are one record longer. `to` may be `from`.
template <detail::algorithm::any_container From,
          detail::algorithm::container_of<typename From::value_type> To>
void scatter(MPI_Comm ranks, const From& from, To& to, int root = 0) {
  detail::mpi::scatter(ranks, detail::access::core(from), detail::access::core(to), root);
}

/// `clsoa::reduce` over the records of all ranks, each of which gets the same bits:
/// `reduce(ranks, lights, &Light::intensity, sum)`. `min` and `max` need a record on some rank.
template <detail::algorithm::any_container Container, class... FieldThenOperation>
[[nodiscard]] auto reduce(MPI_Comm ranks, const Container& records,
                          const FieldThenOperation&... what) {
  return detail::mpi::reduce_over(ranks, detail::access::core(records),
                                  detail::algorithm::cursor<typename Container::value_type>(),
                                  what...);
}

}  // namespace clsoa::mpi
