// A program without clsoa that uses what a capture cannot take for granted: `features NAME [FILE]`.
// Each part prints its results, which must be the same under the profiler.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD  // Otherwise cl::Program asks for OpenCL C 2.0.
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

namespace {

constexpr const char* source = R"(
  kernel void add(global int* x) { x[2 * get_global_id(0)] += 1; }
  kernel void paint(write_only image2d_t to) {
    write_imagef(to, (int2)(get_global_id(0), get_global_id(1)), (float4)(1));
  })";

struct setting {
  static constexpr std::size_t count = 8192;
  static constexpr std::size_t bytes = count * sizeof(int);

  cl::Context context{CL_DEVICE_TYPE_ALL};
  cl::CommandQueue queue{context};
  cl::Program program{context, source, true};
  cl::Kernel add{program, "add"};
  std::vector<int> values = std::vector<int>(count, 1);
  cl::Buffer buffer{context, cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes, values.data()};

  std::string file;

  setting() { add.setArg(0, buffer); }

  void launch(const cl::Kernel& kernel, const cl::NDRange& offset = cl::NullRange) const {
    queue.enqueueNDRangeKernel(kernel, offset, 1024);
  }
};

void image(setting& with) {
  const cl::Image2D picture(with.context, CL_MEM_WRITE_ONLY, {CL_RGBA, CL_UNORM_INT8}, 16, 16);
  cl::Kernel paint(with.program, "paint");
  paint.setArg(0, picture);
  with.queue.enqueueNDRangeKernel(paint, cl::NullRange, {16, 16});
  with.queue.enqueueReadImage(picture, CL_TRUE, {0, 0, 0}, {16, 16, 1}, 0, 0, with.values.data());
  std::printf("%x\n", static_cast<unsigned>(with.values[255]));
}

void binary(setting& with) {
  cl::Program loaded(with.context, with.program.getInfo<CL_PROGRAM_DEVICES>(),
                     with.program.getInfo<CL_PROGRAM_BINARIES>());
  loaded.build();
  cl::Kernel add(loaded, "add");
  add.setArg(0, with.buffer);
  with.launch(add);
}

/// A sub-buffer that the host may not read, and a launch with an offset.
void part(setting& with) {
  const cl_buffer_region half{setting::bytes / 2, setting::bytes / 2};
  const cl::Buffer second =
      with.buffer.createSubBuffer(CL_MEM_HOST_NO_ACCESS, CL_BUFFER_CREATE_TYPE_REGION, &half);
  with.add.setArg(0, second);
  with.launch(with.add, 1);
  with.queue.finish();
}

/// A launch on an out-of-order queue waits for the program, and one on another queue for that.
void queues(setting& with) {
  const cl::CommandQueue other(with.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl::UserEvent gate(with.context);
  const std::vector<cl::Event> gates{gate};
  std::vector<cl::Event> first(1);
  other.enqueueNDRangeKernel(with.add, cl::NullRange, 1024, cl::NullRange, &gates, first.data());
  other.flush();
  with.queue.enqueueNDRangeKernel(with.add, cl::NullRange, 1024, cl::NullRange, &first);
  gate.setStatus(CL_COMPLETE);
  first[0].wait();
  cl_ulong time = 0;
  std::printf(
      "%lu %d\n", other.getInfo<CL_QUEUE_PROPERTIES>(),
      clGetEventProfilingInfo(first[0](), CL_PROFILING_COMMAND_END, sizeof(time), &time, nullptr));
}

void refused(setting& with) {
  const std::size_t global = 1 << 24;
  const std::size_t local = global;
  std::printf("%d\n", clEnqueueNDRangeKernel(with.queue(), with.add(), 1, nullptr, &global, &local,
                                             0, nullptr, nullptr));
  with.launch(with.add);
}

void endless(setting& with) {
  for (int frame = 1; frame < 6000; ++frame) {
    with.launch(with.add);
    with.queue.finish();
    if (frame == 10) std::printf("running\n");
    std::fflush(stdout);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// Between two launches it does what a daemon does, and gives the descriptors of open files to its
/// own.
void detach(setting& with) {
  with.launch(with.add);
  with.queue.finish();
  const int own = open(with.file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  for (int descriptor = 3; descriptor < 64; ++descriptor) {
    // A driver's descriptors are spared, since a GPU cannot work without them.
    if (std::filesystem::is_regular_file("/proc/self/fd/" + std::to_string(descriptor)))
      dup2(own, descriptor);
  }
  std::filesystem::current_path("/");
  with.launch(with.add);
  with.queue.finish();
  dprintf(own, "the program's own\n");
}

/// The kernel k of a file, over 2^16 structs of at most 16 floats, and as many results.
void structs(setting& with) {
  constexpr std::size_t records = 1 << 16;
  cl::Kernel kernel(cl::Program(with.context, "#include \"" + with.file + "\"\n", true), "k");
  std::vector<float> numbers(16 * records);
  std::iota(numbers.begin(), numbers.end(), 0.F);
  const cl::Buffer input(with.context, numbers.begin(), numbers.end(), false);
  const cl::Buffer output(with.context, numbers.begin(), numbers.begin() + records, false);
  kernel.setArg(0, input);
  kernel.setArg(1, output);
  with.queue.enqueueNDRangeKernel(kernel, cl::NullRange, records);
  with.queue.finish();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(setting&)> features{
      {"image", image},     {"binary", binary},   {"part", part},       {"queues", queues},
      {"refused", refused}, {"endless", endless}, {"structs", structs}, {"detach", detach}};
  setting with;
  if (argc > 2) with.file = argv[2];
  features.at(argc > 1 ? argv[1] : "")(with);
  with.queue.enqueueReadBuffer(with.buffer, CL_TRUE, 0, setting::bytes, with.values.data());
  std::printf("%d\n", std::accumulate(with.values.begin(), with.values.end(), 0));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "features: %s\n", failure.what());
  return 1;
}
