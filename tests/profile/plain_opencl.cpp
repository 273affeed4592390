// A program that knows nothing of clsoa, and leaves its work-groups to the driver.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstddef>

#ifdef LOADS_AT_RUN_TIME
#include <dlfcn.h>
#define CALL(name) \
  reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))
#else
#define CALL(name) name
#endif

int main() {
  const char* source = R"(typedef struct { float3 pos, color; float intensity; int id; } Light;
    kernel void dim(global Light* lights, float factor) {
      lights[get_global_id(0)].intensity *= factor;
    })";
  constexpr std::size_t count = 4096;
  constexpr std::size_t floats_each = 12;
  static std::array<float, count * floats_each> lights;
  lights.fill(64);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  CALL(clGetPlatformIDs)(1, &platform, nullptr);
  CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = CALL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, nullptr);
  cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  CALL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr);
  cl_kernel dim = CALL(clCreateKernel)(program, "dim", nullptr);
  cl_mem buffer =
      CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof(lights), lights.data(), nullptr);
  const float factor = 0.5F;
  CALL(clSetKernelArg)(dim, 0, sizeof(cl_mem), &buffer);
  CALL(clSetKernelArg)(dim, 1, sizeof(factor), &factor);
  for (int k = 0; k < 3; ++k)
    CALL(clEnqueueNDRangeKernel)(queue, dim, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  CALL(clEnqueueReadBuffer)
  (queue, buffer, CL_TRUE, 0, sizeof(lights), lights.data(), 0, nullptr, nullptr);

  // Any failure above shows here.
  for (std::size_t k = 0; k < count; ++k) {
    if (lights[k * floats_each + 8] != 8) return 1;
  }
}
