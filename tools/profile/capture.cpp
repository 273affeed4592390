#include "capture.hpp"

#include "profile/hash.hpp"
#include "profile/serialization.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace clsoa::profiler {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
T take(std::span<std::byte>& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof(T));
  bytes = bytes.subspan(sizeof(T));
  return value;
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void check_layout(const record_layout& record) {
  constexpr const char* fault = "a record's layout makes no sense";
  const auto within = [](std::size_t value, std::size_t most) {
    return value >= 1 && value <= most;
  };
  constexpr std::size_t large = std::size_t{1} << 30;
  for (const field_layout& each : record.fields) {
    require(each.member < record.direct_members.size() && within(each.lane_size, 8) &&
                within(each.lanes, 16) && within(each.elements, large),
            fault);
  }
  for (const column_layout& column : record.columns) {
    require(within(column.stride, large) && within(column.planes, large) && !column.runs.empty(),
            fault);
    for (const field_run& run : column.runs) {
      require(run.field < record.fields.size() && run.offset < column.stride &&
                  within(run.step, column.stride) && run.first_element == 0 &&
                  within(run.count, large) &&
                  run.count * column.planes == record.fields[run.field].elements,
              fault);
    }
  }
}

}  // namespace

capture::capture(std::string file, bool check_contents) : path(std::move(file)) {
  const auto unreadable = [&](std::error_code why) {
    return error(concat("cannot read ", in_quotes(path), ": ", why.message()));
  };
  std::error_code failure;
  const std::size_t size = std::filesystem::file_size(path, failure);
  if (failure) throw unreadable(failure);
  const auto foreign = [&] { return error(concat(in_quotes(path), " is not a clsoa capture")); };
  if (size < capture_magic.size() + sizeof(capture_version)) throw foreign();

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw unreadable({errno, std::generic_category()});
  const scope_exit closing([&] { close(descriptor); });
  void* address =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  if (address == MAP_FAILED) throw unreadable({errno, std::generic_category()});
  mapping_ = {address, [size](void* mapped) { munmap(mapped, size); }};

  std::span rest(static_cast<std::byte*>(address), size);
  if (!as_text(rest).starts_with(capture_magic)) throw foreign();
  rest = rest.subspan(capture_magic.size());
  version = take<std::uint32_t>(rest);
  if (version < 1 || version > capture_version) {
    throw error(concat(in_quotes(path), " has capture format version ", version,
                       ", but this clsoa-profile reads versions 1 to ", capture_version,
                       "; use the one from the release that the program was built with"));
  }
  sound_size = size - rest.size();
  try {
    read_entries(rest, check_contents);
  } catch (const std::runtime_error& fault) {
    throw error(concat(in_quotes(path), " is damaged: ", fault.what()));
  }
}

void capture::read_entries(std::span<std::byte> rest, bool check_contents) {
  while (!has_end && rest.size() >= sizeof(entry_header)) {
    const auto header = take<entry_header>(rest);
    if (header.size > rest.size()) break;
    const std::span bytes = rest.first(header.size);
    rest = rest.subspan(header.size);
    if (check_contents || header.kind != entry_kind::contents) {
      require(mix(checksum(bytes), static_cast<std::uint64_t>(header.kind)) == header.checksum,
              "an entry does not match its checksum");
    }
    read_entry(header.kind, bytes);
    sound_size += sizeof(header) + bytes.size();
  }
  require(!has_end || rest.empty(), "there are bytes after its end");
  require(totals.work.size() == launches.size(), "its totals do not match its launches");
  totals.work_nanoseconds.resize(launches.size());
}

void capture::read_entry(entry_kind kind, std::span<std::byte> bytes) {
  std::string_view text = as_text(bytes);
  switch (kind) {
    case entry_kind::contents:
      contents.push_back(bytes);
      return;
    case entry_kind::program:
      decode(text, programs.emplace_back());
      require(!programs.back().files.empty(), "a program has no source");
      for (const captured_file& file : programs.back().files) {
        for (const captured_include& each : file.includes)
          require(each.file < programs.back().files.size(), "an included file is missing");
      }
      return;
    case entry_kind::launch:
      decode(text, launches.emplace_back());
      details.push_back(std::exchange(next_details_, {}));
      details.back().records.resize(launches.back().records.size());
      check(launches.back(), details.back());
      totals.work.push_back({1, volume(launches.back().global)});
      return;
    case entry_kind::details:
      decode(text, next_details_);
      return;
    case entry_kind::totals:
      decode(text, totals);
      return;
    case entry_kind::unseen: {
      const std::size_t end = text.find('\n');
      unseen.emplace(text.substr(0, end), end != std::string_view::npos
                                              ? text.substr(end + 1)
                                              : "the program enqueues it itself, or ended before "
                                                "it ran; run it under clsoa-profile");
      return;
    }
    case entry_kind::end:
      decode(text, totals.work);
      has_end = true;
      return;
  }
  require(false, "an entry is of no known kind");
}

void capture::check(const captured_launch& launch, const launch_details& more) const {
  require(std::max(launch.program, more.translation.program) < programs.size(),
          "a launch's program is missing");
  require(launch.dimensions >= 1 && launch.dimensions <= 3 && volume(launch.global) > 0 &&
              (volume(launch.local) > 0 || launch.local == extent{}),
          "a launch's range makes no sense");
  for (const std::size_t each : launch.buffers)
    require(each < contents.size(), "a launch's buffer is missing");
  std::ranges::for_each(launch.records, check_layout);
  for (const captured_parameter& each : launch.parameters) {
    const bool is_column = each.kind == parameter_kind::column;
    require(
        (!is_column && each.kind != parameter_kind::buffer) || each.buffer < launch.buffers.size(),
        "a parameter's buffer is missing");
    require(!is_column || (each.record < launch.records.size() &&
                           each.column < launch.records[each.record].columns.size()),
            "a parameter's column is missing");
  }
}

}  // namespace clsoa::profiler
