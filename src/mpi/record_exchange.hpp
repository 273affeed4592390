#pragma once

#include "algorithm/algorithm_context.hpp"
#include "mpi/rows.hpp"
#include "runtime/pinned_pool.hpp"

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace clsoa::detail::mpi {

/// Where records lie in their columns: the k-th at `list[first + k]`, or with no list `first + k`.
struct places {
  std::size_t first = 0;
  cl_mem list = nullptr;

  [[nodiscard]] places after(std::size_t count) const { return {first + count, list}; }
};

using container_list = std::initializer_list<const container*>;

enum class arrival : bool { overwrites, adds };

/// Some fields of some records, on their way from this rank's columns to other ranks' and back.
/// They pass through a window of device memory, so no buffer need hold a whole message.
class record_exchange {
 public:
  /// On the queue of these containers, which hold one type. No members means whole records.
  record_exchange(const collective& call, container_list containers,
                  std::span<const byte_range> members = {}, arrival how = arrival::overwrites);

  [[nodiscard]] const algorithm::algorithm_context& context() const noexcept { return context_; }
  [[nodiscard]] const row_format& format() const noexcept { return format_; }

  /// The layout in which to read or write a container.
  [[nodiscard]] const device_layout& layout_of(const container& records) const;
  /// The columns of `layout` that hold the fields which travel.
  [[nodiscard]] std::vector<std::size_t> columns_in(const device_layout& layout) const;

  /// Makes room for the rows that leave, which `load` then fills in order of rank.
  void reserve_outgoing(rank_counts counts);
  /// Returns once the rows are on the host.
  void load(const container& from, places where, std::size_t count);
  /// Gets all that the calls below need, so that only a fault of the device can stop them.
  void expect(rank_counts counts);

  /// Collective.
  void exchange(const collective& call) const;

  /// Writes the next `count` rows that arrived. Places that are added to must be listed, and
  /// ascend.
  void unload(const device_columns& to, places where, std::size_t count);
  /// For records that stay on this rank, in one layout. A listed target of UINT_MAX is skipped.
  void copy(const device_columns& from, places source, const device_columns& to, places target,
            std::size_t count) const;

 private:
  [[nodiscard]] std::size_t window_rows() const;
  void open_window(std::size_t rows);

  algorithm::algorithm_context context_;
  row_format format_;
  std::vector<algorithm::group_kernel> copiers_;  ///< One for each part; likewise the next.
  std::vector<algorithm::group_kernel> writers_;
  algorithm::scratch window_;
  rank_counts out_counts_;
  rank_counts in_counts_;
  pinned_pool::loan out_;
  pinned_pool::loan in_;
  std::size_t loaded_ = 0;
  std::size_t unloaded_ = 0;
};

/// `assign_holes` of kernels/record_exchange.cl.
algorithm::group_kernel hole_assigner(const algorithm::algorithm_context& context);

}  // namespace clsoa::detail::mpi
