#include "mpi/collective.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/runtime.hpp"
#include "system/process.hpp"

#include <clsoa/detail/mpi_core.hpp>

namespace clsoa::detail::mpi {

runtime_ptr open_local_device(MPI_Comm ranks) {
  const collective call(ranks, "mpi::local_queue");
  call.begin([] { return announcement(); });

  MPI_Comm node = MPI_COMM_NULL;
  int turn = 0;
  check_mpi(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  check_mpi(MPI_Comm_rank(node, &turn), "MPI_Comm_rank");
  check_mpi(MPI_Comm_free(&node), "MPI_Comm_free");

  runtime_ptr opened;
  call.step([&] {
    opened = open_device(
        share_device(list_devices(), environment("CLSOA_DEVICE"), static_cast<std::size_t>(turn))
            .id);
  });
  return opened;
}

}  // namespace clsoa::detail::mpi
