#pragma once

#include "capture.hpp"
#include "tune/macro_record.hpp"
#include "tune/replay_device.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// The memory behind one or more arguments: a buffer, or all the columns of a container.
struct launch_input {
  const schema* type = nullptr;  ///< Of its elements; null if that is unknown.
  /// The layout that it had, which for a plain buffer of structs is the `host_layout`. It is null
  /// unless the input holds records that could be laid out otherwise.
  const device_layout* ran = nullptr;
  const macro_record* macro = nullptr;
  std::string type_name;
  bool is_const = true;
  /// Its buffers, by column. A column that the kernel did not take is empty.
  std::vector<std::span<const std::byte>> columns;
  std::size_t records = 0;
};

struct written_argument {
  enum class form : std::uint8_t { value, local, pointer, view };
  form is{};
  std::string value{};  ///< For a view, its size.
  std::size_t local_size = 0;
  std::size_t input = 0;  ///< For a view of an empty container, one without records.
};

/// A captured launch in the terms of the kernel that the user wrote, before any translation, and
/// with one argument for each SOA_PARAMS.
struct written_launch {
  const captured_launch* captured = nullptr;
  extent offset{};
  const program_text* text = nullptr;
  std::vector<written_argument> arguments;
  std::vector<launch_input> inputs;
  /// The columns of macro records that it takes by themselves, as with field() or subset().
  std::vector<std::pair<const macro_record*, std::size_t>> lone_columns;
};

/// `known` are the macro records of all launches. Throws clsoa::error if the kernel cannot be read,
/// or does not fit the capture.
written_launch recover_launch(const capture& file, std::size_t index, replay_device& device,
                              std::span<const macro_record* const> known);

}  // namespace clsoa::profiler
