#include "mpi/collective.hpp"

#include "layout/device_layout.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <array>
#include <cstdint>
#include <exception>
#include <new>
#include <utility>

namespace clsoa::detail::mpi {

struct collective::outcome {
  explicit outcome(const std::function<void()>& work) {
    try {
      work();
      failed = false;
    } catch (const error& failure) {
      const std::string_view text = failure.what();
      message = text.substr(text.find(' ') + 1);
      status = failure.status();
    } catch (const std::bad_alloc&) {
      message = "the host is out of memory";
      status = CL_OUT_OF_HOST_MEMORY;
    } catch (const std::exception& failure) {
      message = failure.what();
    }
  }

  bool failed = true;
  std::string message;
  cl_int status = CL_SUCCESS;
};

void check_mpi(int code, std::string_view call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw error(concat(call, " failed with ", text.data()));
}

collective::collective(MPI_Comm ranks, std::string_view name, const container* sent)
    : ranks_(ranks), name_(name) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw error(concat(name, ": ", otherwise));
  };
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0,
          "MPI is not running; call this between MPI_Init and MPI_Finalize");
  // The threads of clsoa and of the driver never call MPI, so only the caller's thread matters.
  int level = MPI_THREAD_SINGLE;
  int is_main = 0;
  check_mpi(MPI_Query_thread(&level), "MPI_Query_thread");
  check_mpi(MPI_Is_thread_main(&is_main), "MPI_Is_thread_main");
  require(is_main != 0 || level >= MPI_THREAD_SERIALIZED,
          "only the thread that started MPI may call it; call this there, or start MPI with "
          "MPI_Init_thread and MPI_THREAD_SERIALIZED");
  require(ranks != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  check_mpi(MPI_Comm_test_inter(ranks, &is_inter), "MPI_Comm_test_inter");
  require(is_inter == 0, "this is an intercommunicator; MPI_Intercomm_merge makes an ordinary one");

  int rank = 0;
  int size = 0;
  check_mpi(MPI_Comm_rank(ranks, &rank), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(ranks, &size), "MPI_Comm_size");
  rank_ = static_cast<std::size_t>(rank);
  size_ = static_cast<std::size_t>(size);

  // A type that is no record is refused in the first step, where the other ranks hear of it.
  int keeps = 0;
  const outcome ignored(
      [&] { keeps = sent != nullptr && sent->present_layout().holds_padding ? 1 : 0; });
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &keeps, 1, MPI_INT, MPI_MAX, ranks), "MPI_Allreduce");
  keeps_padding_ = keeps != 0;
}

rank_counts collective::begin(const std::function<announcement()>& work) const {
  announcement own;
  const outcome result([&] { own = work(); });
  own.counts.resize(size_);
  const std::string intent = concat(name_, own.subject.empty() ? "" : " of ", own.subject);

  struct header {
    std::uint64_t failed, intent, count;
  };
  constexpr int words = sizeof(header) / sizeof(std::uint64_t);
  const std::uint64_t hash = std::stoull(digest(intent), nullptr, 16);
  std::vector<header> told(size_);
  std::vector<header> heard(size_);
  for (std::size_t to = 0; to < size_; ++to) told[to] = {result.failed, hash, own.counts[to]};
  check_mpi(
      MPI_Alltoall(told.data(), words, MPI_UINT64_T, heard.data(), words, MPI_UINT64_T, ranks_),
      "MPI_Alltoall");

  for (std::size_t from = 0; from < size_; ++from) {
    if (heard[from].failed != 0) fail(from, result);
  }
  rank_counts counts(size_);
  for (std::size_t from = 0; from < size_; ++from) {
    counts[from] = heard[from].count;
    if (heard[from].intent == heard[0].intent) continue;
    const std::string first = text_of(0, intent);
    throw error(concat("the ranks disagree: rank 0 calls ", first, ", but rank ", from, " calls ",
                       text_of(from, intent)));
  }
  return counts;
}

void collective::step(const std::function<void()>& work) const {
  const outcome result(work);
  const auto own = static_cast<int>(result.failed ? rank_ : size_);
  int first = 0;
  check_mpi(MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, ranks_), "MPI_Allreduce");
  if (std::cmp_less(first, size_)) fail(static_cast<std::size_t>(first), result);
}

std::string collective::text_of(std::size_t sender, std::string own) const {
  const auto root = static_cast<int>(sender);
  auto length = static_cast<int>(own.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, ranks_), "MPI_Bcast");
  own.resize(static_cast<std::size_t>(length));
  check_mpi(MPI_Bcast(own.data(), length, MPI_CHAR, root, ranks_), "MPI_Bcast");
  return own;
}

void collective::fail(std::size_t failed_rank, const outcome& own) const {
  cl_int status = own.status;
  check_mpi(MPI_Bcast(&status, 1, MPI_INT32_T, static_cast<int>(failed_rank), ranks_), "MPI_Bcast");
  throw error(text_of(failed_rank, concat(name_, ", on rank ", rank_, ": ", own.message)), status);
}

}  // namespace clsoa::detail::mpi
