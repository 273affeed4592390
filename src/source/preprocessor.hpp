#pragma once

#include "source/driver_macros.hpp"
#include "source/file_snapshot.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clsoa::detail::source {

/// A #pragma or a _Pragma.
struct pragma {
  std::size_t position = 0;  ///< The index of the token that it stands before.
  std::vector<token> words;  ///< Never empty.
};

/// A program after preprocessing. The driver's own macros are left as they were written.
struct preprocessed_source {
  std::vector<token> tokens;
  std::vector<pragma> pragmas;
  /// Each name that the source or its options define or undefine, with the index of the first
  /// token from which on the name is theirs and not the driver's.
  std::unordered_map<std::string_view, std::size_t> macros;
  text_store texts;
};

/// Throws read_error for an error in a directive, and past a limit. An include guard is taken not
/// to be one of the driver's macros.
preprocessed_source preprocess(file_snapshot& files, driver_macros& driver);

}  // namespace clsoa::detail::source
