// ranks [ACTION [RANK]]: rank 0 prints the sum of the ranks' numbers. Before that, RANK performs ACTION.

#include <mpi.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

namespace {

void perform_action(std::string_view action) {
  if (action == "segv") static_cast<void>(std::raise(SIGSEGV));
  if (action == "abort") std::abort();
  if (action == "reject") MPI_Abort(MPI_COMM_WORLD, 11);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int rank_count = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  if (argc > 2 && std::to_string(rank) == argv[2]) perform_action(argv[1]);
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::cout << rank_count << " ranks, sum " << sum << '\n';
  MPI_Finalize();
}
