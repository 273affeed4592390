#pragma once

// Follows pointers into containers from a kernel's parameters through variables and calls.

#include "translate/pointer_target.hpp"
#include "translate/program_index.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace clsoa::detail::translation {

enum class reference_kind : std::uint8_t { none, pointer, object };

/// What one expression has to do with a container.
struct reference {
  reference_kind kind = reference_kind::none;
  target to{};
  bool is_volatile = false;
  /// Whether the object is accessed here. A pointer has these set if a built-in is given it.
  bool reads = false, writes = false;
  /// For an access such as `vload3(0, &p->x)`: the first of the members that it covers, and their
  /// number.
  const record_part* first_scalar = nullptr;
  std::size_t scalars = 0;

  explicit operator bool() const noexcept { return kind != reference_kind::none; }
  /// An array is taken for a pointer to its first element.
  [[nodiscard]] std::optional<target> pointee() const;
};

/// For each variable or argument, what it points to if it points into a container.
using pointer_targets = std::vector<std::optional<target>>;

/// A function, as it is for one combination of pointers among its arguments.
struct traced_function {
  const source::function* defined = nullptr;
  const source::function_body* body = nullptr;
  pointer_targets variables{};
  std::optional<target> result{};
  std::vector<reference> references{};  ///< One for each expression.
  /// The calls that pass a pointer into a container, by their expressions.
  std::map<std::uint32_t, const traced_function*> callees{};
  std::set<std::size_t> containers_tested_for_null{};
  /// Whether some cast leaves a pointer into a container without const.
  bool casts_to_writable = false;
  /// The first use, here or in a callee, that is not understood. The rest is then incomplete.
  std::optional<source::diagnostic> obstacle{};
  /// The first index, here or in a callee, that only C's rules keep within its array.
  std::optional<source::diagnostic> unproven_index{};
};

class pointer_tracer {
 public:
  explicit pointer_tracer(program_index& program) : program_(program) {}

  [[nodiscard]] program_index& program() const noexcept { return program_; }

  /// The result lives as long as the tracer. Throws source::read_error past a limit, and for a
  /// body that cannot be read.
  const traced_function& trace(const source::function& defined, const pointer_targets& arguments);

 private:
  program_index& program_;
  std::map<std::pair<const source::function*, pointer_targets>, traced_function> traced_;
  std::set<const source::function*> active_;
  std::size_t expressions_ = 0;
};

/// The function and all that it passes pointers to, each once and after those that it calls.
std::vector<const traced_function*> with_callees(const traced_function& caller);

}  // namespace clsoa::detail::translation
