#pragma once

// The entry to this layer: a kernel that takes `global Body*` becomes one that takes columns.

#include "layout/device_layout.hpp"
#include "source/translation_unit.hpp"
#include "translate/program_index.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clsoa::detail {

/// A `global` or `constant` pointer to records that is to get columns.
struct record_parameter {
  std::size_t index = 0;  ///< Among the kernel's parameters.
  /// A layout of `source::declared_schema` of the type that the parameter points to. Copies of
  /// whole records carry their padding if the layout holds it.
  const device_layout* layout = nullptr;
  /// Parameters with the same number are one container. They must have the same layout, and share
  /// one set of columns.
  std::size_t container = 0;
};

enum class parameter_role : std::uint8_t {
  original,  ///< The argument that the untouched kernel takes.
  column,    ///< A column's buffer, which is null for an empty container.
  pitch,     ///< A `ulong`: the number of records for which each plane of a column has room.
};

struct translated_parameter {
  parameter_role kind = parameter_role::original;
  /// Among the untouched kernel's parameters. For a column or a pitch, it is the first parameter
  /// that takes the container.
  std::size_t index = 0;
  std::size_t column = 0;  ///< Among the columns of the layout.
  bool writes = false;     ///< Whether the kernel may write the column, through any parameter.
};

struct translated_kernel {
  /// It includes no file, and is to be built with the options of the untouched source.
  std::string source;
  std::vector<translated_parameter> parameters;
  /// It loads or stores whole structs, which Mesa 22 may get wrong or crash on.
  bool copies_structs = false;
  /// It stores whole structs in columns, and it moves a pointer through private memory. NVIDIA's
  /// optimiser may then store what the struct held before a loop wrote through that pointer.
  bool stores_after_pointer_loop = false;
};

/// Rewrites a kernel so that it takes, in place of each of `records`, the columns that it uses.
/// Its other parameters stay as they are. A use that is not understood gives a diagnostic, or else
/// a source that does not compile.
std::variant<translated_kernel, source::diagnostic> translate(
    const source::translation_unit& unit, std::string_view kernel,
    std::span<const record_parameter> records);

/// Which records the work-items of a kernel reach.
enum class access_pattern : std::uint8_t {
  unused,
  sweep,      ///< Consecutive work-items take consecutive records.
  broadcast,  ///< All work-items of a group take the same record.
  gather,     ///< The index comes from data, from a loop over neighbours, or from anything else.
  mixed,      ///< Several of the above, or a pointer that could not be followed.
};

/// What a kernel does through one parameter.
struct pointer_use {
  std::size_t index = 0;  ///< Among the kernel's parameters.
  /// Why the parameter cannot have columns. Every field then counts as read and written.
  std::optional<source::diagnostic> obstacle{};
  /// An index into an array member, if clsoa cannot show that it stays there as C requires.
  std::optional<source::diagnostic> unproven_index{};
  access_pattern pattern = access_pattern::unused;
  /// For each of the `fields` of the record's `source::declared_schema`.
  std::vector<bool> reads{}, writes{};
  bool may_write = false;
  bool gains_from_columns = false;
  std::string why{};  ///< The reason for `gains_from_columns`: "it sweeps 4 of 48 bytes of ...".
};

/// An entry for each `global` or `constant` pointer to a complete struct or union, in order. There
/// is none if the unit has no such kernel.
std::vector<pointer_use> analyse(const source::translation_unit& unit, std::string_view kernel);

/// The same for every kernel, by its name. Each function's body is read only once.
std::map<std::string, std::vector<pointer_use>, std::less<>> analyse(
    translation::program_index& program);

/// Whether the kernel, or a function that it calls, may cast the const away from a parameter that
/// points to scalars or vectors.
bool casts_const_away(translation::program_index& program, std::string_view kernel,
                      std::size_t index);

}  // namespace clsoa::detail
