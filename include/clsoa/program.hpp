#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/program_core.hpp>
#include <clsoa/kernel.hpp>
#include <clsoa/prelude.hpp>
#include <clsoa/queue.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace clsoa {

/// A built OpenCL program, tied to one queue. Copies are cheap.
class program {
 public:
  /// A move is a copy, so that no program is ever empty.
  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// The kernel of this name. Throws clsoa::error if there is none, or if it needs more parameters
  /// or local memory than the device allows.
  [[nodiscard]] clsoa::kernel kernel(std::string_view name) const {
    return detail::access::make<clsoa::kernel>(detail::find_kernel(core_, name));
  }

  /// The text that was compiled, prelude included.
  [[nodiscard]] const std::string& source() const noexcept { return detail::source_of(*core_); }
  /// The compiler's warnings, and a note of any check that could not run.
  [[nodiscard]] const std::string& build_log() const noexcept { return detail::log_of(*core_); }
  /// The OpenCL object.
  [[nodiscard]] cl::Program native() const { return cl::Program(detail::native_of(*core_), true); }

 private:
  friend struct detail::access;
  explicit program(std::shared_ptr<detail::program_state> core) noexcept : core_(std::move(core)) {}

  std::shared_ptr<detail::program_state> core_;
};

namespace detail {

/// Takes a std::filesystem::path too, without the cost of including <filesystem>.
struct file_name {
  file_name(const char* path) : text(path) {}
  file_name(std::string_view path) : text(path) {}
  template <class Path>
    requires requires(const Path& path) { std::string(path.c_str()); }
  file_name(const Path& path) : text(path.c_str()) {}
  /// A path is made of wide characters on Windows.
  template <class Path>
    requires requires(const Path& path) { std::wstring(path.c_str()), path.u8string(); }
  file_name(const Path& path) : text(reinterpret_cast<const char*>(path.u8string().c_str())) {}

  std::string text;
};

}  // namespace detail

/// Builds `source` as OpenCL C 1.2, unless `options` say otherwise. Plain kernels need no `Types`;
/// list those that SOA_PARAMS and its kin name, and the prelude for them comes before the source.
/// Throws clsoa::error with the compiler's messages, which count the lines of `source` alone.
template <class... Types>
[[nodiscard]] program build(const queue& on, std::string_view source,
                            std::string_view options = {}) {
  return detail::access::make<program>(detail::build_source(
      detail::access::core(on), detail::prelude_entries<Types...>(), source, options));
}

/// The same on the default queue.
template <class... Types>
[[nodiscard]] program build(std::string_view source, std::string_view options = {}) {
  return build<Types...>(default_queue(), source, options);
}

/// `build` for a UTF-8 file, named by a string or a `std::filesystem::path`. Its `#include "..."`
/// lines are looked up beside it.
template <class... Types>
[[nodiscard]] program build_file(const queue& on, const detail::file_name& path,
                                 std::string_view options = {}) {
  return detail::access::make<program>(detail::build_path(
      detail::access::core(on), detail::prelude_entries<Types...>(), path.text.c_str(), options));
}

/// The same on the default queue.
template <class... Types>
[[nodiscard]] program build_file(const detail::file_name& path, std::string_view options = {}) {
  return build_file<Types...>(default_queue(), path, options);
}

}  // namespace clsoa
