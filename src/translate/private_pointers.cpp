#include "translate/private_pointers.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace clsoa::detail::translation {
namespace {

bool is_moved_private_pointer(const source::local_variable& variable) {
  if (!variable.is_modified || variable.type->kind != source::type_kind::pointer) return false;
  const source::address_space space = variable.type->element.qualifiers.space;
  return space != source::address_space::global && space != source::address_space::constant &&
         space != source::address_space::local;
}

}  // namespace

bool moves_private_pointer(program_index& program, const source::function& first) try {
  std::set<const source::function*> seen{&first};
  for (std::vector<const source::function*> left{&first}; !left.empty();) {
    const source::function_body& body = program.body_of(*left.back());
    left.pop_back();
    if (std::ranges::any_of(body.variables, is_moved_private_pointer)) return true;
    for (const source::expression& each : body.expressions) {
      if (each.kind != source::expression_kind::call) continue;
      for (const source::function* const callee :
           program.definitions(program.token(each.sign).text)) {
        if (seen.insert(callee).second) left.push_back(callee);
      }
    }
  }
  return false;
} catch (const source::read_error&) {
  return true;
}

}  // namespace clsoa::detail::translation
