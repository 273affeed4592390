#pragma once

#include "launch/parameter_types.hpp"
#include "launch/pointer_uses.hpp"
#include "launch/private_memory.hpp"
#include "launch/signature.hpp"
#include "runtime/runtime.hpp"

#include <clsoa/detail/program_core.hpp>

#include <memory>
#include <mutex>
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
  /// A program that the user built. Its source, if the driver has it, gives the structs.
  program_state(runtime_ptr on, cl_program built);

  [[nodiscard]] const runtime_ptr& owner() const noexcept { return owner_; }
  [[nodiscard]] cl_program get() const noexcept { return program_.get(); }
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const std::string& log() const noexcept { return log_; }

  /// The bytes of a block's by-value parameter; zero if the program was not built for it.
  [[nodiscard]] std::size_t block_size(const argument_slot& block) const;

  /// The slots of one of its kernels, with what drivers do not report: what each typedef and struct
  /// stands for, and whether const can be trusted.
  [[nodiscard]] std::vector<argument_slot> signature_of(cl_kernel kernel,
                                                        const std::string& name) const;

  /// What the kernel does through this slot. It is null unless the slot points to a struct that
  /// has been read, in a program that may be translated.
  [[nodiscard]] const pointer_use* use_of(const std::string& kernel,
                                          const argument_slot& slot) const;
  /// These two need a slot that has such a use.
  [[nodiscard]] const pointer_uses& uses() const;
  [[nodiscard]] const source::translation_unit* declarations() const {
    return reader_->declarations();
  }

  /// Exactly what the driver was given.
  [[nodiscard]] const std::string& options() const noexcept { return options_; }
  [[nodiscard]] bool is_programs_own() const noexcept { return is_programs_own_; }
  [[nodiscard]] std::span<const prelude_type> types() const noexcept { return types_; }
  [[nodiscard]] const private_memory& private_copies() const noexcept { return private_copies_; }

 private:
  [[nodiscard]] bool loses_const(const std::string& kernel, const argument_slot& slot) const;

  runtime_ptr owner_;
  std::vector<prelude_type> types_;
  std::string source_;
  std::string options_;
  std::string log_;
  handle<cl_program> program_;
  std::unique_ptr<source_reader> reader_;  ///< Null if there is no source.
  mutable std::mutex uses_mutex_;
  mutable std::unique_ptr<pointer_uses> uses_;  ///< Made at first use.
  private_memory private_copies_;
  bool may_drop_const_ = false;
  bool may_cast_pointers_ = false;
  bool is_programs_own_ = false;
};

/// The state of the program that a user's own kernel belongs to. Its kernels share it.
std::shared_ptr<program_state> program_of(const runtime_ptr& on, cl_kernel kernel);

}  // namespace clsoa::detail
