#include "ranks.hpp"
#include "simulation.hpp"

#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>

#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

namespace compute = boost::compute;

/// The same physics on an array of structs, with none of the steps for other ranks. Boost.Compute
/// sorts only cells and indices, which is faster than giving it the structs.
class struct_simulation {
 public:
  explicit struct_simulation(const Params& params) : params_(params) {
    std::vector<packed> water;
    for (const Particle& each : still_water(params)) {
      water.push_back({each.pos, each.density, each.vel, static_cast<float>(each.id), {}, {}});
    }
    count_ = water.size();
    particles_ = bench::device_buffer(count_ * sizeof(packed), water.data());
    spare_ = bench::device_buffer(count_ * sizeof(packed));
    cells_ = bench::device_buffer(count_ * sizeof(cl_uint));
    order_ = bench::device_buffer(count_ * sizeof(cl_uint));
  }

  void step() {
    advance_(clsoa::at_least(count_), particles_, count_, cells_, order_, params_, dt_, last_dt_);
    const compute::buffer cells(cells_.get());
    const compute::buffer order(order_.get());
    compute::sort_by_key(compute::make_buffer_iterator<cl_uint>(cells, 0),
                         compute::make_buffer_iterator<cl_uint>(cells, count_),
                         compute::make_buffer_iterator<cl_uint>(order, 0), queue_);
    reorder_(clsoa::at_least(4 * count_), particles_, order_, count_, spare_);
    std::swap(particles_, spare_);
    find_starts_(clsoa::at_least(params_.cell_count() + 1), cells_, count_, params_.cell_count(),
                 starts_, next_dt_);
    interact_(clsoa::at_least(count_), particles_, count_, starts_, params_, next_dt_);
    last_dt_ = dt_;
    read(next_dt_, sizeof dt_, &dt_);
  }

  /// Throws unless these particles, in order of id, are where its own are.
  void require_same(std::span<const Particle> others) {
    std::vector<packed> own(count_);
    read(particles_, count_ * sizeof(packed), own.data());
    for (const packed& each : own) {
      const clsoa::float3 other = others[static_cast<std::size_t>(each.id)].pos;
      const float apart =
          std::hypot(each.pos.x - other.x, each.pos.y - other.y, each.pos.z - other.z);
      if (!(apart < 1e-3F * params_.spacing))
        throw std::runtime_error("the dam break and its baseline disagree");
    }
  }

 private:
  struct packed {
    clsoa::float3 pos;
    float density;
    clsoa::float3 vel;
    float id;
    Rates rates, last_rates;
  };

  void read(const cl::Buffer& from, std::size_t size, void* to) {
    queue_.enqueue_read_buffer(compute::buffer(from.get()), 0, size, to);
  }

  Params params_;
  compute::command_queue queue_{clsoa::default_queue().native().get()};
  clsoa::program program_ = clsoa::build_file<Rates, Params>(BENCHMARK_FOLDER "/dam_break.cl");
  clsoa::kernel advance_ = program_.kernel("advance");
  clsoa::kernel reorder_ = program_.kernel("reorder");
  clsoa::kernel find_starts_ = program_.kernel("find_starts");
  clsoa::kernel interact_ = program_.kernel("interact");
  std::size_t count_ = 0;
  cl::Buffer particles_, spare_, cells_, order_;
  cl::Buffer starts_ = bench::device_buffer((params_.cell_count() + 1) * sizeof(cl_uint));
  cl::Buffer next_dt_ = bench::device_buffer(sizeof(float));
  float dt_ = 0;
  float last_dt_ = 0;
};

void compare_steps(benchmark::State& state) {
  const Params params = params_for(bench::on_gpu() ? 1'000'000 : 32'000);
  simulation ours(MPI_COMM_SELF, clsoa::default_queue(), params);
  struct_simulation theirs(params);
  bench::compare(state,
                 {"dam break, one step of " + std::to_string(ours.snapshot().size()) + " particles",
                  "structs, Boost.Compute sort_by_key", bench::speedup(2)},
                 bench::wall_time([&] { ours.step(); }), bench::wall_time([&] { theirs.step(); }));
  theirs.require_same(ours.snapshot().read());
}

void dam_break(benchmark::State& state) {
  bench::on_first_rank([&] { compare_steps(state); });
  if (bench::rank() != 0) state.SkipWithError("only rank 0 runs this");
}
CLSOA_BENCHMARK(dam_break, 51);

}  // namespace
