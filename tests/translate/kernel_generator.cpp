// Every value that a kernel reads goes into `sum`, from which every value that it writes comes.
// Each random choice is a statement of its own, so that a seed means the same to every compiler.

#include "translate/kernel_generator.hpp"

#include "schema/text.hpp"

using clsoa::detail::concat;

std::string kernel_generator::place::pointer_to(const generated_type& pointee) const {
  return concat(space, is_writable ? " " : " const ", pointee.name, '*');
}

auto kernel_generator::value_type(const std::string& scalar, std::size_t lanes)
    -> const generated_type* {
  return &types_.emplace_back(
      generated_type{lanes > 1 ? concat(scalar, lanes) : scalar, scalar, lanes});
}

auto kernel_generator::array_of(const generated_type* element, std::size_t extent)
    -> const generated_type* {
  const std::string name = new_name("Array");
  declarations_ += concat("typedef ", element->name, ' ', name, '[', extent, "];\n");
  return &types_.emplace_back(generated_type{.name = name, .element = element, .extent = extent});
}

auto kernel_generator::member_type(int depth) -> const generated_type* {
  const std::size_t choice = below(10);
  if (depth > 0 && choice < 2) return struct_type(depth - 1);
  if (depth > 0 && choice < 5) {
    const generated_type* const element = member_type(depth - 1);
    return array_of(element, 2 + below(3));
  }
  if (depth > 0 && choice == 5) {
    generated_type made{new_name("Union")};
    const std::string members = union_members(made);
    declarations_ += concat("typedef union {", members, " } ", made.name, ";\n");
    return &types_.emplace_back(std::move(made));
  }
  const std::string scalar =
      pick({"char", "uchar", "ushort", "int", "uint", "long", "float", "float"});
  return value_type(scalar, one_in(3) ? 2 + below(3) : 1);
}

/// Every member fills the union's eight bytes, and takes any bits.
std::string kernel_generator::union_members(generated_type& owner) {
  std::string text;
  for (const generated_type* const type : {value_type("uint", 2), array_of(value_type("uchar"), 8),
                                           array_of(value_type("ushort"), 4)}) {
    owner.members.push_back({new_name("m"), type});
    text += concat(' ', type->name, ' ', owner.members.back().name, ';');
  }
  return text;
}

auto kernel_generator::struct_type(int depth) -> const generated_type* {
  generated_type made{new_name("Struct")};
  std::string members;
  for (std::size_t count = 2 + below(4); count > 0; --count) {
    if (one_in(12)) {
      members += concat(" union {", union_members(made), " };");
      continue;
    }
    const generated_type* const type = member_type(depth);
    made.members.push_back({new_name("m"), type});
    members += concat(' ', type->name, ' ', made.members.back().name, ';');
  }
  declarations_ += concat("typedef struct {", members, " } ", made.name, ";\n");
  return &types_.emplace_back(std::move(made));
}

std::string kernel_generator::statement(const place& at) {
  if (one_in(4)) return through_pointer(at);
  if (at.type->element != nullptr) return on_array(at);
  return at.type->members.empty() ? on_value(at) : on_struct(at);
}

std::string kernel_generator::through_pointer(const place& at) {
  const std::string name = new_name("p");
  const std::string pointer = at.pointer_to(*at.type);
  const std::string inner = statement(
      {at.type, one_in(2) ? concat("(*", name, ')') : name + "[0]", at.space, at.is_writable});
  switch (below(4)) {
    case 0:
      return concat("{ ", pointer, ' ', name, " = &", at.text, "; ", inner, " }");
    case 1:
      return concat("{ ", pointer, ' ', name, " = sum % 4 ? &", at.text, " : 0; if (", name, ") ",
                    inner, " }");
    case 2:
      declarations_ += concat(pointer, " same_", name, '(', pointer, " p) { return p; }\n");
      return concat("{ ", pointer, ' ', name, "; ", name, " = same_", name, "(&", at.text, "); ",
                    inner, " }");
    default:
      declarations_ += concat("uint use_", name, '(', pointer, ' ', name, ", uint sum) {\n",
                              "  uint n = 0;\n  ", inner, "\n  return sum + n;\n}\n");
      return concat("sum = use_", name, "(&", at.text, ", sum);");
  }
}

