#pragma once

#include "schema/text.hpp"
#include "system/process.hpp"

#include <cstdio>
#include <exception>
#include <optional>
#include <string>

namespace clsoa::detail {

/// `%p` lets each of several processes have its own file.
inline std::string with_process_id(std::string path, const std::string& id = concat(process_id())) {
  if (const std::size_t at = path.rfind("%p"); at != std::string::npos) path.replace(at, 2, id);
  return path;
}

/// A file that the profiler writes while the program runs. If writing it fails, the program is told
/// and goes on without.
template <class Writer>
class optional_output {
 public:
  /// Throws clsoa::error if the file cannot be made.
  template <class... Rest>
  explicit optional_output(const std::string& path, const Rest&... rest) : open_(!path.empty()) {
    if (open_) writer_.emplace(path, rest...);
  }

  template <class Use>
  void with(Use use) {
    try {
      if (open_) use(*writer_);
    } catch (const std::exception& failure) {
      open_ = false;
      (void)std::fprintf(stderr, "%s; the file is left incomplete\n", failure.what());
    }
  }

  void finish() {
    with([](Writer& writer) { writer.finish(); });
    open_ = false;
  }

 private:
  std::optional<Writer> writer_;  ///< Never destroyed: a queued read may point into it.
  bool open_;
};

}  // namespace clsoa::detail
