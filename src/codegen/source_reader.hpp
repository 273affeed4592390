#pragma once

#include "codegen/source_probe.hpp"
#include "source/file_snapshot.hpp"
#include "source/translation_unit.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clsoa::detail {

/// Builds `source` with the program's options, runs the kernel as one work-item with a
/// `global ulong*` of `count` values, and returns those. If the source does not build, it throws a
/// clsoa::error whose status is CL_BUILD_PROGRAM_FAILURE.
using probe_runner = std::function<std::vector<std::uint64_t>(
    std::string_view source, std::string_view kernel_name, std::size_t count)>;

/// For a pointer, the type and the qualifiers other than `restrict` are those of its target.
struct declared_parameter {
  std::string_view name;
  bool is_pointer = false;
  source::type_qualifiers qualifiers;
  std::string_view type_name;  ///< As it was written: "body_t", "struct Body".
  /// Null unless the type is a built-in scalar or vector, or the driver has confirmed its layout.
  const source::data_type* type = nullptr;
  std::string doubt;  ///< Why `type` is null.
};

struct declared_kernel {
  std::vector<declared_parameter> parameters;
  std::string fault;  ///< Empty if the kernel was read. Otherwise it has no parameters.
};

/// Tells what the kernels of one program declare. It builds nothing until it is asked. Then it
/// builds one probe if the source tests macros that it does not define, and one for the structs
/// of all kernels. Any thread may call it, and what it returns lives as long as it does.
///
/// Source that cannot be read is no error. Only a probe that fails for another reason than its
/// text throws, and the next call then tries again.
class source_reader {
 public:
  /// Takes a snapshot of the files, so make it when the program is built. `folder` is where the
  /// text's own includes are looked for first.
  source_reader(std::string_view text, std::string_view options, probe_runner run,
                std::size_t address_bits = 64, const std::filesystem::path& folder = {});

  declared_kernel kernel(std::string_view name);

  /// The driver's `sizeof`, even if the source cannot be read; nothing if the driver has none.
  /// A name that the probe for structs did not cover costs a build.
  std::optional<std::size_t> size_of(const std::string& type_name);

  /// What the driver takes a name for, at the cost of a build; nothing if it does not know the
  /// name. The result has no lanes unless the type is a scalar or a vector.
  std::optional<value_type> value_type_of(const std::string& type_name);

  /// All declarations, or null if the source cannot be read. Their layouts are not confirmed.
  const source::translation_unit* declarations();

  /// This grows when a macro names a header, so do not use it while another thread calls the rest.
  [[nodiscard]] const source::file_snapshot& files() const noexcept { return files_; }

 private:
  const source::translation_unit* read();
  bool ask_about_macros(const std::set<std::string>& questions);
  void confirm_layouts(const source::translation_unit& unit);
  std::string doubt_about(const source::qualified_type& type, const source::translation_unit& unit);
  std::optional<std::vector<std::uint64_t>> run_alone(const source_probe& probe);
  std::optional<std::vector<std::uint64_t>> run_after_source(source_probe probe);

  std::mutex mutex_;
  source::file_snapshot files_;
  probe_runner run_;
  std::size_t address_bits_;
  source::driver_macros driver_;
  std::optional<std::variant<source::translation_unit, source::diagnostic>> reading_;
  /// The types that the driver did not confirm, once it has been asked.
  std::optional<std::map<const source::data_type*, std::string>> doubts_;
  std::map<std::string, std::optional<std::size_t>> sizes_;
  std::map<std::string, std::optional<value_type>> value_types_;
};

}  // namespace clsoa::detail
