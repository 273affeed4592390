#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// The words of a source, of the files that it includes and of its -D options. Conditions and
/// comments are not interpreted, so a mere mention counts.
class source_scan {
 public:
  source_scan(std::string_view source, std::string_view options);

  [[nodiscard]] bool mentions(std::string_view word) const { return words_.contains(word); }

  /// False if the compiler may see other words, from a file that was not found or through `##`.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

  /// False only if it is certain that there is no barrier, fence, atomic or `volatile`.
  [[nodiscard]] bool may_synchronize() const;

  /// Whether a pragma turns off the error for a pointer that loses its `const`.
  [[nodiscard]] bool silences_const_error() const noexcept { return silences_const_error_; }

 private:
  void read_text(std::string_view written, const std::filesystem::path& folder);
  void read_header(const std::filesystem::path& name, const std::filesystem::path& beside);

  std::vector<std::filesystem::path> folders_{"."};
  std::set<std::filesystem::path> files_;
  std::set<std::string, std::less<>> words_;
  bool is_complete_ = true;
  bool silences_const_error_ = false;
};

}  // namespace clsoa::detail
