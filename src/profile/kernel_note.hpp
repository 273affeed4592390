#pragma once

// What clsoa knows of a kernel and the OpenCL API does not show. A note reaches clsoa-profile's
// loader layer as a kernel argument, at an index that no kernel has. It holds no library types,
// since the program and the layer may have been built with different standard libraries.

#include "profile/capture_format.hpp"

#include <clsoa/detail/cl.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace clsoa::detail {

/// It changes with the format, so that a layer of another release passes the note on to the driver,
/// which refuses it.
inline constexpr cl_uint note_index = 0xC150A000 + capture_version;

struct kernel_note {
  enum class topic : std::uint8_t {
    greeting,     ///< Asks only whether the layer is there.
    internal,     ///< The kernel is one of clsoa's own.
    parameter,    ///< It holds until that parameter is set again.
    translation,  ///< The kernel was rewritten from one in `origin`.
  };
  topic about{};
  cl_uint parameter = 0;
  const char* name = "";  ///< Of the user's argument.
  std::size_t column = 0;
  cl_program origin = nullptr;
  /// For a column, an encoded `described_record` that lives until the process ends. For a
  /// translation, an encoded `described_translation`.
  const char* data = nullptr;
  std::size_t size = 0;
};

struct described_translation {
  captured_translation translation;
  std::vector<described_record> records;  ///< One for each of its pointers.

  static auto members(auto& self) { return std::tie(self.translation, self.records); }
};

}  // namespace clsoa::detail
