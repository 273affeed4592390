#pragma once

// A capture is `capture_magic`, a version of four little-endian bytes, and entries, each an
// `entry_header` and its bytes. The last is the `end`. Entries refer to earlier ones of a kind by
// their ordinal. Version 2 added the entries `details` and `totals`. The structs of older versions
// must not change, since their captures are still read.

#include "profile/record_layout.hpp"
#include "profile/work_groups.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace clsoa::detail {

inline constexpr std::string_view capture_magic = "clsoa capture\r\n\x1A";
inline constexpr std::uint32_t capture_version = 2;

/// The variable that names the file to write.
inline constexpr const char* capture_variable = "CLSOA_CAPTURE";

/// The loader layer adds this to the file's name, since a program that was built with an older
/// clsoa writes that file itself.
inline constexpr std::string_view layer_suffix = ".api";

/// A `contents` entry is a buffer's bytes. An `unseen` one is the name of a kernel with launches
/// that could not be saved, and on a second line the reason. The others are the structs below,
/// encoded.
enum class entry_kind : std::uint64_t {
  contents = 1,
  program,
  launch,
  end,
  unseen,
  details,
  totals
};

struct entry_header {
  entry_kind kind;
  std::uint64_t size;
  std::uint64_t checksum;  ///< Of the bytes, mixed with the kind.
};

struct captured_include {
  std::size_t line = 0;  ///< Counted from zero, whatever #line says.
  std::size_t file = 0;

  static auto members(auto& self) { return std::tie(self.line, self.file); }
};

struct captured_file {
  std::string path;
  std::string text;
  std::vector<captured_include> includes;

  static auto members(auto& self) { return std::tie(self.path, self.text, self.includes); }
};

struct captured_program {
  std::string options;
  std::vector<captured_file> files;  ///< The first is the source, and has no path.

  static auto members(auto& self) { return std::tie(self.options, self.files); }
};

enum class parameter_kind : std::uint8_t { value, local, null, buffer, column, image };

struct captured_parameter {
  parameter_kind kind{};
  std::string name;  ///< Of the user's argument.
  std::string value;
  std::size_t local_size = 0;
  std::size_t buffer = 0;  ///< This and the next are indices into the launch's lists.
  std::size_t record = 0;
  std::size_t column = 0;

  static auto members(auto& self) {
    return std::tie(self.kind, self.name, self.value, self.local_size, self.buffer, self.record,
                    self.column);
  }
};

struct captured_launch {
  std::size_t program = 0;
  std::string kernel;
  std::string device;
  std::uint64_t ordinal = 0;  ///< Among the kernel's launches, from one.
  std::size_t dimensions = 1;
  extent global{1, 1, 1};
  extent local{};  ///< Zeros if the driver chose.
  std::vector<captured_parameter> parameters;
  std::vector<std::size_t> buffers;  ///< Ordinals of contents.
  std::vector<record_layout> records;

  static auto members(auto& self) {
    return std::tie(self.program, self.kernel, self.device, self.ordinal, self.dimensions,
                    self.global, self.local, self.parameters, self.buffers, self.records);
  }
};

/// A pointer to records that a translated kernel takes as columns.
struct translated_pointer {
  std::size_t index = 0;      ///< Among the parameters of the kernel as it was written.
  std::size_t container = 0;  ///< Equal for pointers to one container.
  std::string layout;         ///< In the words of `set_layout`.

  static auto members(auto& self) { return std::tie(self.index, self.container, self.layout); }
};

/// What one parameter of a translated kernel stands for.
struct parameter_origin {
  enum class role : std::uint8_t { original, column, pitch };
  role is{};
  std::size_t index = 0;  ///< Among the parameters of the kernel as it was written.
  std::size_t column = 0;

  static auto members(auto& self) { return std::tie(self.is, self.index, self.column); }
};

/// How clsoa rewrote a plain kernel. It has no pointers if the kernel ran as it was written.
struct captured_translation {
  std::size_t program = 0;  ///< The one that was written.
  std::vector<translated_pointer> pointers;
  std::vector<parameter_origin> parameters;

  static auto members(auto& self) { return std::tie(self.program, self.pointers, self.parameters); }
};

/// It belongs to the launch entry that follows it.
struct launch_details {
  extent offset{};
  std::vector<record_details> records;  ///< One for each of the launch's records.
  captured_translation translation;

  static auto members(auto& self) { return std::tie(self.offset, self.records, self.translation); }
};

/// The launches that a captured one stands for, itself included. There are none if the driver
/// refused it.
struct represented_work {
  std::uint64_t launches = 0;
  std::uint64_t work_items = 0;

  static auto members(auto& self) { return std::tie(self.launches, self.work_items); }
};

/// One for each launch entry.
using capture_end = std::vector<represented_work>;

enum class command_kind : std::uint8_t { kernel, internal_kernel, transfer };

/// All launches of the kernels of one name, or all transfers by one call.
struct command_total {
  command_kind kind{};
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t nanoseconds = 0;  ///< On the device; zero if none was timed.

  static auto members(auto& self) {
    return std::tie(self.kind, self.name, self.count, self.bytes, self.nanoseconds);
  }
};

/// The run so far. Each such entry replaces the earlier ones, so a program that is killed still
/// leaves its figures.
struct run_totals {
  std::uint64_t nanoseconds = 0;  ///< Since the process began, without the time spent on sampling.
  std::vector<std::string> devices;
  std::vector<command_total> commands;
  capture_end work;
  std::vector<std::uint64_t> work_nanoseconds;  ///< The time of each entry of `work`.

  static auto members(auto& self) {
    return std::tie(self.nanoseconds, self.devices, self.commands, self.work,
                    self.work_nanoseconds);
  }
};

}  // namespace clsoa::detail
