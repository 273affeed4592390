#include "schema/node.hpp"

#include "schema/names.hpp"
#include "schema/text.hpp"
#include "schema/value_type.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

std::size_t offset_of(const volatile void* member, const shape& record) {
  return static_cast<std::size_t>(static_cast<const volatile char*>(member) -
                                  static_cast<const volatile char*>(record.fake_object));
}

std::string kernel_type_name(const shape& record) {
  std::string name(record.given_name);
  if (name.empty()) {
    name = unqualified_name(record.cpp_name);
  } else if (!is_identifier(name)) {
    throw error(concat("record_traits<", record.cpp_name, ">::name is ", in_quotes(name),
                       ", which is not an identifier"));
  }
  return is_reserved(name) ? name + "_" : name;
}

// Views add `size` and members that begin with "clsoa_" to the record's own.
void rename_reserved(std::vector<node>& members) {
  for (node& member : members) {
    if (!is_reserved(member.name) && member.name != "size" && !member.name.starts_with("clsoa_")) {
      continue;
    }
    std::string name = member.name + "_";
    const auto taken = [&name](const node& other) { return other.name == name; };
    while (std::any_of(members.begin(), members.end(), taken)) name += "_";
    member.name = name;
  }
}

bool is_plain_scalar(const node& each) {
  return each.kind == shape_kind::value && each.value.lanes == 1;
}

bool is_struct_of_lanes(const node& member) {
  const std::vector<node>& lanes = member.members;
  if (lanes.size() != 3 && lanes.size() != 4) return false;
  std::size_t offset = 0;
  return std::all_of(lanes.begin(), lanes.end(), [&](const node& lane) {
    return is_plain_scalar(lane) && lane.dimensions.empty() && lane.value == lanes[0].value &&
           lane.offset == std::exchange(offset, offset + lane.size);
  });
}

/// Notes the bytes from `begin` to `end` in each element of the node, if there are any.
void add_spare(node& member, std::size_t begin, std::size_t end, bool is_padding) {
  if (begin >= end) return;
  member.spares.push_back({member.dimensions.size(), {begin, end - begin}, is_padding});
}

bool make_three_lanes(node& member) {
  std::size_t end_of_values = 0;
  bool is_padding = false;
  const auto three_or_four = [](std::size_t count) { return count == 3 || count == 4; };
  if (is_plain_scalar(member) && !member.dimensions.empty() &&
      three_or_four(member.dimensions.back().extent)) {
    member.size *= member.dimensions.back().extent;
    member.dimensions.pop_back();
    end_of_values = member.size;
  } else if (is_struct_of_lanes(member)) {
    member.kind = shape_kind::value;
    member.value = member.members[0].value;
    end_of_values = member.source->may_omit_members
                        ? member.size
                        : member.members.size() * data_size(member.value);
    member.members.clear();
    add_spare(member, end_of_values, member.size, true);
  } else if (!three_or_four(member.value.lanes)) {
    return false;
  } else if (member.kind == shape_kind::value) {
    end_of_values = data_size(member.value);
    is_padding = member.source->padded;
  }
  member.value.lanes = 3;
  add_spare(member, data_size(member.value), end_of_values, is_padding);
  return true;
}

/// Returns whether there was anything to pack.
bool pack(node& member) {
  if (member.kind == shape_kind::value && member.value.lanes == 3) {
    member.packed = true;
    return true;
  }
  bool any = false;
  for (node& inner : member.members) any = pack(inner) || any;
  return any;
}

void assign_group(node& member, std::size_t group) {
  member.group = group;
  for (node& inner : member.members) assign_group(inner, group);
}

/// Leaves out the padding at the end of a struct, where `[[no_unique_address]]` lets others lie.
std::size_t end_of(const node& member) {
  if (member.kind != shape_kind::record || !member.dimensions.empty() ||
      member.source->may_omit_members || member.members.empty()) {
    return member.offset + member.total_size;
  }
  return member.offset + end_of(member.members.back());
}

// Each member has a column of its own, so on readback one would undo a kernel's write to the other.
void require_apart(const node& record, const node& member) {
  for (const node& other : record.members) {
    if (end_of(other) <= member.offset || end_of(member) <= other.offset) continue;
    const std::string_view name = record.source->cpp_name;
    throw error(concat(name, "::", other.host_name, " and ", name, "::", member.host_name,
                       " share bytes, so they cannot be separate columns; list only one in "
                       "BOOST_HANA_ADAPT_STRUCT, and the other's bytes still travel"));
  }
}

