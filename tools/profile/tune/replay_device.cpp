#include "tune/replay_device.hpp"

#include "profile/serialization.hpp"
#include "profile/source_files.hpp"
#include "replay_source.hpp"
#include "runtime/device_choice.hpp"
#include "schema/text.hpp"
#include "system/process.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace clsoa::profiler {
namespace {

device_candidate device_for(const std::string& captured_name) {
  const std::vector<device_candidate> devices = list_devices();
  const std::string request = environment("CLSOA_DEVICE");
  const auto same = std::ranges::find(devices, captured_name, &device_candidate::name);
  return request.empty() && same != devices.end() ? *same : choose_device(devices, request);
}

/// Without the place, which lies in generated code or in a temporary file.
std::string_view first_error(std::string_view log) {
  for (const std::string_view line : lines_of(log)) {
    if (line.find("error") != std::string_view::npos)
      return trimmed(line.substr(line.rfind(": ") + 1));
  }
  return "the compiler gives no reason";
}

}  // namespace

replay_device::replay_device(const std::string& captured_name, std::string folder)
    : folder_(std::move(folder)) {
  const device_candidate chosen = device_for(captured_name);
  name_ = chosen.name;
  device_ = chosen.id;
  context_ = create("creating a context", clCreateContext, nullptr, 1U, &device_, nullptr, nullptr);
  queue_ = create("creating a queue", clCreateCommandQueue, context_.get(), device_,
                  cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  // Older versions of rusticl say that every command takes a nanosecond.
  const std::vector<std::byte> zeros(std::size_t{1} << 20);
  const handle<cl_mem> from = buffer(zeros);
  const handle<cl_mem> to = buffer(zeros);
  has_clock_ = seconds_of([&] { return copy(from.get(), to.get(), zeros.size()); }) > 1e-8;
}

const program_text& replay_device::text_of(const captured_program& program,
                                           const std::string& captured_device) {
  const auto [known, is_new] = texts_.try_emplace(encoded(program));
  if (!is_new) return known->second;
  const std::string folder = concat(folder_, '/', texts_.size());
  std::filesystem::create_directory(folder);
  return known->second = {unpack(program, folder), captured_device == name_
                                                       ? program.options
                                                       : portable_options(program.options)};
}

const source::translation_unit& replay_device::declarations(const program_text& text) {
  std::unique_ptr<source_reader>& reader = readers_[text];
  if (!reader) {
    const auto probe = [this, options = text.options + " -w"](
                           std::string_view source, std::string_view name, std::size_t count) {
      return run_probe({std::string(source), options}, std::string(name), count);
    };
    reader = std::make_unique<source_reader>(
        text.source, text.options, probe,
        query<cl_uint>(clGetDeviceInfo, device_, cl_device_info{CL_DEVICE_ADDRESS_BITS}));
  }
  if (const source::translation_unit* unit = reader->declarations()) return *unit;
  throw error("its source cannot be read: " + reader->kernel("").fault);
}

handle<cl_kernel> replay_device::kernel(const program_text& text, const std::string& name) {
  const auto [known, is_new] = programs_.try_emplace(text);
  handle<cl_program>& program = known->second;
  if (is_new) {
    const char* source = text.source.c_str();
    program = create("creating a program", clCreateProgramWithSource, context_.get(), 1U, &source,
                     nullptr);
    clBuildProgram(program.get(), 1, &device_, text.options.c_str(), nullptr, nullptr);
  }
  if (query<cl_build_status>(clGetProgramBuildInfo, program.get(), device_,
                             cl_program_build_info{CL_PROGRAM_BUILD_STATUS}) != CL_BUILD_SUCCESS) {
    const auto log = query<std::string>(clGetProgramBuildInfo, program.get(), device_,
                                        cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    throw error(concat("it does not compile (", first_error(log), ')'), CL_BUILD_PROGRAM_FAILURE);
  }
  return create("creating the kernel", clCreateKernel, program.get(), name.c_str());
}

handle<cl_event> replay_device::launch_one_item(cl_kernel kernel) const {
  const std::size_t one = 1;
  cl_event done = nullptr;
  check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &one, &one, 0, nullptr, &done),
        "launching");
  return handle(done);
}

std::vector<std::uint64_t> replay_device::run_probe(const program_text& text,
                                                    const std::string& name, std::size_t count) {
  const handle<cl_kernel> probe = kernel(text, name);
  std::vector<std::uint64_t> values(std::max<std::size_t>(count, 1));
  const handle<cl_mem> results = buffer(std::as_bytes(std::span(values)));
  cl_mem raw = results.get();
  check(clSetKernelArg(probe.get(), 0, sizeof(cl_mem), &raw), "setting an argument");
  launch_one_item(probe.get());
  read(raw, std::as_writable_bytes(std::span(values)));
  return values;
}

handle<cl_mem> replay_device::buffer(std::span<const std::byte> contents) const {
  handle<cl_mem> made = create("creating a buffer", clCreateBuffer, context_.get(),
                               cl_mem_flags{CL_MEM_READ_WRITE}, contents.size(), nullptr);
  check(clEnqueueWriteBuffer(queue(), made.get(), CL_TRUE, 0, contents.size(), contents.data(), 0,
                             nullptr, nullptr),
        "writing a buffer");
  return made;
}

void replay_device::read(cl_mem from, std::span<std::byte> to) const {
  check(clEnqueueReadBuffer(queue(), from, CL_TRUE, 0, to.size(), to.data(), 0, nullptr, nullptr),
        "reading a buffer");
}

handle<cl_event> replay_device::copy(cl_mem from, cl_mem to, std::size_t size) const {
  cl_event done = nullptr;
  check(clEnqueueCopyBuffer(queue(), from, to, 0, 0, size, 0, nullptr, &done), "copying a buffer");
  return handle(done);
}

double replay_device::seconds_of(const std::function<handle<cl_event>()>& enqueue) const {
  // A program's short launches usually find the device idle, which costs each some microseconds
  // more than if it had been queued behind others.
  check(clFinish(queue()), "running a command");
  const auto start = std::chrono::steady_clock::now();
  const handle<cl_event> done = enqueue();
  cl_event raw = done.get();
  check(clWaitForEvents(1, &raw), "running a command");
  const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - start;
  if (!has_clock_) return on_host.count();
  const auto at = [&](cl_profiling_info what) {
    return query<cl_ulong>(clGetEventProfilingInfo, raw, what);
  };
  // A clock may be too coarse for a short command, and a time of zero has no ratio.
  const cl_ulong nanoseconds = at(CL_PROFILING_COMMAND_END) - at(CL_PROFILING_COMMAND_START);
  return static_cast<double>(std::max<cl_ulong>(nanoseconds, 1)) * 1e-9;
}

double replay_device::empty_launch_seconds() {
  if (!empty_launch_seconds_) {
    const handle<cl_kernel> empty = kernel({"kernel void empty() {}", ""}, "empty");
    std::vector<double> times(41);
    for (double& each : times) each = seconds_of([&] { return launch_one_item(empty.get()); });
    std::ranges::sort(times);
    empty_launch_seconds_ = times[times.size() / 2];
  }
  return *empty_launch_seconds_;
}

}  // namespace clsoa::profiler