std::string kernel_generator::on_struct(const place& at) {
  if (at.space == "global" && one_in(6) && copies_structs_) {
    const std::string copy = new_name("v");
    const std::string inner = statement({at.type, copy, "private"});
    return concat("{ ", at.type->name, ' ', copy, " = ", at.text, "; ", inner,
                  at.is_writable ? concat(' ', at.text, " = ", copy, ';') : "", " }");
  }
  const auto& [name, type] = at.type->members[below(at.type->members.size())];
  return statement(
      at.with(type, one_in(4) ? concat("(&", at.text, ")->", name) : concat(at.text, '.', name)));
}

std::string kernel_generator::on_array(const place& at) {
  const generated_type& element = *at.type->element;
  const std::size_t extent = at.type->extent;
  const std::string name = new_name("e");
  const std::size_t choice = below(8);
  if (choice == 0) {
    const std::string inner =
        statement({&element, concat("(*", name, ')'), at.space, at.is_writable});
    return concat("{ ", at.pointer_to(element), " all_", name, " = ", at.text, "; for (",
                  at.pointer_to(element), ' ', name, " = all_", name, "; ", name, " - all_", name,
                  " < ", extent, "; ", name, "++) ", inner, " }");
  }
  if (choice == 1) {
    return concat("for (int ", name, " = 0; ", name, " < ", extent, "; ++", name, ") ",
                  statement(at.with(&element, concat(at.text, '[', name, ']'))));
  }
  const bool holds_scalars = !element.scalar.empty() && element.lanes == 1;
  if (choice == 2 && holds_scalars) {
    if (!at.is_writable || one_in(2)) {
      return concat("MIX(vload2(sum % ", extent / 2, ", ", at.text, ").y);");
    }
    return concat("vstore2((", element.scalar, "2)(sum % 50, 1), 0, ", at.text, " + ",
                  below(extent - 1), ");");
  }
  if (choice == 3 && holds_scalars) {
    return concat("MIX(((", at.space, " const uchar*)", at.text, ")[sum % (", extent, " * sizeof(",
                  element.name, "))]);");
  }
  if (choice == 4 && !at.has_effect) {
    place counted = at.with(&element, concat(at.text, "[n++ % ", extent, ']'));
    counted.has_effect = true;
    return statement(counted);
  }
  return statement(at.with(&element, choice == 5 ? concat("(*(", at.text, " + sum % ", extent, "))")
                                     : choice == 6 ? concat("AT(", at.text, ", sum % ", extent, ')')
                                                   : concat(at.text, '[', below(extent), ']')));
}

std::string kernel_generator::on_value(const place& at) {
  const generated_type& type = *at.type;
  const std::string lane = type.lanes > 1 ? concat(at.text, ".s", below(type.lanes)) : at.text;
  switch (at.is_writable ? below(6) : 0) {
    case 0:
    case 1:
      return concat("MIX(", lane, ");");
    case 2:
      return concat(lane, " = sum % 50;");
    case 3:
      return concat(at.text, " = (", type.name, ")(sum % 50);");
    case 4:
      return concat(at.text, " += (", type.name, ")(2);");
    default:
      if (type.name == "uint" && at.space == "global")
        return concat("MIX(atomic_inc(&", at.text, "));");
      return type.lanes > 1 ? concat(at.text, ".yx = (", type.scalar, "2)(3, sum % 9);")
                            : concat("MIX(", at.text, "++);");
  }
}

std::string kernel_generator::kernel_statement(const generated_type* record) {
  const std::size_t choice = below(16);
  if (choice == 0 && copies_structs_) return "if (sum % 2) a[i] = b[i];";
  if (choice < 3) {
    const std::string reads = statement({record, pick({"a[i ^ 1]", "b[i ^ 3]"}), "global", false});
    return concat("barrier(CLK_GLOBAL_MEM_FENCE); ", reads, " barrier(CLK_GLOBAL_MEM_FENCE);");
  }
  return statement({record, pick({"a[i]", "a[i]", "b[i]", "(*own)", "(*(b + i))"})});
}

std::string kernel_generator::source() {
  const generated_type* const record = struct_type(2);
  std::string statements;
  for (int count = 0; count < 20; ++count)
    statements += concat("  ", kernel_statement(record), '\n');
  return concat("#define MIX(value) sum = sum * 31 + (uint)(value)\n",
                "#define AT(array, k) array[k]\n", declarations_, "kernel void k(global ",
                record->name, "* a, global ", record->name, "* b, global uint* out) {\n",
                "  size_t i = get_global_id(0);\n  uint sum = i, n = 0;\n  global ", record->name,
                "* own = a + i;\n", statements, "  out[i] = sum + n;\n}\n");
}
