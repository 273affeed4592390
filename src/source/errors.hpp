#pragma once

#include "source/limits.hpp"
#include "source/token.hpp"

#include <clsoa/error.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace clsoa::detail::source {

/// Where reading failed, and why.
struct diagnostic {
  std::string file;
  std::uint32_t line = 0;
  std::string reason;

  /// "step.cl:12: expected a name".
  [[nodiscard]] std::string text() const;
};

/// Thrown for text that is wrong, is not understood, or exceeds a limit.
class read_error : public error {
 public:
  explicit read_error(diagnostic cause) : error(cause.text()), cause_(std::move(cause)) {}

  [[nodiscard]] const diagnostic& cause() const noexcept { return cause_; }

 private:
  diagnostic cause_;
};

[[noreturn]] void refuse(const token& where, std::string reason);

/// The reason to give for passing a limit.
std::string beyond(const limit& bound);

inline void require_within(const limit& bound, std::uint64_t amount, const token& where) {
  if (amount > bound.most) refuse(where, beyond(bound));
}

/// The token in quotes, cut short if it is long.
std::string shown(const token& found);

/// Counts one level of recursion for as long as it lives.
class nesting_level {
 public:
  nesting_level(std::size_t& depth, const limit& bound, const token& where) : depth_(depth) {
    require_within(bound, depth + 1, where);
    ++depth_;
  }
  nesting_level(const nesting_level&) = delete;
  nesting_level& operator=(const nesting_level&) = delete;
  ~nesting_level() { --depth_; }

 private:
  std::size_t& depth_;
};

}  // namespace clsoa::detail::source
