#pragma once

// Turns a compiler's log into a message about the user's own text.

#include <clsoa/detail/prelude.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// What compilers are told to call a source that has no file.
inline constexpr std::string_view source_label = "<source>";

/// Oclgrind and NVIDIA ignore #line: this renumbers their messages about the lines after the first
/// `skipped`.
std::string renumber_log(const std::string& log, std::size_t skipped);

/// Whether a struct that SOA_ADOPT names has a member that the host's lacks.
bool is_adoption_failure(std::string_view log);

/// Whether the compiler found a pointer that loses its `const`.
bool drops_const(std::string_view log);

/// Whether the compiler refused a macro for taking any number of arguments.
bool has_variadic_macro(std::string_view log);

/// The log, the lines it blames, and advice where the cause is a known one.
std::string explain_failure(const std::string& log, std::string_view source,
                            std::span<const prelude_type> types);

/// Advice for a macro kernel that indexes a view as an array of structs, or never declares it.
std::string explain_views(const std::string& log);

/// Advice if a -D among `options` rewrites a name in the prelude, whose lines its user never sees.
std::string explain_options(const std::string& options, std::span<const prelude_type> types);

}  // namespace clsoa::detail
