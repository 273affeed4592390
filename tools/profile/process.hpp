#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::profiler {

struct command {
  std::vector<std::string> words;
  std::vector<std::pair<std::string, std::string>> variables{};  ///< Added to this process's own.
  std::string error_file{};  ///< If given, it takes standard error, and standard output is dropped.
};

/// Runs it to its end. Returns nothing if all went well, and otherwise "exited with status 3" or
/// the like. Throws clsoa::error if it cannot be started.
std::optional<std::string> run(const command& what);

/// The file that a shell would run for this word.
std::optional<std::filesystem::path> find_program(const std::string& word);

/// Removed with all that it holds.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Sorted.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  std::filesystem::path path_;
};

}  // namespace clsoa::profiler
