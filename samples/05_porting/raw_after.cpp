// The same program with clsoa. It keeps its program, its kernel and its other arguments.

#include "own_queue.hpp"

#include <clsoa/clsoa.hpp>

struct Vec4 {
  float x, y, z, unused;
};
struct Particle {
  Vec4 pos, vel;
  float mass, padding[3];
};

int main() try {
  const cl::CommandQueue opened = open_queue();
  cl_command_queue queue = opened.get();
  cl_context context = opened.getInfo<CL_QUEUE_CONTEXT>().get();
  const std::string text = kernel_source();
  const char* source = text.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "drift", nullptr);

  const size_t count = 1000;
  clsoa::soa_vector<Particle> particles(count);
  for (size_t i = 0; i < count; ++i) particles[i] = {{float(i), 0, 0, 0}, {2, 0, 0, 0}, 1, {}};

  const float dt = 0.25F;
  clSetKernelArg(kernel, 1, sizeof(dt), &dt);
  clsoa::kernel drift{clsoa::queue(queue), kernel};
  drift.set_arg(0, particles);
  for (int step = 0; step < 2; ++step) {
    drift.enqueue(count);
  }
  const int misplaced = count_misplaced(particles.data(), count);

  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return misplaced == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
