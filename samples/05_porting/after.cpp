// The same program with clsoa. It keeps its structs, its queue and its kernel's text.

#include "own_queue.hpp"

#include <clsoa/clsoa.hpp>

struct Vec3 {
  float x, y, z;
};
struct Particle {
  Vec3 pos, vel;
  float mass;
};

int main() try {
  clsoa::soa_vector<Particle> particles;
  particles.reserve(1000);
  for (int i = 0; i < 1000; ++i) particles.push_back({{float(i), 0, 0}, {2, 0, 0}, 1});

  const cl::CommandQueue queue = open_queue();
  const clsoa::kernel drift = clsoa::build(clsoa::queue(queue), kernel_source()).kernel("drift");

  drift(particles.size(), particles, 0.5F);
  std::fputs(drift.explain().c_str(), stdout);

  return count_misplaced(particles.data(), 1000) == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
