#include "profile/capture_writer.hpp"

#include "profile/hash.hpp"
#include "profile/serialization.hpp"
#include "runtime/backoff.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

std::string_view as_text(const void* bytes, std::size_t size) {
  return {static_cast<const char*>(bytes), size};
}

std::string header_bytes(entry_kind kind, std::size_t size, std::uint64_t sum) {
  const entry_header header{kind, size, mix(sum, static_cast<std::uint64_t>(kind))};
  return std::string(as_text(&header, sizeof(header)));
}

/// Null if the driver refuses.
cl_event start_reading(const driver_calls& driver, cl_command_queue queue, cl_mem buffer,
                       std::span<std::byte> to, std::span<const cl_event> wait_list) {
  const auto count = static_cast<cl_uint>(wait_list.size());
  const cl_event* waits = wait_list.empty() ? nullptr : wait_list.data();
  cl_event read = nullptr;
  const auto flags = info_of<cl_mem_flags>(driver.clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    driver.clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, to.size(), to.data(), count, waits,
                               &read);
    return read;
  }
  // The host may not read this buffer, but it may read a copy.
  cl_mem copy =
      driver.clCreateBuffer(info_of<cl_context>(driver.clGetMemObjectInfo, buffer, CL_MEM_CONTEXT),
                            CL_MEM_READ_WRITE, to.size(), nullptr, nullptr);
  if (copy == nullptr) return nullptr;
  cl_event copied = nullptr;
  if (driver.clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, to.size(), count, waits, &copied) ==
      CL_SUCCESS) {
    read = start_reading(driver, queue, copy, to, {&copied, 1});
    driver.clReleaseEvent(copied);
  }
  driver.clReleaseMemObject(copy);
  return read;
}

}  // namespace

std::string capture_entry(entry_kind kind, std::string_view bytes) {
  return concat(header_bytes(kind, bytes.size(), checksum(std::as_bytes(std::span(bytes)))), bytes);
}

capture_writer::capture_writer(std::string path, const driver_calls& driver)
    : driver_(driver), file_(std::move(path)) {
  file_.write(concat(capture_magic, as_text(&capture_version, sizeof(capture_version))));
}

std::size_t capture_writer::program(const std::string& sources) {
  const auto [known, is_new] = programs_.try_emplace(sources, programs_.size());
  if (is_new) file_.write(capture_entry(entry_kind::program, sources));
  return known->second;
}

void capture_writer::unseen(const std::string& kernel, std::string_view reason) {
  if (unseen_.insert(kernel).second)
    file_.write(capture_entry(entry_kind::unseen, concat(kernel, '\n', reason)));
}

std::vector<cl_event> capture_writer::save(captured_launch launch, const launch_details& details,
                                           std::span<const cl_mem> buffers, cl_command_queue queue,
                                           std::span<const cl_event> wait_list) {
  // The memory of the reads must stay, even if something below fails.
  pending_launch& pending = pending_.emplace_back(
      pending_launch{std::move(launch), encoded(details), &shares_.emplace_back(), {}});
  for (cl_mem buffer : buffers) {
    const auto size = info_of<std::size_t>(driver_.clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    pending.buffers.push_back({std::make_unique_for_overwrite<std::byte[]>(size), size, nullptr});
  }
  std::vector<cl_event> reads;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    buffer_copy& copy = pending.buffers[index];
    copy.read =
        start_reading(driver_, queue, buffers[index], {copy.bytes.get(), copy.size}, wait_list);
    if (copy.read != nullptr && driver_.clRetainEvent(copy.read) == CL_SUCCESS)
      reads.push_back(copy.read);
  }
  // If an earlier launch is still pending, waiting has already proved useless.
  if (pending_.size() == 1) await_briefly(pending, queue);
  return reads;
}

bool capture_writer::has_arrived(const pending_launch& launch) const {
  return std::ranges::all_of(launch.buffers, [this](const buffer_copy& each) {
    return each.read == nullptr || driver_.has_ended(each.read);
  });
}

/// The queue may be held by an event that the program will only set later.
void capture_writer::await_briefly(const pending_launch& launch, cl_command_queue queue) const {
  driver_.clFlush(queue);
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  for (const backoff idle; !has_arrived(launch) && std::chrono::steady_clock::now() < end;)
    idle.pause();
}

void capture_writer::write_arrived(bool may_release) {
  for (; !pending_.empty() && has_arrived(pending_.front()); pending_.pop_front()) {
    const auto start = std::chrono::steady_clock::now();
    write(pending_.front());
    time_saving_ += std::chrono::steady_clock::now() - start;
    for (const buffer_copy& each : pending_.front().buffers) {
      if (each.read == nullptr) continue;
      time_saving_ += std::chrono::nanoseconds(driver_.nanoseconds_of(each.read));
      if (may_release) driver_.clReleaseEvent(each.read);
    }
  }
}

void capture_writer::write(pending_launch& launch) {
  const auto has_failed = [this](const buffer_copy& each) {
    return each.read == nullptr ||
           info_of<cl_int>(driver_.clGetEventInfo, each.read, CL_EVENT_COMMAND_EXECUTION_STATUS) !=
               CL_COMPLETE;
  };
  if (std::ranges::any_of(launch.buffers, has_failed))
    return unseen(launch.entry.kernel, "its buffers could not be read");
  for (const buffer_copy& each : launch.buffers)
    launch.entry.buffers.push_back(write_contents(each));
  file_.write(capture_entry(entry_kind::details, launch.details) +
              capture_entry(entry_kind::launch, encoded(launch.entry)));
  launch.share->is_written = true;
}

std::size_t capture_writer::write_contents(const buffer_copy& buffer) {
  const std::uint64_t sum = checksum({buffer.bytes.get(), buffer.size});
  const auto [known, is_new] = contents_.try_emplace({buffer.size, sum}, contents_.size());
  if (is_new) {
    file_.write(header_bytes(entry_kind::contents, buffer.size, sum));
    file_.write(as_text(buffer.bytes.get(), buffer.size));
  }
  return known->second;
}

void capture_writer::write_totals(run_totals totals) {
  totals.nanoseconds -= std::min<std::uint64_t>(totals.nanoseconds, time_saving_.count());
  for (const launch_share& each : shares_) {
    if (!each.is_written) continue;
    totals.work.push_back(each.work);
    totals.work_nanoseconds.push_back(each.nanoseconds);
  }
  file_.write(capture_entry(entry_kind::totals, encoded(totals)));
}

void capture_writer::write_end() {
  // These launches are left out, which a check of the whole program needs to know.
  for (const pending_launch& each : pending_)
    unseen(each.entry.kernel, "the program ended before it ran");
  capture_end work;
  for (const launch_share& each : shares_) {
    if (each.is_written) work.push_back(each.work);
  }
  file_.write(capture_entry(entry_kind::end, encoded(work)));
}

}  // namespace clsoa::detail
