#pragma once

#include "observation.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace clsoa::profiler {

/// A program's text, by the files and line numbers that a compiler gives it.
class source_lines {
 public:
  using numbered_lines = std::map<std::size_t, std::string>;

  explicit source_lines(const captured_program& program);

  /// The name under which the site's file is listed.
  [[nodiscard]] std::string file_of(const access_site& site) const;
  /// Empty if the file is not known.
  [[nodiscard]] const numbered_lines& lines(const std::string& file) const;

 private:
  void add(std::string name, std::string_view text);

  std::map<std::string, numbered_lines> files_;
};

}  // namespace clsoa::profiler
