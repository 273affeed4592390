// Plain OpenCL, with the usual bug: Particle is 28 bytes here and 48 in the kernel.

#include "own_queue.hpp"

struct Vec3 {
  float x, y, z;
};
struct Particle {
  Vec3 pos, vel;
  float mass;
};

int main() try {
  std::vector<Particle> particles;
  particles.reserve(1000);
  for (int i = 0; i < 1000; ++i) particles.push_back({{float(i), 0, 0}, {2, 0, 0}, 1});

  const cl::CommandQueue queue = open_queue();
  const cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(), kernel_source(), true);
  cl::Kernel drift(program, "drift");

  // The kernel would overrun a buffer of the host's size, so this one has room to spare.
  const std::size_t bytes = particles.size() * sizeof(Particle);
  const cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, 2 * bytes);
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, particles.data());
  drift.setArg(0, buffer);
  drift.setArg(1, 0.5F);
  queue.enqueueNDRangeKernel(drift, cl::NullRange, particles.size());
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, particles.data());

  return count_misplaced(particles.data(), 1000) > 0 ? 0 : 1;  // It succeeds by showing the bug.
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
