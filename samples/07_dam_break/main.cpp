// A dam break: a column of water collapses in a closed tank. Run it alone, or under mpirun.

#include "picture.hpp"
#include "simulation.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* usage =
    "usage: 07_dam_break [--particles 7000] [--seconds 1] [--frames dam_break_frames] [--compare]\n"
    "--frames names the folder for the pictures, 20 for each simulated second.\n"
    "--compare runs it again on one rank, and checks that the particles end in the same places.";

// Ranks add up a particle's neighbours in other orders, so the results differ by rounding. Splashes
// amplify that, and this holds only until the water hits the far wall, soon after 0.35 s.
constexpr float tolerance_in_spacings = 0.01F;

struct settings {
  double particles = 7000;
  double seconds = 1;
  std::filesystem::path frames = "dam_break_frames";
  bool compare = false;
  bool help = false;
};

double positive(const std::string& option, const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end == '\0' && value > 0 && value <= 1e9) return value;
  throw std::invalid_argument(option + " needs a number above 0 and up to 1e9, not \"" + text +
                              '"');
}

settings parse(const std::vector<std::string>& arguments) {
  settings chosen;
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    const std::string& option = *each;
    const auto value = [&] {
      if (++each == arguments.end()) throw std::invalid_argument(option + " needs a value");
      return *each;
    };
    if (option == "--particles") {
      chosen.particles = positive(option, value());
    } else if (option == "--seconds") {
      chosen.seconds = positive(option, value());
    } else if (option == "--frames") {
      chosen.frames = value();
    } else if (option == "--compare") {
      chosen.compare = true;
    } else if (option == "--help") {
      chosen.help = true;
    } else {
      throw std::invalid_argument("unexpected \"" + option + '"');
    }
  }
  return chosen;
}

/// `particles` are in order of id.
void check_none_lost(std::span<const Particle> particles, std::size_t count, const Params& params) {
  const auto within = [](float at, float side) { return at >= 0 && at <= side; };
  for (std::size_t id = 0; id < std::max(count, particles.size()); ++id) {
    if (id >= std::min(count, particles.size()) || particles[id].id != id) {
      throw std::runtime_error("particles were lost or doubled, near id " + std::to_string(id));
    }
    const auto [x, y, z] = particles[id].pos;
    if (!within(x, params.tank.x) || !within(y, params.tank.y) || !within(z, params.tank.z)) {
      throw std::runtime_error("particle " + std::to_string(id) + " has left the tank");
    }
  }
}

void compare_with_one_rank(const clsoa::soa_vector<Particle>& particles, int steps,
                           const Params& params) {
  simulation alone(MPI_COMM_SELF, particles.get_queue(), params);
  while (alone.steps() < steps) alone.step();
  const clsoa::soa_vector<Particle> expected = alone.snapshot();
  check_none_lost(expected.read(), particles.size(), params);

  float farthest = 0;
  for (std::size_t id = 0; id < particles.size(); ++id) {
    const clsoa::float3 a = particles[id].pos;
    const clsoa::float3 b = expected[id].pos;
    farthest = std::max(farthest, std::hypot(a.x - b.x, a.y - b.y, a.z - b.z) / params.spacing);
  }
  std::printf(
      "On one rank every particle ends within %.2g spacings of the same place; "
      "the tolerance is %g\n",
      farthest, tolerance_in_spacings);
  if (farthest > tolerance_in_spacings) throw std::runtime_error("the two runs disagree");
}

void run(const settings& chosen, bool is_root) {
  const clsoa::queue queue = clsoa::mpi::local_queue(MPI_COMM_WORLD);
  const Params params = params_for(static_cast<std::size_t>(chosen.particles));
  const std::size_t count = is_root ? still_water(params).size() : 0;
  if (is_root) {
    std::filesystem::create_directories(chosen.frames);
    std::printf("%zu particles on %s; pictures in %s\n", count, queue.device_name().c_str(),
                chosen.frames.c_str());
  }

  simulation water(MPI_COMM_WORLD, queue, params);
  water.step();
  const float first_energy = water.energy();
  clsoa::soa_vector<Particle> all;
  for (long frame = 0; frame == 0 || water.time() < chosen.seconds; ++frame) {
    const auto started = std::chrono::steady_clock::now();
    while (water.time() < std::min(static_cast<double>(frame) / 20, chosen.seconds)) water.step();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;

    const float energy = water.energy();
    all = water.snapshot();
    if (!is_root) continue;
    std::printf("t = %.2f s  step %6d  energy %5.1f J  (%.2f s)\n", water.time(), water.steps(),
                energy, took.count());
    std::fflush(stdout);
    check_none_lost(all.read(), count, params);
    // A little is stored by compression. Any more means that the steps are unstable.
    if (!(energy < 1.02F * first_energy)) throw std::runtime_error("the water has gained energy");
    char name[32];
    std::snprintf(name, sizeof name, "%04ld.ppm", frame);
    write_picture(chosen.frames / name, all.read(), params);
  }

  if (!is_root) return;
  std::printf("No particle was lost\n");
  if (chosen.compare) compare_with_one_rank(all, water.steps(), params);
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;  // OpenCL drivers have threads, though none calls MPI
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    const settings chosen = parse({argv + 1, argv + argc});
    if (!chosen.help) {
      run(chosen, rank == 0);
    } else if (rank == 0) {
      std::puts(usage);
    }
  } catch (const std::invalid_argument& mistake) {
    if (rank == 0) std::fprintf(stderr, "07_dam_break: %s\n%s\n", mistake.what(), usage);
    status = 2;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "07_dam_break: %s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);  // the others may be waiting for this rank
  }
  MPI_Finalize();
  return status;
}
