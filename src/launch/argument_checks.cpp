#include "launch/argument_checks.hpp"

#include "launch/struct_binding.hpp"
#include "layout/fingerprint.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"
#include "schema/value_conversion.hpp"

#include <clsoa/detail/container.hpp>
#include <clsoa/error.hpp>

namespace clsoa::detail {
namespace {

bool is_packed(const schema& type, const field& leaf) {
  return traits_layout(type).place(leaf).is_packed();
}

std::string describe(const argument& given) {
  switch (given.kind) {
    case argument_kind::value:
      return "a value of " + device_name(given.value);
    case argument_kind::block:
      return "a struct " + given.block->display_name();
    case argument_kind::buffer:
      return given.is_typed ? "a buffer of " + device_name(given.value) : "a buffer";
    case argument_kind::local:
      return "local memory";
    case argument_kind::sampler:
      return "a sampler";
    case argument_kind::unchanged:
      return "nothing";
    case argument_kind::container:
      break;
  }
  const field* leaf = column_of(given);
  if (leaf == nullptr) return "a container of " + view_of(given).display_name();
  const schema& type = given.source->type();
  return concat("a column of ", is_packed(type, *leaf) ? "packed " : "", device_name(leaf->type),
                type.is_value() ? "" : concat(" (", type.display_name(*leaf), ')'));
}

std::string advice(const argument_slot& target, const argument& given) {
  const bool is_records = given.kind == argument_kind::container && column_of(given) == nullptr;
  if (is_records && target.kind == slot_kind::pointer) {
    if (!target.takes_records) {
      return "; launch it through clsoa::kernel(queue, handle), declare it with SOA_PARAMS, or "
             "pass one column with field()";
    }
    return "; pass one column with field(), or declare it as a pointer to a struct or with "
           "SOA_PARAMS. To give the kernel the host's bytes, as a buffer would, add:" +
           match_advice(view_of(given), "by_bytes");
  }
  if (given.kind == argument_kind::block && target.kind == slot_kind::value) {
    return "; declare it with SOA_BLOCK_PARAMS, since host and device may lay a struct out "
           "differently";
  }
  if (given.kind == argument_kind::value && target.struct_size > 0) {
    return ", which has another size; pass a struct";
  }
  const schema* type = is_records ? &view_of(given) : given.block;
  if (type != nullptr && type->root.type_name == target.type_name &&
      fingerprint(*type) != target.fingerprint) {
    return ", which has the same name but other fields or another layout";
  }
  return "";
}

bool is_same_type(const argument_slot& target, const schema& type) {
  return target.fingerprint == fingerprint(type) && target.type_name == type.root.type_name;
}

bool points_to(const argument_slot& target, value_type element) {
  if (!target.value) return true;  // The kernel may lay out a struct or void as it likes.
  element = on_device(element);
  // Three lanes and four take the same room.
  return element.kind == target.value->kind && device_size(element) == device_size(*target.value) &&
         lanes_fit(element, *target.value);
}

bool fits_container(const argument_slot& target, const argument& given) {
  const field* leaf = column_of(given);
  if (leaf == nullptr)
    return target.kind == slot_kind::view && is_same_type(target, view_of(given));
  return target.kind == slot_kind::pointer &&
         points_to(target, is_packed(given.source->type(), *leaf) ? value_type{leaf->type.kind, 1}
                                                                  : leaf->type);
}

bool fits(const argument_slot& target, const argument& given) {
  switch (given.kind) {
    case argument_kind::value:
      if (target.kind != slot_kind::value) return false;
      if (target.value) return lanes_fit(given.value, *target.value);
      // PoCL does not check the size of a struct.
      return target.struct_size == 0 || target.struct_size == device_size(given.value);
    case argument_kind::block:
      return target.kind == slot_kind::block && is_same_type(target, *given.block);
    case argument_kind::container:
      return fits_container(target, given);
    case argument_kind::buffer:
      if (target.kind == slot_kind::image) return !given.is_typed;
      return target.kind == slot_kind::pointer &&
             (!given.is_typed || points_to(target, given.value));
    case argument_kind::local:
      return target.kind == slot_kind::local;
    case argument_kind::sampler:
      return target.kind == slot_kind::sampler;
    case argument_kind::unchanged:
      break;
  }
  return false;
}

void require_plain_pointer(const schema& type, const field& leaf) {
  const placement at = traits_layout(type).place(leaf);
  if (leaf.elements > 1 || at.stride != at.slot) {
    throw error(concat(type.display_name(leaf),
                       " is an array or shares its column, so a plain "
                       "pointer cannot index it; pass the container, and use SOA_AT or SOA_FIELD"));
  }
}

void check_const(const argument_slot& target, const argument& given, bool may_write) {
  if (given.read_only && may_write && !target.declared_const && target.kind != slot_kind::unknown) {
    throw error(
        concat("it is const, but the kernel may write it; declare it ",
               target.kind == slot_kind::view ? "with SOA_CONST_PARAMS" : "as a pointer to const"));
  }
  if (given.write_only && target.declared_const) {
    throw error("it is passed as write_only, but the kernel declares it const");
  }
}

}  // namespace

const field* column_of(const argument& given) {
  const schema& type = given.source->type();
  if (type.is_value()) return &type.fields.front();
  return given.member.size > 0 ? &type.field_at(given.member) : nullptr;
}

const schema& view_of(const argument& given) {
  return given.subset != nullptr ? *given.subset->narrow : given.source->type();
}

void check_argument(const argument_slot& target, const argument& given) {
  if (binds_structs(target, given)) return check_const(target, given, target.writes_records);
  if (given.kind == argument_kind::container) {
    if (const field* leaf = column_of(given)) require_plain_pointer(given.source->type(), *leaf);
  }
  if (target.kind == slot_kind::unknown) return;
  if (!fits(target, given)) {
    throw error(concat("expected ", target.expectation(), ", got ", describe(given),
                       advice(target, given)));
  }
  const bool is_untyped = (given.kind == argument_kind::buffer && !given.is_typed) ||
                          given.kind == argument_kind::local;
  if (target.is_unresolved && !is_untyped) {
    throw error(concat("cannot check ", describe(given), " against ", target.type_name, " (",
                       target.doubt, "); spell out the parameter's type"));
  }
  check_const(target, given, true);
}

}  // namespace clsoa::detail
