#pragma once

#include <clsoa/clsoa.hpp>
#include <clsoa/mpi.hpp>

#include <cstddef>
#include <cstdint>

/// How fast a particle's velocity and density change.
struct Rates {
  clsoa::float3 accel;
  float compression;
};

struct Particle {
  clsoa::float3 pos, vel;
  float density;
  Rates rates, last_rates;
  std::uint32_t cell, id;
};

/// Neighbours are gathered, so each float rides in the spare lane of a vector that is read with it.
template <>
struct clsoa::record_traits<Particle> {
  static constexpr auto options =
      clsoa::options(clsoa::together(&Particle::pos, &Particle::density),
                     clsoa::together(&Particle::vel, &Particle::id),
                     clsoa::together(&Particle::rates), clsoa::together(&Particle::last_rates));
};

/// In metres, kilograms and seconds. y is up, and the water starts at the wall where x is 0.
struct Params {
  clsoa::float3 tank{1.6F, 1.0F, 0.3F};
  clsoa::float3 water{0.6F, 0.6F, 0.3F};
  float gravity = 9.81F;
  float rest_density = 1000;
  float sound_speed = 30;  // far below water's, for longer steps; density still varies by only 1%
  float spacing = 0;
  float mass = 0;
  float reach = 0;  // of a particle
  clsoa::float3 cell_size{};
  clsoa::int3 cells{};

  [[nodiscard]] std::size_t cell_count() const {
    return std::size_t{1} * cells.x * cells.y * cells.z;
  }
};

/// For about this many particles, and at least 864.
Params params_for(std::size_t particles);

/// The column of water at rest, with ids that count from 0.
clsoa::soa_vector<Particle> still_water(const Params& params);

/// Each rank owns the particles in one slab of the tank. All ranks must make every call.
class simulation {
 public:
  simulation(MPI_Comm ranks, const clsoa::queue& queue, const Params& params);

  void step();

  /// On rank 0, every particle in order of id; on the others, none.
  [[nodiscard]] clsoa::soa_vector<Particle> snapshot() const;
  /// Kinetic and potential, in joules.
  [[nodiscard]] float energy() const;

  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] int steps() const { return steps_; }

 private:
  MPI_Comm ranks_;
  int rank_ = 0;
  int last_rank_ = 0;
  float slab_ = 0;
  Params params_;

  clsoa::program program_;
  clsoa::kernel advance_ = program_.kernel("advance");
  clsoa::kernel interact_ = program_.kernel("interact");
  clsoa::soa_vector<Particle> particles_, ghosts_;
  clsoa::soa_vector<std::uint32_t> starts_, ghost_starts_;

  float dt_ = 0;  // so the first step only works out cells and rates
  float last_dt_ = 0;
  double time_ = 0;
  int steps_ = 0;
};
