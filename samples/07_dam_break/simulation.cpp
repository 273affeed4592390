#include "simulation.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

using clsoa::arg;
using clsoa::computed;

Params params_for(std::size_t particles) {
  Params p;
  // The water is twice as wide and high as it is deep. No particle may reach two opposite walls.
  const float across = std::max(6.F, std::round(std::cbrt(static_cast<float>(particles) / 4)));
  p.spacing = p.water.z / across;
  p.mass = p.rest_density * p.spacing * p.spacing * p.spacing;
  p.reach = 2.6F * p.spacing;
  // A row of cells along z is searched as one run, so thin cells there only trim its ends.
  p.cell_size = {p.reach, p.reach, p.reach / 4};
  const auto cells = [](float side, float size) {
    return static_cast<int>(std::ceil(side / size));
  };
  p.cells = {cells(p.tank.x, p.cell_size.x), cells(p.tank.y, p.cell_size.y),
             cells(p.tank.z, p.cell_size.z)};
  return p;
}

clsoa::soa_vector<Particle> still_water(const Params& p) {
  const auto at = [&](int k) { return (static_cast<float>(k) + 0.5F) * p.spacing; };
  clsoa::soa_vector<Particle> water;
  for (int x = 0; at(x) < p.water.x; ++x) {
    for (int y = 0; at(y) < p.water.y; ++y) {
      for (int z = 0; at(z) < p.water.z; ++z) {
        const float pressure = p.rest_density * p.gravity * (p.water.y - at(y));
        Particle particle{};
        particle.pos = {at(x), at(y), at(z)};
        particle.density = p.rest_density + pressure / (p.sound_speed * p.sound_speed);
        particle.id = static_cast<std::uint32_t>(water.size());
        water.push_back(particle);
      }
    }
  }
  return water;
}

simulation::simulation(MPI_Comm ranks, const clsoa::queue& queue, const Params& params)
    : ranks_(ranks),
      params_(params),
      program_(clsoa::build_file<Particle, Params>(queue, DAM_BREAK_FOLDER "/kernels.cl")),
      particles_(queue),
      ghosts_(queue) {
  int count = 0;
  MPI_Comm_size(ranks, &count);
  MPI_Comm_rank(ranks, &rank_);
  last_rank_ = count - 1;
  slab_ = params.tank.x / static_cast<float>(count);
  if (slab_ < params.reach) {
    throw std::runtime_error(
        "a particle would reach past the next rank's slab; "
        "use more particles or fewer ranks");
  }
  // Any split will do, since the first step sends each particle to its slab.
  clsoa::mpi::scatter(ranks, rank_ == 0 ? still_water(params) : particles_, particles_);
}

void simulation::step() {
  advance_(clsoa::at_least(particles_.size()), particles_, params_, dt_, last_dt_);
  time_ += dt_;
  ++steps_;

  const computed<int> owner("min((int)(r.pos.x / slab), last)", arg("slab", slab_),
                            arg("last", last_rank_));
  clsoa::mpi::migrate(ranks_, particles_, owner);
  clsoa::bin(particles_, starts_, params_.cell_count(), &Particle::cell);

  // The ranks on either side get ghosts of the particles that theirs can reach.
  const computed<clsoa::int2> onlookers(
      "(int2)(r.pos.x < rank * slab + reach ? rank - 1 : -1,"
      "       r.pos.x > (rank + 1) * slab - reach && rank < last ? rank + 1 : -1)",
      arg("rank", rank_), arg("last", last_rank_), arg("slab", slab_), arg("reach", params_.reach));
  const clsoa::mpi::halo halo(ranks_, particles_, onlookers);
  halo.refresh(particles_, ghosts_,
               {&Particle::pos, &Particle::vel, &Particle::density, &Particle::cell});
  clsoa::bin(ghosts_, ghost_starts_, params_.cell_count(), &Particle::cell);

  interact_(clsoa::at_least(particles_.size()), particles_, starts_, ghosts_, ghost_starts_,
            params_);

  // In one step neither sound nor any particle may cross much of the reach.
  const computed<float> longest_step(
      "0.15f * fmin(reach / (sound + length(r.vel)), sqrt(2 * reach / length(r.rates.accel)))",
      arg("reach", params_.reach), arg("sound", params_.sound_speed));
  last_dt_ = std::exchange(dt_, clsoa::mpi::reduce(ranks_, particles_, longest_step, clsoa::min));
}

clsoa::soa_vector<Particle> simulation::snapshot() const {
  clsoa::soa_vector<Particle> all(particles_.get_queue());
  clsoa::mpi::gather(ranks_, particles_, all);
  clsoa::sort(all, &Particle::id);
  return all;
}

float simulation::energy() const {
  const computed<float> per_kilogram("dot(r.vel, r.vel) / 2 + g * r.pos.y",
                                     arg("g", params_.gravity));
  return params_.mass * clsoa::mpi::reduce(ranks_, particles_, per_kilogram, clsoa::sum);
}
