#pragma once

#include "translate/index_variation.hpp"
#include "translate/pointer_trace.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace clsoa::detail::translation {

/// The ways in which a kernel picks the records that its traced pointers reach.
struct index_patterns {
  bool sweeps = false;
  bool broadcasts = false;
  bool gathers = false;
};

/// Works out how each value varies, through variables and calls. Its calls throw
/// source::read_error past a limit.
class pattern_finder {
 public:
  explicit pattern_finder(program_index& program) : program_(program) {}

  index_patterns find(const traced_function& kernel);

 private:
  using variations = std::vector<variation>;

  struct function_values {
    variations variables;
    variations expressions{};
    variation result = variation::unknown;
    bool has_changed = false;
  };

  const function_values& values_of(const source::function& defined, const variations& arguments);
  variation evaluate(const source::function_body& body, const source::expression& at,
                     function_values& values);
  variation call(const source::function_body& body, const source::expression& at,
                 const function_values& values);
  variation operation(const source::function_body& body, const source::expression& at,
                      function_values& values);
  void assign(const source::function_body& body, std::uint32_t destination, variation value,
              function_values& values) const;
  void visit(const traced_function& traced, const variations& arguments, index_patterns& found);

  program_index& program_;
  std::map<std::pair<const source::function*, variations>, function_values> known_;
  std::set<std::pair<const traced_function*, variations>> visited_;
  std::size_t depth_ = 0;
  std::size_t expressions_ = 0;
};

}  // namespace clsoa::detail::translation
