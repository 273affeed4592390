#pragma once

#include "schema/text.hpp"
#include "system/files.hpp"

#include <clsoa/error.hpp>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace clsoa::detail {

/// A file being written, whose every failure throws clsoa::error. It has no buffer, which a crash
/// would lose and a forked child would write again.
///
/// A profiled program may close the descriptor, as daemons do, and get its number for another file.
/// The descriptor is therefore checked before each use, and the file is opened again if need be.
class output_file {
 public:
  explicit output_file(std::string name)
      : name_(std::move(name)), descriptor_(create_file(path_named(name_))) {
    if (descriptor_ < 0) fail(system_reason());
    identity_ = identify_file(descriptor_);
    std::error_code ignored;
    absolute_path_ = std::filesystem::absolute(path_named(name_), ignored);
  }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() {
    if (has_descriptor()) close_file(descriptor_);
  }

  void write(std::string_view bytes) {
    if (!has_descriptor()) reopen();
    while (!bytes.empty()) {
      const std::ptrdiff_t done = write_some(descriptor_, bytes);
      if (done < 0 && errno != EINTR) fail(system_reason());
      if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
    }
  }

 private:
  [[nodiscard]] bool has_descriptor() const { return identify_file(descriptor_) == identity_; }

  void reopen() {
    descriptor_ = open_to_append(absolute_path_);
    if (has_descriptor()) return;
    if (descriptor_ >= 0) close_file(std::exchange(descriptor_, -1));
    fail("the program closed it, and it cannot be opened again");
  }

  static std::string system_reason() { return std::generic_category().message(errno); }

  [[noreturn]] void fail(const std::string& reason) const {
    throw error(concat("cannot write ", in_quotes(name_), ": ", reason));
  }

  std::string name_;
  int descriptor_;
  file_identity identity_;
  std::filesystem::path absolute_path_;  ///< The program may change its working folder too.
};

}  // namespace clsoa::detail
