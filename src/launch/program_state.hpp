#pragma once

#include "launch/signature.hpp"
#include "runtime/runtime.hpp"

#include <clsoa/detail/program_core.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clsoa::detail {

/// A user's program, built.
class program_state {
 public:
  /// `text` follows the prelude. `label` names it in the first line of an error.
  program_state(runtime_ptr on, std::span<const prelude_type> types, std::string_view text,
                std::string_view options, std::string_view label);

  [[nodiscard]] const runtime_ptr& owner() const noexcept { return owner_; }
  [[nodiscard]] cl_program get() const noexcept { return program_.get(); }
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const std::string& log() const noexcept { return log_; }

  /// The bytes of a block's by-value parameter; zero if the program was not built for it.
  [[nodiscard]] std::size_t block_size(const port& block) const;

  /// Finds what scalar or vector each typedef stands for, which drivers do not report.
  void resolve_typedefs(std::span<port> ports);

 private:
  void probe(const std::vector<std::string>& names);

  runtime_ptr owner_;
  std::vector<prelude_type> types_;
  std::string source_;
  std::string options_;
  std::string log_;
  handle<cl_program> program_;

  std::mutex mutex_;
  std::map<std::string, std::optional<value_type>> typedefs_;
};

}  // namespace clsoa::detail
