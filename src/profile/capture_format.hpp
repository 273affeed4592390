#pragma once

// A capture is `capture_magic`, a version of four little-endian bytes, and entries, each an
// `entry_header` and its bytes. The last is the `end`. Entries refer to earlier ones of a kind by
// their ordinal. Any change to this file, or to what it includes, needs a new version.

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
inline constexpr std::uint32_t capture_version = 1;

/// The variable that names the file to write.
inline constexpr const char* capture_variable = "CLSOA_CAPTURE";

/// A `contents` entry is a buffer's bytes, and an `unseen` one the name of a kernel that the
/// program enqueues itself. The others are the structs below, encoded.
enum class entry_kind : std::uint64_t { contents = 1, program, launch, end, unseen };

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

/// The launches that a captured one stands for, itself included.
struct represented_work {
  std::uint64_t launches = 0;
  std::uint64_t work_items = 0;

  static auto members(auto& self) { return std::tie(self.launches, self.work_items); }
};

/// One for each launch entry.
using capture_end = std::vector<represented_work>;

}  // namespace clsoa::detail
