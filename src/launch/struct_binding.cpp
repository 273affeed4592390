#include "launch/struct_binding.hpp"

#include "schema/declared_members.hpp"
#include "schema/text.hpp"
#include "source/declared_schema.hpp"

#include <clsoa/detail/container.hpp>
#include <clsoa/error.hpp>

#include <algorithm>
#include <cstdint>

namespace clsoa::detail {
namespace {

const schema& schema_of_value(value_type type) {
  const std::string name = device_name(type);
  return source::declared_schema(
      {.kind = source::type_kind::value, .name = name, .size = device_size(type), .value = type});
}

/// Records that are larger than a scalar are far more likely a mistake than meant as its array.
bool may_point_to_records(const argument_slot& target, const schema& host) {
  return !target.value || target.value->lanes > 1 ||
         host.root.source->match == match_rule::by_bytes ||
         host.record_size() == device_size(*target.value);
}

const struct_match& match_unread(const argument_slot& target, const schema& host) {
  const match_rule rule = host.root.source->match;
  const bool is_untyped = target.type_name == "void";
  const bool is_unknown = target.struct_size == 0 && target.is_programs_own;
  const bool agrees = is_untyped || is_unknown || target.struct_size == host.record_size();
  if (rule == match_rule::by_bytes || (rule == match_rule::automatic && agrees)) {
    return match_bytes(host);
  }
  throw error(
      concat(host.display_name(), " has ", host.record_size(), " bytes, and the kernel's ",
             target.type_name,
             target.struct_size > 0 ? concat(" has ", target.struct_size) : " has no known size",
             ". Its members cannot be matched by name", target.doubt.empty() ? "" : ": ",
             target.doubt, "\nTo give the kernel the host's bytes, as a buffer would, add:",
             match_advice(host, "by_bytes")));
}

const struct_match& find_match(const argument_slot& target, const schema& host) {
  if (target.value) return match_struct(host, schema_of_value(*target.value));
  if (target.declared == nullptr) return match_unread(target, host);
  const struct_match& match = match_struct(host, *target.declared);
  if (match.is_by_bytes() && host.record_size() == target.struct_size) {
    note_declaration(host, *target.declared_members);
  }
  return match;
}

}  // namespace

bool binds_structs(const argument_slot& target, const argument& given) {
  if (!target.takes_records) return false;
  const bool is_unknown = target.kind == slot_kind::unknown;
  if (given.kind == argument_kind::block) {
    return given.block->handles.empty() &&
           (is_unknown ||
            (target.kind == slot_kind::value && may_point_to_records(target, *given.block)));
  }
  if (given.kind != argument_kind::container || given.member.size > 0 || given.subset != nullptr ||
      (target.kind != slot_kind::pointer && !is_unknown)) {
    return false;
  }
  const schema& type = given.source->type();
  if (!type.is_value()) return may_point_to_records(target, type);
  // The column of a three-lane vector has a fourth lane, which a struct of three scalars lacks.
  return target.struct_size == type.record_size() &&
         target.struct_size != device_size(type.root.value);
}

const schema& record_of(const argument& given) {
  return given.source != nullptr ? given.source->type() : *given.block;
}

const struct_match& match_for(const argument_slot& target, const schema& host) {
  if (target.match == nullptr || target.match->host != &host)
    target.match = &find_match(target, host);
  return *target.match;
}

std::string describe_match(const argument_slot& target, const struct_match& match) {
  const std::string host =
      concat(match.host->display_name(), " (", match.host->record_size(), " bytes)");
  if (match.declared != nullptr) {
    return concat(host, " is matched to ", target.type_name, " (", match.declared->record_size(),
                  " bytes) by ", match.is_by_bytes() ? "bytes" : "name");
  }
  return concat(host, " goes as bytes, ",
                target.struct_size > 0 ? "with only its size checked" : "unchecked",
                target.doubt.empty() ? "" : concat(" (", target.doubt, ')'));
}

std::size_t local_bytes_for(const argument_slot& target, const argument& given) {
  if (given.element_size == 0) return given.local_size;
  std::size_t each = std::max(given.element_size, target.value ? device_size(*target.value) : 0);
  if (!given.is_typed && !target.value && target.type_name != "void") {
    if (target.struct_size == 0 && !target.is_programs_own) {
      throw error(
          concat("the size of ", target.type_name.empty() ? "its struct" : target.type_name,
                 " is not known here, so clsoa::local cannot serve; pass cl::Local(bytes)"));
    }
    if (target.struct_size > 0) each = target.struct_size;
  }
  return given.local_size <= SIZE_MAX / each ? given.local_size * each : SIZE_MAX;
}

void check_local_bytes(const argument_slot& target, std::size_t bytes, const schema& host) {
  if (target.struct_size <= host.record_size() || bytes % host.record_size() != 0 ||
      bytes % target.struct_size == 0) {
    return;
  }
  throw error(concat(bytes, " bytes are ", bytes / host.record_size(), " of the host's ",
                     host.display_name(), ", but the kernel's ", target.type_name, " has ",
                     target.struct_size, " bytes; pass clsoa::local<", host.display_name(), ">(",
                     bytes / host.record_size(), ')'));
}

}  // namespace clsoa::detail
