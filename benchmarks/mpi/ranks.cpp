#include "ranks.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <thread>

namespace bench {
namespace {

/// It surrounds the harness's main().
struct mpi_lifetime {
  mpi_lifetime() noexcept {
    int threading = 0;
    int count = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (count != 2) {
      std::cerr << "These benchmarks need two ranks: scripts/on_ranks 2 clsoa_bench_mpi\n";
      MPI_Abort(MPI_COMM_WORLD, 2);
    }
    if (rank() == 0) return;
    std::cout.setstate(std::ios::badbit);
    std::cerr.setstate(std::ios::badbit);
  }
  ~mpi_lifetime() { MPI_Finalize(); }
} const lifetime;

}  // namespace

int rank() {
  int result = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &result);
  return result;
}

double time_on_both(const std::function<void()>& work) {
  clsoa::default_queue().finish();
  MPI_Barrier(MPI_COMM_WORLD);
  double time = wall_time(work)();
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

void or_abort(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

void on_first_rank(const std::function<void()>& work) {
  if (rank() == 0) or_abort(work);
  MPI_Request both = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &both);
  for (int done = 0; done == 0; MPI_Test(&both, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace bench
