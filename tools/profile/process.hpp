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

struct outcome {
  std::optional<std::string> failure{};  ///< "exited with status 3" or the like.
  bool was_stopped = false;              ///< The user interrupted it, which is no failure.
};

/// From now on SIGINT, SIGTERM and SIGHUP end only the running child, so that what it did is still
/// reported, and its files are removed.
void pass_on_stop_signals();

/// Runs the user's program to its end. Throws clsoa::error if it cannot be started.
outcome run(const command& what);

/// Runs one of the tool's own parts, and returns its failure. Throws clsoa::error if it is stopped.
std::optional<std::string> run_part(const command& what);

/// A file that is installed with the tool.
std::filesystem::path own_part(const char* name);

/// The file that a shell would run for this word.
std::optional<std::filesystem::path> find_program(const std::string& word);

/// Removed with all that it holds.
class scratch_folder {
 public:
  /// In TMPDIR.
  scratch_folder();
  explicit scratch_folder(const std::filesystem::path& parent);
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
