#include "profile/api_capture.hpp"

#include "codegen/source_probe.hpp"
#include "profile/hash.hpp"
#include "profile/serialization.hpp"
#include "profile/source_files.hpp"
#include "system/process.hpp"

#include <algorithm>
#include <cstring>

namespace clsoa::detail {
namespace {

extent extent_from(const std::size_t* sizes, std::size_t dimensions, std::uint64_t otherwise) {
  if (sizes == nullptr) return {};
  extent result{otherwise, otherwise, otherwise};
  std::copy_n(sizes, dimensions, result.begin());
  return result;
}

template <class T>
std::size_t index_in(std::vector<T>& list, const T& value) {
  const auto index = static_cast<std::size_t>(std::ranges::find(list, value) - list.begin());
  if (index == list.size()) list.push_back(value);
  return index;
}

}  // namespace

cl_mem api_capture::argument::buffer() const {
  cl_mem result = nullptr;
  if (kind == parameter_kind::buffer) std::memcpy(&result, bytes.data(), sizeof(cl_mem));
  return result;
}

api_capture::api_capture(std::string path, const driver_calls& driver)
    : driver_(driver),
      file_(std::move(path), driver_),
      process_start_(std::chrono::steady_clock::now() - process_age()) {}

void api_capture::program_built(cl_program program, const std::string& source,
                                const std::string& options) {
  handles_[program] = nullptr;
  if (source.empty()) return;
  auto& [sources, entry] = *programs_.try_emplace(encoded(gather_sources(source, options))).first;
  entry.sources = &sources;
  handles_[program] = &entry;
}

void api_capture::kernel_created(cl_kernel kernel) {
  kernel_entry& entry = kernels_[kernel];
  entry.name = info_of<std::string>(driver_.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  entry.program = handles_[info_of<cl_program>(driver_.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM)];
  entry.tally = entry.name == source_probe_kernel
                    ? nullptr
                    : &times_.tally_for(command_kind::kernel, entry.name);
  entry.arguments.assign(info_of<cl_uint>(driver_.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), {});
}

void api_capture::argument_set(cl_kernel kernel, cl_uint index, parameter_kind kind,
                               std::size_t size, const void* value) {
  std::vector<argument>& arguments = kernels_[kernel].arguments;
  if (index >= arguments.size()) return;
  argument& to = arguments[index];
  to.is_set = true;
  // A null buffer may be given in this way too, and is then replayed in this way.
  to.kind = value == nullptr && kind != parameter_kind::image ? parameter_kind::local : kind;
  to.size = size;
  to.bytes.assign(value != nullptr ? static_cast<const char*>(value) : "",
                  value != nullptr ? size : 0);
  to.name.clear();
  to.record = {};
}

void api_capture::note(cl_kernel kernel, const kernel_note& note) {
  const auto known = kernels_.find(kernel);
  if (known == kernels_.end()) return;
  kernel_entry& entry = known->second;
  using enum kernel_note::topic;
  if (note.about == internal && entry.tally != nullptr &&
      entry.tally->total.kind == command_kind::kernel) {
    entry.tally = &times_.tally_for(command_kind::internal_kernel, entry.name);
  } else if (note.about == parameter && note.parameter < entry.arguments.size()) {
    argument& to = entry.arguments[note.parameter];
    to.name = note.name;
    to.record = {note.data, note.size};
    to.column = note.column;
  } else if (note.about == translation && entry.program != nullptr) {
    entry.program->origin = handles_[note.origin];
    entry.program->translated = decoded<described_translation>({note.data, note.size});
  }
}

api_capture::ticket api_capture::before_launch(const launch_call& call) {
  const kernel_entry& kernel = kernels_[call.kernel];
  if (kernel.tally == nullptr || call.global == nullptr || call.dimensions < 1 ||
      call.dimensions > 3)
    return {};
  const std::uint64_t work_items = volume(extent_from(call.global, call.dimensions, 1));
  command_times::size_class& size_class = kernel.tally->class_of(work_items);
  ticket command{call.queue, kernel.tally, &size_class, times_.next_weight(size_class)};
  command.work_items = work_items;
  if (kernel.tally->total.kind == command_kind::kernel && command.work_items > 0)
    sample(call, kernel, command);
  return command;
}

void api_capture::sample(const launch_call& call, const kernel_entry& kernel, ticket& command) {
  if (kernel.program == nullptr)
    return unseen(kernel.name,
                  "its program was made from a binary or by linking, so it has no source");
  hashes_.clear();
  for (const argument& each : kernel.arguments) {
    if (!each.is_set) return;  // The driver will refuse the launch.
    if (each.kind == parameter_kind::image) {
      return unseen(
          kernel.name,
          "images, samplers, pipes and shared virtual memory are not captured; use --simulate");
    }
    hashes_.push_back(checksum(std::as_bytes(std::span(each.bytes))));
  }
  command.sampler = &kernel.program->kernels[kernel.name];
  const auto [taken, stand_in] = command.sampler->next(
      command.work_items, hashes_, [&] { return buffer_bytes(kernel); }, file_.shares().size());
  command.is_saved = taken;
  if (taken) command.reads = save(call, kernel, command.sampler->launches());
  command.share = &file_.shares()[stand_in];
  file_.write_arrived();
}

std::uint64_t api_capture::buffer_bytes(const kernel_entry& kernel) const {
  std::uint64_t bytes = 0;
  for (const argument& each : kernel.arguments) {
    if (cl_mem buffer = each.buffer())
      bytes += info_of<std::size_t>(driver_.clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  }
  return bytes;
}

std::vector<cl_event> api_capture::save(const launch_call& call, const kernel_entry& kernel,
                                        std::uint64_t ordinal) {
  const program_entry& program = *kernel.program;
  captured_launch launch{file_.program(*program.sources),
                         kernel.name,
                         device_of(call.queue),
                         ordinal,
                         call.dimensions,
                         extent_from(call.global, call.dimensions, 1),
                         extent_from(call.local, call.dimensions, 1),
                         {},
                         {},
                         {}};
  // PoCL takes a size of zero as leaving the choice to it.
  if (volume(launch.local) == 0) launch.local = {};
  launch_details details{extent_from(call.offset, call.dimensions, 0), {}, {}};
  if (program.origin != nullptr) {
    details.translation = program.translated.translation;
    details.translation.program = file_.program(*program.origin->sources);
  }

  const auto record_at = [&](std::size_t index) -> std::pair<std::string, std::size_t> {
    const auto& [origin_program, pointers, origins] = details.translation;
    if (index < origins.size() && origins[index].is == parameter_origin::role::column) {
      const auto pointer =
          std::ranges::find(pointers, origins[index].index, &translated_pointer::index);
      const described_record& record = program.translated.records.at(pointer - pointers.begin());
      // The later columns hold unions and padding, which have no fields to name.
      if (origins[index].column >= record.layout.columns.size()) return {};
      return {encoded(record), origins[index].column};
    }
    return {std::string(kernel.arguments[index].record), kernel.arguments[index].column};
  };
  std::vector<cl_mem> buffers;
  std::vector<std::string> records;
  for (std::size_t index = 0; index < kernel.arguments.size(); ++index) {
    const argument& given = kernel.arguments[index];
    captured_parameter& saved = launch.parameters.emplace_back();
    saved.kind = given.kind;
    saved.name = given.name;
    if (given.kind == parameter_kind::value) saved.value = given.bytes;
    if (given.kind == parameter_kind::local) saved.local_size = given.size;
    if (given.kind != parameter_kind::buffer) continue;
    saved.buffer = index_in(buffers, given.buffer());
    const auto [record, column] = record_at(index);
    if (record.empty()) continue;
    saved.kind = parameter_kind::column;
    saved.record = index_in(records, record);
    saved.column = column;
  }
  for (const std::string& each : records) {
    auto record = decoded<described_record>(each);
    launch.records.push_back(std::move(record.layout));
    details.records.push_back(std::move(record.details));
  }
  return file_.save(std::move(launch), details, buffers, call.queue, call.wait_list);
}

api_capture::ticket api_capture::before_transfer(cl_command_queue queue, const std::string& name,
                                                 std::size_t bytes) {
  command_times::tally& tally = times_.tally_for(command_kind::transfer, name);
  command_times::size_class& size_class = tally.class_of(bytes);
  return {queue, &tally, &size_class, times_.next_weight(size_class), bytes};
}

void api_capture::after(ticket& command, bool was_accepted, cl_event done) {
  for (cl_event each : command.reads) driver_.clReleaseEvent(each);
  if (!was_accepted && command.sampler != nullptr) command.sampler->withdraw(command.is_saved);
  if (!was_accepted || command.tally == nullptr) return;
  ++command.tally->total.count;
  command.tally->total.bytes += command.bytes;
  if (command.share != nullptr) {
    ++command.share->work.launches;
    command.share->work.work_items += command.work_items;
  }
  if (command.work_items > 0 && queues_.insert(command.queue).second)
    devices_.insert(device_of(command.queue));
  if (command.weight > 0 && done != nullptr) {
    times_.watch(command.queue, done, command.weight, *command.size_class,
                 command.share != nullptr ? &command.share->nanoseconds : nullptr);
  }
  write_totals_if_due();
}

void api_capture::waited() {
  file_.write_arrived();
  write_totals_if_due();
}

void api_capture::finish() {
  file_.write_arrived(false);
  times_.collect(false);
  write_totals();
  file_.write_end();
}

std::string api_capture::device_of(cl_command_queue queue) const {
  auto* device = info_of<cl_device_id>(driver_.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  return device != nullptr ? info_of<std::string>(driver_.clGetDeviceInfo, device, CL_DEVICE_NAME)
                           : "";
}

void api_capture::write_totals() {
  const std::chrono::nanoseconds age = std::chrono::steady_clock::now() - process_start_;
  file_.write_totals({static_cast<std::uint64_t>(age.count()),
                      {devices_.begin(), devices_.end()},
                      times_.totals(),
                      {},
                      {}});
}

/// A program that is killed loses a hundredth of its run at most, and a short one nothing.
void api_capture::write_totals_if_due() {
  constexpr std::size_t always_written = 256;
  const auto now = std::chrono::steady_clock::now();
  if (totals_written_ >= always_written && now < next_totals_) return;
  ++totals_written_;
  next_totals_ = now + (now - process_start_) / 100;
  times_.collect();
  write_totals();
}

}  // namespace clsoa::detail
