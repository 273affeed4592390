#pragma once

#include <clsoa/detail/container.hpp>

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::mpi {

/// A number of records for each rank.
using rank_counts = std::vector<std::size_t>;

/// Over the ranks below `end`.
inline std::size_t total_before(const rank_counts& counts, std::size_t end) {
  return std::accumulate(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(end),
                         std::size_t{0});
}
inline std::size_t total(const rank_counts& counts) { return total_before(counts, counts.size()); }

/// For communicators whose error handler returns.
void check_mpi(int code, std::string_view call);

/// What a rank tells the others as a call begins.
struct announcement {
  std::string subject;  ///< What the call is about. It must be the same on all ranks.
  rank_counts counts;
};

/// One call on all ranks. Whatever can fail on one rank alone goes within a step, which then fails
/// on all. Only collective MPI calls are made, so no message can meet one of the program's.
class collective {
 public:
  /// Throws clsoa::error if MPI is not running, this thread may not call it, or the communicator
  /// will not do. `sent` is the container whose records the call sends, if there is one.
  collective(MPI_Comm ranks, std::string_view name, const container* sent = nullptr);

  [[nodiscard]] MPI_Comm ranks() const noexcept { return ranks_; }
  [[nodiscard]] std::size_t rank() const noexcept { return rank_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// Whether any rank keeps the padding of the records that it sends as data.
  [[nodiscard]] bool keeps_padding() const noexcept { return keeps_padding_; }

  /// The first step. Returns what each rank counted for this one.
  rank_counts begin(const std::function<announcement()>& work) const;
  void step(const std::function<void()>& work) const;

 private:
  struct outcome;

  [[nodiscard]] std::string text_of(std::size_t sender, std::string own) const;
  [[noreturn]] void fail(std::size_t failed_rank, const outcome& own) const;

  MPI_Comm ranks_;
  std::string_view name_;
  std::size_t rank_ = 0;
  std::size_t size_ = 0;
  bool keeps_padding_ = false;
};

}  // namespace clsoa::detail::mpi
