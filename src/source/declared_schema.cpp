#include "source/declared_schema.hpp"

#include "schema/text.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace clsoa::detail::source {
namespace {

constexpr shape no_traits{};

node node_for(const data_type& type, union_fields unions);

std::string_view first_name_in(const member& declared) {
  const bool is_nameless = declared.name.empty() && !declared.type->members.empty();
  return is_nameless ? first_name_in(declared.type->members.front()) : declared.name;
}

void add_members(node& record, const data_type& type, std::size_t start, union_fields unions) {
  for (const member& each : type.members) {
    node made = node_for(*each.type.base, unions);
    if (each.name.empty() && made.kind == shape_kind::record) {
      add_members(record, *each.type.base, start + each.offset, unions);
    } else if (made.total_size > 0) {
      made.name = made.host_name = first_name_in(each);
      made.offset = start + each.offset;
      record.members.push_back(std::move(made));
    }
  }
}

node node_for(const data_type& type, union_fields unions) {
  if (type.kind == type_kind::array) {
    node result = node_for(*type.element.base, unions);
    result.dimensions.insert(result.dimensions.begin(), {type.count, type.element->size});
    result.total_size = type.size;
    for (spare_bytes& each : result.spares) ++each.depth;
    return result;
  }
  node result;
  result.kind = shape_kind::bytes;
  result.size = result.total_size = type.size;
  result.source = &no_traits;
  if (type.kind == type_kind::value) {
    result.kind = shape_kind::value;
    result.value = type.value;
    const std::size_t lanes = data_size(type.value);
    if (lanes < type.size) result.spares.push_back({0, {lanes, type.size - lanes}, true});
  } else if (type.kind == type_kind::struct_ ||
             (type.kind == type_kind::union_ && unions == union_fields::each_member)) {
    result.kind = shape_kind::record;
    add_members(result, type, 0, unions);
  }
  return result;
}

std::string identity_of(const node& type) {
  std::string text =
      concat(type.name, ' ', static_cast<int>(type.kind), ' ', static_cast<int>(type.value.kind),
             'x', type.value.lanes, ' ', type.offset, '+', type.size);
  for (const dimension& each : type.dimensions) text += concat('[', each.extent, ']');
  for (const node& member : type.members) text += concat('{', identity_of(member), '}');
  return text;
}

struct kept_schema {
  std::string name;
  shape root_shape;
  std::unique_ptr<schema> fields;
};

}  // namespace

const schema& declared_schema(const data_type& type, union_fields unions) {
  node root = node_for(type, unions);
  // An array by itself has no member to name, as on the host.
  if (!root.dimensions.empty()) root = node_for(data_type{.size = type.size}, unions);

  // These are leaked, since layouts point into them.
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::string, kept_schema>;
  const std::scoped_lock lock(mutex);
  kept_schema& kept = known[concat(type.name, ':', identity_of(root))];
  if (!kept.fields) {
    kept.name = type.name;
    kept.root_shape.cpp_name = kept.name;
    root.source = &kept.root_shape;
    kept.fields = schema_from(std::move(root));
  }
  return *kept.fields;
}

}  // namespace clsoa::detail::source
