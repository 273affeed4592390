#include "source/translation_unit.hpp"

#include "source/brackets.hpp"
#include "source/keywords.hpp"
#include "source/type_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace clsoa::detail::source {
namespace {

/// Reads the declarations outside functions. There must be at least one token.
class declaration_reader {
 public:
  explicit declaration_reader(translation_unit& unit)
      : unit_(unit),
        cursor_(unit.text.tokens, unit.text.tokens.back()),
        types_(cursor_, unit.partners, unit.text.pragmas, unit.types) {}

  void run() {
    while (!cursor_.at_end()) {
      const std::size_t first = cursor_.position();
      try {
        read_declaration();
      } catch (const read_error& failure) {
        require_within(skipped_limit, unit_.skipped.size() + 1, cursor_[first]);
        skip_declaration(first);
        unit_.skipped.push_back({{first, cursor_.position()}, failure.cause()});
      }
    }
  }

 private:
  void read_declaration() {
    const std::size_t first = cursor_.position();
    if (types_.skip_empty_declaration()) return;
    const specifiers shared = types_.read_specifiers();
    if (cursor_.accept(";")) return;
    do {
      const declarator declared = types_.read_declarator(shared);
      if (declared.name.empty()) cursor_.refuse_next("a name");
      if (shared.is_typedef) {
        add_typedef(shared, declared);
      } else if (declared.type->kind != type_kind::function) {
        add_variable(declared);
      } else if (!add_function(first, shared, declared).body.empty()) {
        return;
      }
    } while (cursor_.accept(","));
    cursor_.expect(";");
  }

  /// This comes before a name is entered, since what follows might have changed its meaning.
  void require_end_of_declarator() {
    if (cursor_.peek() != "," && cursor_.peek() != ";") cursor_.expect(";");
  }

  void add_typedef(const specifiers& shared, const declarator& declared) {
    require_end_of_declarator();
    qualified_type type = declared.type;
    type.spelling = declared.name;
    if (declared.attributes.alignment != 0) type.stated_alignment = declared.attributes.alignment;
    if (type.base == shared.untagged && type->name.empty()) shared.untagged->name = declared.name;
    unit_.types.typedefs[declared.name] = type;
  }

  void add_variable(const declarator& declared) {
    const bool has_initializer = cursor_.accept("=");
    const std::size_t first = cursor_.position();
    while (has_initializer && !cursor_.at_end() && cursor_.peek() != "," && cursor_.peek() != ";") {
      types_.skip();
    }
    require_end_of_declarator();
    unit_.variables.push_back({declared.name, declared.type, {first, cursor_.position()}});
    if (has_initializer && declared.type->is_integer()) note_value(unit_.variables.back());
  }

  /// Compilers accept a constant variable as an array's size.
  void note_value(const variable& declared) {
    const type_qualifiers& qualifiers = declared.type.qualifiers;
    if (!qualifiers.is_const && qualifiers.space != address_space::constant) return;
    // Each failure costs an exception, so a source gets only so many.
    if (unknown_values_ == skipped_limit.most) return;
    cursor_.move_to(declared.initializer.first);
    try {
      const integer value = types_.read_constant();
      require_end_of_declarator();
      unit_.types.constants[declared.name] = value.as(declared.type->value.kind);
    } catch (const read_error&) {
      ++unknown_values_;
    }
    cursor_.move_to(declared.initializer.end);
  }

  const function& add_function(std::size_t first, const specifiers& shared,
                               const declarator& declared) {
    const std::size_t body = cursor_.position();
    cursor_.peek() == "{" ? types_.skip() : require_end_of_declarator();
    // A definition need not repeat its prototype's `kernel`.
    if (shared.is_kernel) kernels_.insert(declared.name);
    unit_.functions.push_back({declared.name,
                               declared.type.base,
                               kernels_.contains(declared.name),
                               {first, body},
                               {body, cursor_.position()}});
    return unit_.functions.back();
  }

  /// Moves past the semicolon or the function's body that ends the declaration at `first`. The
  /// cursor never ends before the point of failure, so no token is read more than twice.
  void skip_declaration(std::size_t first) {
    const std::size_t failure = cursor_.position();
    cursor_.move_to(first);
    bool follows_parameters = false;
    while (!cursor_.at_end()) {
      const token& next = cursor_.peek();
      types_.skip();
      if (keyword_of(next) == keyword::attribute && cursor_.peek() == "(") {
        types_.skip();
        continue;
      }
      const bool ends = next == ";" || (next == "{" && follows_parameters) ||
                        (next == "{" && keyword_of(cursor_.peek()) == keyword::kernel);
      if (ends && cursor_.position() >= failure) return;
      follows_parameters = next == "(";
    }
  }

  translation_unit& unit_;
  token_cursor cursor_;
  type_reader types_;
  std::set<std::string_view> kernels_;
  std::size_t unknown_values_ = 0;
};

}  // namespace

const function* translation_unit::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find_if(functions, [&](const function& each) {
    return each.is_kernel && each.name == name && !each.body.empty();
  });
  return found != functions.end() ? &*found : nullptr;
}

const diagnostic* translation_unit::fault_near(std::string_view name) const {
  for (const auto& [range, cause] : skipped) {
    for (std::size_t at = range.first; at < range.end; ++at) {
      if (text.tokens[at] == name) return &cause;
    }
  }
  return nullptr;
}

std::variant<translation_unit, diagnostic> read_translation_unit(file_snapshot& files,
                                                                 driver_macros& driver,
                                                                 std::size_t address_bits) {
  try {
    translation_unit unit{preprocess(files, driver), {}, type_table(address_bits)};
    unit.partners = match_brackets(unit.text.tokens);
    if (!unit.text.tokens.empty()) declaration_reader(unit).run();
    return unit;
  } catch (const read_error& failure) {
    return failure.cause();
  }
}

}  // namespace clsoa::detail::source
