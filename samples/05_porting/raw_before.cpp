// A program in the manner of C, with malloc and raw handles.

#include "own_queue.hpp"

#include <cstdlib>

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
  auto* particles = (Particle*)malloc(count * sizeof(Particle));
  for (size_t i = 0; i < count; ++i) particles[i] = {{float(i), 0, 0, 0}, {2, 0, 0, 0}, 1, {}};

  const float dt = 0.25F;
  clSetKernelArg(kernel, 1, sizeof(dt), &dt);
  cl_mem buffer =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(Particle), particles, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  for (int step = 0; step < 2; ++step) {
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(Particle), particles, 0, nullptr,
                      nullptr);
  const int misplaced = count_misplaced(particles, count);

  free(particles);
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return misplaced == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
