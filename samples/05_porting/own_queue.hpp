#pragma once

// The parts of the programs that porting leaves alone.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD  // Otherwise cl::Program asks for OpenCL C 2.0.
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

inline std::string kernel_source() {
  std::ifstream file(SAMPLE_FOLDER "/drift.cl");
  return {std::istreambuf_iterator<char>(file), {}};
}

inline cl::CommandQueue open_queue() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type :
       {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (const cl::Platform& platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform(), type, 1, &device, nullptr) != CL_SUCCESS) continue;
      // On Intel's CPU runtime, a queue does not keep its context valid.
      static const cl::Context context{cl::Device(device)};
      return {context, cl::Device(device)};
    }
  }
  throw cl::Error(CL_DEVICE_NOT_FOUND, "no OpenCL device");
}

/// Particle i started at x = i with a speed of 2, half a second ago.
template <class Particle>
int count_misplaced(const Particle* particles, int count) {
  int misplaced = 0;
  for (int i = 0; i < count; ++i) misplaced += particles[i].pos.x != float(i + 1);
  std::printf("%d of %d particles are in the wrong place\n", misplaced, count);
  return misplaced;
}
