// clsoa-replay CAPTURE FOLDER WARP LAUNCH... runs some launches of one kernel. clsoa-profile starts
// it under Oclgrind, so that nothing a kernel does can harm the report. FOLDER is for its own use.

#include "capture.hpp"
#include "replay_source.hpp"
#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <cstdio>

namespace clsoa::profiler {
namespace {

class replayer {
 public:
  replayer() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "finding Oclgrind");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "finding Oclgrind");
    context_ =
        create("creating a context", clCreateContext, nullptr, 1U, &device_, nullptr, nullptr);
    queue_ = create("creating a queue", clCreateCommandQueue, context_.get(), device_,
                    cl_command_queue_properties{0});
  }

  void build(const captured_program& program, const std::string& folder) {
    const std::string source = unpack(program, folder);
    const char* text = source.c_str();
    program_ =
        create("creating a program", clCreateProgramWithSource, context_.get(), 1U, &text, nullptr);
    if (clBuildProgram(program_.get(), 1, &device_, portable_options(program.options).c_str(),
                       nullptr, nullptr) != CL_SUCCESS) {
      const auto log = query<std::string>(clGetProgramBuildInfo, program_.get(), device_,
                                          cl_program_build_info{CL_PROGRAM_BUILD_LOG});
      throw error("Oclgrind cannot build it:\n" + in_users_terms(log, program, folder));
    }
  }

  void run(const std::string& path, std::size_t index, std::size_t warp) const {
    const capture file(path, false);
    const captured_launch& launch = file.launches.at(index);
    const handle<cl_kernel> kernel =
        create("creating the kernel", clCreateKernel, program_.get(), launch.kernel.c_str());
    // Equal contents are stored once, so each buffer has a mapping of its own to write to.
    std::vector<capture> mappings;
    std::vector<handle<cl_mem>> buffers;
    for (const std::size_t ordinal : launch.buffers) {
      const std::span bytes = mappings.emplace_back(path, false).contents[ordinal];
      buffers.push_back(create("creating a buffer", clCreateBuffer, context_.get(),
                               cl_mem_flags{CL_MEM_USE_HOST_PTR}, bytes.size(), bytes.data()));
    }
    cl_uint next = 0;
    const auto set = [&](std::size_t size, const void* value) {
      check(clSetKernelArg(kernel.get(), next++, size, value), "setting an argument");
    };
    for (const captured_parameter& each : launch.parameters) {
      if (each.kind == parameter_kind::image)
        throw error("images and samplers are not captured; use --simulate");
      if (each.kind == parameter_kind::value) {
        set(each.value.size(), each.value.data());
      } else if (each.kind == parameter_kind::local) {
        set(each.local_size, nullptr);
      } else {
        cl_mem buffer = each.kind == parameter_kind::null ? nullptr : buffers.at(each.buffer).get();
        set(sizeof(cl_mem), &buffer);
      }
    }
    const extent local =
        launch.local == extent{} ? likely_group(launch.global, warp) : launch.local;
    // Oclgrind lists every group before the plugin can choose.
    constexpr std::uint64_t most_groups = std::uint64_t{1} << 26;
    if (volume(launch.global) / volume(local) > most_groups)
      throw error(concat("it has more than ", most_groups, " work-groups"));
    check(
        clEnqueueNDRangeKernel(queue_.get(), kernel.get(), static_cast<cl_uint>(launch.dimensions),
                               file.details[index].offset.data(), launch.global.data(),
                               local.data(), 0, nullptr, nullptr),
        "launching");
    check(clFinish(queue_.get()), "running the kernel");
  }

 private:
  cl_device_id device_ = nullptr;
  handle<cl_context> context_;
  handle<cl_command_queue> queue_;
  handle<cl_program> program_;
};

void replay(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) throw error("this program is a part of clsoa-profile; run that");
  const capture file(arguments[0], false);
  replayer simulator;
  simulator.build(file.programs[file.launches.at(std::stoul(arguments[3])).program], arguments[1]);
  for (const std::string& index : std::span(arguments).subspan(3))
    simulator.run(file.path, std::stoul(index), std::stoul(arguments[2]));
}

}  // namespace
}  // namespace clsoa::profiler

int main(int argc, char** argv) {
  try {
    clsoa::profiler::replay({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    (void)std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
