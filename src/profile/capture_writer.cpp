#include "profile/capture_writer.hpp"

#include "profile/archive.hpp"
#include "profile/hash.hpp"
#include "profile/launch_facts.hpp"
#include "profile/source_files.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

template <class T>
std::string encoded(const T& value) {
  std::string bytes;
  encode(bytes, value);
  return bytes;
}

std::string_view as_text(const void* bytes, std::size_t size) {
  return {static_cast<const char*>(bytes), size};
}

template <class T>
std::size_t index_in(std::vector<T>& list, T value) {
  const auto index = static_cast<std::size_t>(std::ranges::find(list, value) - list.begin());
  if (index == list.size()) list.push_back(value);
  return index;
}

/// By way of a copy, since the program may have denied the host access to its buffer.
event start_reading(const command_stream& stream, cl_mem buffer, std::size_t size, std::byte* to) {
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_FLAGS});
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
    return stream.read({buffer, 0, size}, to);
  auto* context = query<cl_context>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_CONTEXT});
  const memory copy = create("creating a buffer", clCreateBuffer, context,
                             cl_mem_flags{CL_MEM_READ_WRITE}, size, nullptr);
  stream.copy(buffer, 0, copy.get(), 0, size);
  return stream.read({copy.get(), 0, size}, to);
}

}  // namespace

capture_writer::capture_writer(std::string path) : file_(std::move(path)) {
  file_.write(capture_magic);
  file_.write(as_text(&capture_version, sizeof(capture_version)));
}

void capture_writer::built(cl_program program, const std::string& source,
                           const std::string& options) {
  handles_[program] = programs_.try_emplace(encoded(gather_sources(source, options))).first;
}

void capture_writer::launching(const traced_launch& launch) {
  write_arrived();
  const auto known = handles_.find(
      query<cl_program>(clGetKernelInfo, launch.kernel, cl_kernel_info{CL_KERNEL_PROGRAM}));
  // A capture holds a program only as source, and has no place for a global offset.
  if (known == handles_.end() || launch.offset != nullptr || !launch.is_complete)
    return unseen(launch.name);
  auto& [sources, program] = *known->second;
  launch_sampler& sampler = program.kernels[std::string(launch.name)];
  const std::uint64_t work_items = volume(global_size(launch));
  std::vector<std::uint64_t> arguments;
  arguments.reserve(launch.parameters.size());
  for (const traced_parameter& each : launch.parameters) arguments.push_back(checksum(each.bytes));
  const auto [taken, stand_in] =
      sampler.next(work_items, arguments, bytes_bound(launch), work_.size());
  if (taken) {
    if (!program.ordinal) {
      write_entry(entry_kind::program, sources);
      program.ordinal = programs_written_++;
    }
    take(launch, *program.ordinal, sampler.launches());
    work_.emplace_back();
  }
  ++work_[stand_in].launches;
  work_[stand_in].work_items += work_items;
}

void capture_writer::unseen(std::string_view kernel) {
  if (unseen_.emplace(kernel).second) write_entry(entry_kind::unseen, kernel);
}

void capture_writer::take(const traced_launch& launch, std::size_t program, std::uint64_t ordinal) {
  captured_launch entry{program,
                        std::string(launch.name),
                        device_name_of(launch.stream),
                        ordinal,
                        launch.global.size(),
                        global_size(launch),
                        local_size(launch),
                        {},
                        {},
                        {}};
  std::vector<cl_mem> buffers;
  std::vector<const device_layout*> layouts;
  for (std::size_t index = 0; index < launch.parameters.size(); ++index) {
    const traced_parameter& given = launch.parameters[index];
    captured_parameter& saved = entry.parameters.emplace_back();
    saved.kind = kind_of(launch, index);
    saved.name = given.argument;
    if (saved.kind == parameter_kind::value) saved.value = as_text(given.bytes.data(), given.size);
    if (saved.kind == parameter_kind::local) saved.local_size = given.size;
    if (saved.kind == parameter_kind::buffer || saved.kind == parameter_kind::column) {
      saved.buffer = index_in(buffers, buffer_of(given));
    }
    if (saved.kind == parameter_kind::column) {
      saved.record = index_in(layouts, given.column.layout);
      saved.column = given.column.index;
    }
  }
  for (const device_layout* each : layouts) entry.records.push_back(captured_layout(*each));

  // The reads are queued before the kernel. Their memory must stay, even if one of them fails.
  pending_launch& pending = pending_.emplace_back(pending_launch{std::move(entry), {}});
  for (cl_mem buffer : buffers) {
    const std::size_t size = buffer_size(buffer);
    buffer_copy& copy = pending.buffers.emplace_back(
        buffer_copy{std::make_unique_for_overwrite<std::byte[]>(size), size, {}});
    copy.read = start_reading(launch.stream, buffer, size, copy.bytes.get());
  }
  await_briefly(launch.stream);
  write_arrived();
}

void capture_writer::write_arrived() {
  const auto has_arrived = [](const buffer_copy& each) { return has_ended(each.read); };
  while (!pending_.empty() && std::ranges::all_of(pending_.front().buffers, has_arrived)) {
    auto& [entry, buffers] = pending_.front();
    for (const buffer_copy& each : buffers) entry.buffers.push_back(write_contents(each));
    write_entry(entry_kind::launch, encoded(entry));
    pending_.pop_front();
  }
}

std::size_t capture_writer::write_contents(const buffer_copy& buffer) {
  wait(buffer.read);
  const std::uint64_t sum = checksum({buffer.bytes.get(), buffer.size});
  const auto [known, is_new] = contents_.try_emplace({buffer.size, sum}, contents_.size());
  if (is_new) write_entry(entry_kind::contents, as_text(buffer.bytes.get(), buffer.size), sum);
  return known->second;
}

void capture_writer::write_entry(entry_kind kind, std::string_view bytes, std::uint64_t sum) {
  const entry_header header{kind, bytes.size(), mix(sum, static_cast<std::uint64_t>(kind))};
  file_.write(as_text(&header, sizeof(header)));
  file_.write(bytes);
}

void capture_writer::write_entry(entry_kind kind, std::string_view bytes) {
  write_entry(kind, bytes, checksum(std::as_bytes(std::span(bytes))));
}

void capture_writer::finish() {
  write_arrived();
  // These launches are left out, which a check of the whole program needs to know.
  for (const pending_launch& each : pending_) unseen(each.entry.kernel);
  work_.resize(work_.size() - pending_.size());
  write_entry(entry_kind::end, encoded(work_));
}

}  // namespace clsoa::detail
