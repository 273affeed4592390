#pragma once

// The part of the program that porting leaves alone.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD  // Otherwise cl::Program asks for OpenCL C 2.0.
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdio>
#include <vector>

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
template <class Particles>
int count_misplaced(const Particles& particles) {
  int misplaced = 0;
  float expected = 1;
  for (const auto& particle : particles) misplaced += particle.pos.x != expected++;
  std::printf("%d of %zu particles are in the wrong place\n", misplaced, particles.size());
  return misplaced;
}
