#pragma once

#include "translate/builtins.hpp"
#include "translate/pointer_trace.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace clsoa::detail::translation {

/// One pass over a function, which gives each expression its reference. These rules are all that
/// may be done with a pointer into a container: any other use is an obstacle.
class pointer_rules {
 public:
  pointer_rules(pointer_tracer& tracer, traced_function& traced)
      : tracer_(tracer), program_(tracer.program()), traced_(traced), body_(*traced.body) {}

  /// Returns true if it learned what a variable or the result points to. What the pass found,
  /// its obstacle included, is then provisional.
  bool apply();

 private:
  using expression = source::expression;

  // These are in pointer_rules.cpp.
  reference evaluate(const expression& at);
  reference subscript(const expression& at);
  reference object_behind(const expression& at, const reference& pointer);
  reference member(const expression& at);
  reference prefix(const expression& at);
  reference binary(const expression& at);
  reference cast(const expression& at);
  reference moved(const expression& at, std::uint32_t pointer, std::uint32_t distance);
  reference moved_anywhere(const expression& at, reference pointer);
  reference pointer_from(std::uint32_t operand);
  reference consume(std::uint32_t operand);
  void test(std::uint32_t operand);
  reference without_pointers(const expression& at);
  void refuse_stride_by_record_size();
  reference obstruct(const expression& at, std::string_view reason);
  [[nodiscard]] source::diagnostic located(const expression& at, std::string_view text) const;

  // These are in pointer_flow.cpp.
  reference assignment(const expression& at);
  reference increment(const expression& at);
  reference conditional(const expression& at);
  reference call(const expression& at);
  reference call_builtin(const expression& at);
  const source::function* choose_callee(const expression& at, pointer_targets& arguments);
  void check_vector_transfer(const expression& at, std::uint32_t pointer, vector_transfer transfer);
  std::optional<target> common_target(const expression& at, std::uint32_t left,
                                      std::uint32_t right);
  std::optional<target> either(const expression& at, target first, const target& second);
  void assign_variable(const expression& at, std::uint32_t variable, std::uint32_t value);
  void flow(const expression& at, std::uint32_t value, const source::qualified_type& type,
            std::optional<target>& destination);
  void mark_written(std::uint32_t operand, bool also_reads);

  /// The object of which this expression is the whole or some lanes, or null.
  reference* object_within(std::uint32_t operand);
  [[nodiscard]] bool is_null(std::uint32_t operand) const;
  [[nodiscard]] std::optional<index_range> range(std::uint32_t operand) const {
    return program_.ranges_in(body_)[operand];
  }
  [[nodiscard]] std::optional<target> pointee(std::uint32_t operand) const {
    return traced_.references[operand].pointee();
  }
  [[nodiscard]] std::string_view sign(const expression& at) const {
    return program_.token(at.sign).text;
  }

  pointer_tracer& tracer_;
  program_index& program_;
  traced_function& traced_;
  const source::function_body& body_;
  bool has_learned_ = false;
};

}  // namespace clsoa::detail::translation
