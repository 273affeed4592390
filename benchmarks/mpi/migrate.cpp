#include "ranks.hpp"

#include <clsoa/mpi.hpp>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Traveller {
  clsoa::float3 pos, color;
  float intensity;
  int rank;
};

namespace {

// Picks about `per_mille` of each thousand records, at random. Both sides run it outside their
// time.
constexpr const char* choice_source = R"(
  int destination(uint i, uint round, uint per_mille, int here) {
    uint hash = (i + round * 0x632BE5ABu + here * 0x1B873593u) * 0x9E3779B1u;
    hash = (hash ^ hash >> 15) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return mul_hi(hash, 1000u) < per_mille ? 1 - here : here;
  }
  kernel void in_column(global int* ranks, uint round, uint per_mille, int here) {
    ranks[get_global_id(0)] = destination(get_global_id(0), round, per_mille, here);
  }
  kernel void in_structs(global int* words, uint round, uint per_mille, int here) {
    words[8 * get_global_id(0) + 7] = destination(get_global_id(0), round, per_mille, here);
  })";

/// An array of structs that migrates by way of the host, as fast as that can be done: through
/// pinned memory, with this rank's half of the cores to search it, and moving only the records that
/// travel.
class host_migration {
 public:
  host_migration(std::size_t count, std::size_t capacity)
      : count_(count),
        device_(bench::device_buffer(capacity * sizeof(Traveller))),
        pinned_(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_ALLOC_HOST_PTR},
                capacity * sizeof(Traveller)),
        host_(static_cast<Traveller*>(queue_.enqueueMapBuffer(
            pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, capacity * sizeof(Traveller)))),
        parts_(std::max(std::thread::hardware_concurrency() / 2, 1U)) {
    if (host_ == nullptr) throw std::runtime_error("the baseline could not pin its records");
  }
  host_migration(const host_migration&) = delete;
  host_migration& operator=(const host_migration&) = delete;
  ~host_migration() { queue_.enqueueUnmapMemObject(pinned_, host_); }

  [[nodiscard]] const cl::Buffer& buffer() const { return device_; }
  /// As they were uploaded last.
  [[nodiscard]] std::span<const Traveller> records() const { return {host_, count_}; }

  void run() {
    bench::require_success(
        queue_.enqueueReadBuffer(device_, CL_TRUE, 0, records().size_bytes(), host_));
    in_parallel([&, here = bench::rank()](part& own, std::size_t k) {
      own.holes.clear();
      own.out.clear();
      const std::size_t end = count_ * (k + 1) / parts_.size();
      for (std::size_t i = count_ * k / parts_.size(); i < end; ++i) {
        if (host_[i].rank == here) continue;
        own.holes.push_back(i);
        own.out.push_back(host_[i]);
      }
    });
    for (part& each : parts_) exchange(each);
    in_parallel([&](part& own, std::size_t /*k*/) {
      for (; !own.in.empty() && !own.holes.empty(); own.in.pop_back(), own.holes.pop_back()) {
        host_[own.holes.back()] = own.in.back();
      }
    });
    // From the back, so that no hole is filled with another.
    for (auto each = parts_.rbegin(); each != parts_.rend(); ++each) {
      for (auto hole = each->holes.rbegin(); hole != each->holes.rend(); ++hole)
        host_[*hole] = host_[--count_];
    }
    for (const part& each : parts_) {
      for (const Traveller& arrival : each.in) host_[count_++] = arrival;
    }
    bench::require_success(
        queue_.enqueueWriteBuffer(device_, CL_TRUE, 0, records().size_bytes(), host_));
  }

 private:
  /// One thread's run of the records.
  struct alignas(128) part {
    std::vector<std::size_t> holes;
    std::vector<Traveller> out, in;
  };

  template <class Work>
  void in_parallel(Work work) {
    std::vector<std::jthread> threads;
    for (std::size_t k = 1; k < parts_.size(); ++k)
      threads.emplace_back([&, k] { work(parts_[k], k); });
    work(parts_[0], 0);
  }

  static void exchange(part& own) {
    const int other = 1 - bench::rank();
    const auto sent = static_cast<int>(std::span(own.out).size_bytes());
    int received = 0;
    MPI_Sendrecv(&sent, 1, MPI_INT, other, 0, &received, 1, MPI_INT, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    own.in.resize(received / sizeof(Traveller));
    MPI_Sendrecv(own.out.data(), sent, MPI_BYTE, other, 0, own.in.data(), received, MPI_BYTE, other,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  cl::CommandQueue queue_ = clsoa::default_queue().native();
  std::size_t count_;
  cl::Buffer device_;
  cl::Buffer pinned_;
  Traveller* host_;
  std::vector<part> parts_;
};

void compare_migrations(benchmark::State& state, unsigned per_mille) {
  const int power = bench::on_gpu() ? 24 : 21;
  const std::size_t count = std::size_t{1} << power;
  const std::size_t capacity = count + count / 16;
  const int here = bench::rank();
  clsoa::struct_of_arrays<Traveller> ours(count);
  ours.reserve(capacity);
  host_migration theirs(count, capacity);
  ours.join_into(theirs.buffer());

  const clsoa::program choose = clsoa::build<>(choice_source);
  unsigned our_round = 0;
  unsigned their_round = 0;
  const std::string share = per_mille == 1 ? "0.1" : std::to_string(per_mille / 10);
  bench::compare(
      state,
      {"migrate " + share + "% of 2^" + std::to_string(power) + " records on each of two ranks",
       "read back, exchange, upload", per_mille == 10 ? bench::speedup(10) : bench::target()},
      [&] {
        choose.kernel("in_column")(ours.size(), ours.field(&Traveller::rank), our_round++,
                                   per_mille, here);
        return bench::time_on_both(
            [&] { clsoa::mpi::migrate(MPI_COMM_WORLD, ours, &Traveller::rank); });
      },
      [&] {
        choose.kernel("in_structs")(theirs.records().size(), theirs.buffer(), their_round++,
                                    per_mille, here);
        return bench::time_on_both([&] { theirs.run(); });
      });

  const auto at_home =
      static_cast<std::size_t>(std::ranges::count(theirs.records(), here, &Traveller::rank));
  if (at_home != theirs.records().size() || at_home != ours.size() ||
      at_home != clsoa::count_if(ours, "r.rank == here", clsoa::arg("here", here))) {
    throw std::runtime_error("migrate and its baseline disagree");
  }
  clsoa::default_queue().trim();
}

template <unsigned PerMille>
void mpi_migrate(benchmark::State& state) {
  bench::or_abort([&] { compare_migrations(state, PerMille); });
}
CLSOA_BENCHMARK(mpi_migrate<0>, 11);
CLSOA_BENCHMARK(mpi_migrate<1>, 11);
CLSOA_BENCHMARK(mpi_migrate<10>, 21);
CLSOA_BENCHMARK(mpi_migrate<100>, 11);

}  // namespace
