// Two ranks swap records, and each must end with those that name it.

#include <clsoa/mpi.hpp>
#include <clsoa/soa_vector.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  clsoa::soa_vector<int> homes{0, 1, 1};
  clsoa::mpi::migrate(MPI_COMM_WORLD, homes);
  const bool arrived = homes == clsoa::soa_vector<int>(rank == 0 ? 2 : 4, rank);
  MPI_Finalize();
  return arrived ? 0 : 1;
}