class node_builder {
 public:
  node build(const shape& type) {
    if (type.kind == shape_kind::array) {
      node result = build(*type.element);
      result.dimensions.insert(result.dimensions.begin(), {type.extent, type.element->size});
      result.total_size = type.size;
      for (spare_bytes& each : result.spares) ++each.depth;
      const std::size_t used = type.extent * type.element->size;
      if (used < type.size) result.spares.push_back({0, {used, type.size - used}, type.padded});
      return result;
    }
    node result;
    result.kind = type.kind;
    result.size = result.total_size = type.size;
    result.value = type.value;
    result.source = &type;
    if (type.kind == shape_kind::value) {
      add_spare(result, data_size(type.value), type.size, type.padded);
    }
    if (type.kind == shape_kind::bytes) result.type_name = kernel_type_name(type);
    if (type.kind == shape_kind::record) fill_record(result);
    return result;
  }

 private:
  void fill_record(node& record) {
    const shape& type = *record.source;
    record.type_name = kernel_type_name(type);
    for (const shape_member& each : type.members) {
      const auto is_same = [&](const node& known) { return known.host_name == each.name; };
      if (std::ranges::any_of(record.members, is_same)) continue;  // A list may repeat a member.
      if (each.type->kind == shape_kind::bytes && each.type->padded) continue;
      node member = build(*each.type);
      member.name = member.host_name = each.name;
      member.offset = offset_of(each.address, type);
      require_apart(record, member);
      record.members.push_back(std::move(member));
    }
    rename_reserved(record.members);

    // `packed` looks for the lanes that `vec3` declares, wherever it stands in the list.
    const std::size_t first_group = groups_ + 1;
    for (const option_kind kind : {option_kind::vec3, option_kind::packed, option_kind::together}) {
      for (const shape_option& option : type.options) {
        if (option.kind == kind) apply(option, record, first_group);
      }
    }
  }

  void apply(const shape_option& option, node& record, std::size_t first_group) {
    if (option.kind == option_kind::together) ++groups_;
    for (node* member : members_named_by(option, record)) {
      const std::string name = concat(record.source->cpp_name, "::", member->host_name);
      if (option.kind == option_kind::vec3 && !make_three_lanes(*member)) {
        throw error(
            concat("vec3(&", name, "): this member is not three or four values of one type"));
      }
      if (option.kind == option_kind::packed && !pack(*member) && !option.members.empty()) {
        throw error(concat("packed(&", name,
                           "): this member holds no three-lane vector; if it is "
                           "a cl_float3 or the like, list it in clsoa::vec3 too"));
      }
      if (option.kind == option_kind::together) {
        if (member->group >= first_group) {
          throw error(concat(name, " is listed twice in together(); a field has one column"));
        }
        assign_group(*member, groups_);
      }
    }
  }

  static std::vector<node*> members_named_by(const shape_option& option, node& record) {
    std::vector<node*> result;
    if (option.members.empty()) {
      for (node& member : record.members) result.push_back(&member);
    }
    for (const volatile void* address : option.members) {
      const std::size_t offset = offset_of(address, *record.source);
      const auto found = std::find_if(record.members.begin(), record.members.end(),
                                      [&](const node& each) { return each.offset == offset; });
      if (found == record.members.end()) {
        throw error(concat("record_traits<", record.source->cpp_name,
                           "> names a member that BOOST_HANA_ADAPT_STRUCT does not list"));
      }
      result.push_back(&*found);
    }
    return result;
  }

  std::size_t groups_ = 0;
};

}  // namespace

bool holds_handles(const node& type) {
  return type.kind == shape_kind::buffer || type.kind == shape_kind::container ||
         std::any_of(type.members.begin(), type.members.end(), holds_handles);
}

bool has_visible_field(const node& type) {
  return type.kind == shape_kind::record ? std::ranges::any_of(type.members, has_visible_field)
                                         : type.kind != shape_kind::bytes;
}

node make_node(const shape& type) { return node_builder().build(type); }

}  // namespace clsoa::detail
