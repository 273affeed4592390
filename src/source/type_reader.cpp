#include "source/type_reader.hpp"

#include "source/constant_reader.hpp"
#include "source/keywords.hpp"

#include <algorithm>
#include <bit>

namespace clsoa::detail::source {

class type_reader::expression_reader final : public constant_reader {
 public:
  explicit expression_reader(type_reader& types)
      : constant_reader(types.cursor_, scalar::i32), types_(types), input_(types.cursor_) {}

 private:
  std::optional<integer> read_special_operand() override {
    if (input_.peek() == "(" && types_.starts_type(input_.peek(1))) return read_cast();
    if (!input_.peek().is_identifier()) return std::nullopt;
    const token& name = input_.take();
    if (name == "sizeof" || name == "_Alignof" || name == "__alignof__" || name == "__alignof") {
      const qualified_type type = read_type_in_parentheses();
      return integer{name == "sizeof" ? type->size : type.alignment(), types_.table_.size_type()};
    }
    const auto known = types_.table_.constants.find(name.text);
    if (known == types_.table_.constants.end()) {
      refuse(name, concat("the value of ", shown(name), " is unknown"));
    }
    return known->second;
  }

  integer read_cast() {
    const token& open = input_.peek();
    const qualified_type type = read_type_in_parentheses();
    if (!type->is_integer()) refuse(open, "a constant is cast to a type that is not an integer");
    return read_operand().as(type->value.kind);
  }

  qualified_type read_type_in_parentheses() {
    input_.expect("(");
    const qualified_type type = types_.read_type_name();
    require_complete(type, input_.peek());
    input_.expect(")");
    return type;
  }

  type_reader& types_;
  token_cursor& input_;
};

integer type_reader::read_constant() { return expression_reader(*this).read(); }

specifiers type_reader::read_specifiers() {
  const nesting_level level = cursor_.descend();
  specifiers found;
  type_qualifiers qualifiers;
  std::vector<std::string_view> integer_words;
  while (true) {
    read_qualifiers(qualifiers, found.attributes);
    const token& next = cursor_.peek();
    const keyword meaning = keyword_of(next);
    if (meaning == keyword::typedef_ || meaning == keyword::kernel) {
      (meaning == keyword::kernel ? found.is_kernel : found.is_typedef) = true;
      cursor_.take();
    } else if (meaning == keyword::integer_word && found.type.base == nullptr) {
      integer_words.push_back(cursor_.take().text);
    } else if (found.type.base != nullptr || !integer_words.empty()) {
      break;
    } else if (meaning == keyword::tag) {
      read_tagged_type(found);
    } else if (next.is_identifier()) {
      found.type = named_type(cursor_.take().text);
      // What a pipe carries is of no interest.
      if (next == "pipe" && !starts_type(next) && starts_type(cursor_.peek())) read_specifiers();
    } else {
      cursor_.refuse_next("a type");
    }
  }
  if (!integer_words.empty()) found.type = integer_type(integer_words);
  found.type.qualifiers.add(qualifiers);
  return found;
}

qualified_type type_reader::read_type_name() {
  const declarator declared = read_declarator(read_specifiers());
  if (!declared.name.empty()) refuse(cursor_.peek(), "expected a type without a name");
  return declared.type;
}

bool type_reader::starts_type(const token& first) const {
  return keyword_of(first) != keyword::none || table_.typedefs.contains(first.text);
}

void type_reader::skip() {
  if (cursor_.at_end()) cursor_.refuse_next("more");
  cursor_.move_to(std::max<std::size_t>(cursor_.position(), partners_[cursor_.position()]) + 1);
}

bool type_reader::skip_empty_declaration() {
  if (!cursor_.accept("_Static_assert")) return cursor_.accept(";");
  if (cursor_.peek() == "(") skip();
  cursor_.expect(";");
  return true;
}

qualified_type type_reader::named_type(std::string_view name) {
  const auto known = table_.typedefs.find(name);
  if (known != table_.typedefs.end()) return known->second;
  return {&table_.add({.name = name}), name};
}

qualified_type type_reader::integer_type(std::span<const std::string_view> words) {
  const auto count = [&](std::string_view word) { return std::ranges::count(words, word); };
  const std::size_t size = count("char") > 0    ? 1
                           : count("short") > 0 ? 2
                           : count("long") > 0  ? 8
                                                : 4;
  const value_type value{integer_kind(size, count("unsigned") == 0)};
  const std::string_view spelling = words.size() == 1 ? words[0] : table_.keep(join(words, " "));
  // Drivers give `long long` 8 or 16 bytes, so it keeps a name that tells it from `long`.
  if (count("long") > 1) return {&table_.add(value_type_named(spelling, value)), spelling};
  return {named_type(table_.keep(device_name(value))).base, spelling};
}

void type_reader::read_qualifiers(type_qualifiers& qualifiers, layout_attributes& attributes) {
  for (;; cursor_.take()) {
    read_attributes(attributes);
    switch (keyword_of(cursor_.peek())) {
      // clang-format off
      case keyword::const_: qualifiers.is_const = true; break;
      case keyword::volatile_: qualifiers.is_volatile = true; break;
      case keyword::restrict_: qualifiers.is_restrict = true; break;
      case keyword::private_: qualifiers.space = address_space::private_; break;
      case keyword::global: qualifiers.space = address_space::global; break;
      case keyword::local: qualifiers.space = address_space::local; break;
      case keyword::constant: qualifiers.space = address_space::constant; break;
      case keyword::generic: qualifiers.space = address_space::generic; break;
      case keyword::ignored: break;
      default: return;
        // clang-format on
    }
  }
}

void type_reader::read_attributes(layout_attributes& attributes) {
  while (true) {
    const keyword meaning = keyword_of(cursor_.peek());
    if (meaning != keyword::attribute && meaning != keyword::alignas_) return;
    cursor_.take();
    cursor_.expect("(");
    if (meaning == keyword::alignas_) {
      read_alignment(attributes);
    } else {
      cursor_.expect("(");
      do {
        if (cursor_.peek().is_identifier()) read_attribute(attributes);
      } while (cursor_.accept(","));
      cursor_.expect(")");
    }
    cursor_.expect(")");
  }
}

void type_reader::read_attribute(layout_attributes& attributes) {
  const token& word = cursor_.take();
  const std::string_view name = without_underscores(word.text);
  if (name == "packed") attributes.is_packed = true;
  if (name == "mode" || name == "vector_size") {
    refuse(word, concat("the attribute ", shown(word), " is not understood"));
  }
  if (name == "aligned" && cursor_.peek() != "(") {
    // This is what clang chooses for nearly every device.
    attributes.alignment = std::max<std::size_t>(attributes.alignment, 16);
  } else if (name == "aligned" || name == "ext_vector_type") {
    cursor_.expect("(");
    if (name == "aligned") {
      read_alignment(attributes);
    } else {
      attributes.lanes = read_constant().bits;
    }
    cursor_.expect(")");
  } else if (cursor_.peek() == "(") {
    skip();
  }
}

void type_reader::read_alignment(layout_attributes& attributes) {
  const token& first = cursor_.peek();
  const std::uint64_t alignment =
      starts_type(first) ? read_type_name().alignment() : read_constant().bits;
  if (!std::has_single_bit(alignment)) refuse(first, "an alignment must be a power of two");
  require_within(type_size_limit, alignment, first);
  attributes.alignment = std::max<std::size_t>(attributes.alignment, alignment);
}

}  // namespace clsoa::detail::source
