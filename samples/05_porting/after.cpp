// The same program with clsoa. It keeps its structs, queue, program and kernel.

#include "own_queue.hpp"

#include <clsoa/clsoa.hpp>

struct Vec3 {
  float x, y, z;
};
struct Particle {
  Vec3 pos, vel;
  float mass;
};
template <>
struct clsoa::vector_traits<Vec3> : clsoa::vector_of<float, 3> {};

constexpr const char* source = R"(
  kernel void drift(SOA_PARAMS(Particle, particles), float dt) {
    SOA_VIEW(Particle, particles);
    size_t i = get_global_id(0);
    particles.pos[i] += particles.vel[i] * dt;
  })";

int main() try {
  clsoa::soa_vector<Particle> particles;
  particles.reserve(1000);
  for (int i = 0; i < 1000; ++i) particles.push_back({{float(i), 0, 0}, {2, 0, 0}, 1});

  const cl::CommandQueue queue = open_queue();
  const clsoa::queue adopted(queue);
  const cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(), clsoa::prelude<Particle>() + source,
                            true);
  cl::Kernel drift(program, "drift");

  clsoa::set_args(drift, 0, particles, 0.5F);
  queue.enqueueNDRangeKernel(drift, cl::NullRange, particles.size());

  return count_misplaced(particles) == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
