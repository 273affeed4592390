#pragma once

#include "schema/text.hpp"
#include "system/files.hpp"

#include <clsoa/error.hpp>

#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace clsoa::detail {

/// A file being written, whose every failure throws clsoa::error. It has no buffer, which a crash
/// would lose and a forked child would write again.
class output_file {
 public:
  explicit output_file(std::string path)
      : path_(std::move(path)), descriptor_(create_file(path_named(path_))) {
    if (descriptor_ < 0) fail();
  }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() { close_file(descriptor_); }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::ptrdiff_t done = write_some(descriptor_, bytes);
      if (done < 0 && errno != EINTR) fail();
      if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
    }
  }

 private:
  [[noreturn]] void fail() const {
    const std::string reason = std::generic_category().message(errno);
    throw error(concat("cannot write ", in_quotes(path_), ": ", reason));
  }

  std::string path_;
  int descriptor_;
};

}  // namespace clsoa::detail
