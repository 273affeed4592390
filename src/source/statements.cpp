// The part of body_reader that reads statements and keeps track of scopes.

#include "source/body_reader.hpp"
#include "source/keywords.hpp"

#include <utility>

namespace clsoa::detail::source {

type_table table_for_bodies(const translation_unit& unit) {
  type_table table(8 * size_of(unit.types.size_type()));
  table.typedefs = unit.types.typedefs;
  table.tags = unit.types.tags;
  table.constants = unit.types.constants;
  return table;
}

function_body read_body(const translation_unit& unit, const function& defined, type_table& types) {
  return body_reader(unit, types).read(defined);
}

body_reader::body_reader(const translation_unit& unit, type_table& table)
    : table_(table),
      cursor_(unit.text.tokens, unit.text.tokens.back()),
      types_(cursor_, unit.partners, {}, table, declared_in::function) {}

function_body body_reader::read(const function& defined) {
  for (const parameter& each : defined.type->parameters) declare({each.name, each.type});
  cursor_.move_to(defined.body.first);
  read_block();
  return std::move(body_);
}

void body_reader::read_block() {
  const std::size_t outer = hidden_.size();
  cursor_.expect("{");
  while (!cursor_.accept("}")) read_statement();
  close_scope(outer);
}

void body_reader::read_statement() {
  const nesting_level level = cursor_.descend();
  read_labels();
  const token& first = cursor_.peek();
  if (first == "{") {
    read_block();
  } else if (first == "if") {
    read_if();
  } else if (first == "for") {
    read_for();
  } else if (cursor_.accept("while") || cursor_.accept("switch")) {
    read_test();
    read_statement();
  } else if (cursor_.accept("do")) {
    read_statement();
    cursor_.expect("while");
    read_test();
    cursor_.expect(";");
  } else if (cursor_.accept("return")) {
    if (cursor_.peek() != ";") add_statement(expression_kind::returned, read_expression());
    cursor_.expect(";");
  } else if (cursor_.accept("break") || cursor_.accept("continue") || cursor_.accept("goto")) {
    if (first == "goto") cursor_.take_identifier();
    cursor_.expect(";");
  } else if (without_underscores(first.text) == "asm") {
    read_assembly();
  } else {
    read_simple_statement();
  }
}

/// Attributes, such as a hint to unroll a loop, are passed over as labels are.
void body_reader::read_labels() {
  while (true) {
    if (cursor_.accept("case")) {
      read_binary(1);
      cursor_.expect(":");
      ++labels_;
    } else if (cursor_.peek().is_identifier() && cursor_.peek(1) == ":") {
      cursor_.move_to(cursor_.position() + 2);
      ++labels_;
    } else if (keyword_of(cursor_.peek()) == keyword::attribute) {
      cursor_.take();
      types_.skip();
    } else {
      return;
    }
  }
}

/// A chain of `else if` is read in a loop, since it may be longer than the limit on nesting.
void body_reader::read_if() {
  while (cursor_.accept("if")) {
    read_test();
    read_statement();
    if (!cursor_.accept("else")) return;
  }
  read_statement();
}

void body_reader::read_for() {
  const std::size_t outer = hidden_.size();
  cursor_.expect("for");
  cursor_.expect("(");
  const std::size_t labels_before = labels_;
  for_loop loop{static_cast<std::uint32_t>(body_.expressions.size())};
  read_simple_statement();
  loop.test = read_part_of_head(expression_kind::test, ";");
  loop.step = read_part_of_head(expression_kind::discarded, ")");
  const std::size_t place = body_.loops.size();
  read_statement();
  close_scope(outer);
  if (loop.test == no_index || loop.step == no_index) return;
  loop.end = static_cast<std::uint32_t>(body_.expressions.size());
  loop.has_label = labels_ != labels_before;
  body_.loops.insert(body_.loops.begin() + static_cast<std::ptrdiff_t>(place), loop);
}

/// Returns the expression, or `no_index` if that part of a `for` loop's head is empty.
std::uint32_t body_reader::read_part_of_head(expression_kind kind, std::string_view end) {
  if (cursor_.accept(end)) return no_index;
  const std::uint32_t part = read_expression();
  add_statement(kind, part);
  cursor_.expect(end);
  return part;
}

void body_reader::read_test() {
  cursor_.expect("(");
  add_statement(expression_kind::test, read_expression());
  cursor_.expect(")");
}

void body_reader::read_simple_statement() {
  const std::size_t first = cursor_.position();
  if (types_.skip_empty_declaration()) return note_unread({first, cursor_.position()});
  if (starts_declaration()) {
    read_declaration();
  } else {
    add_statement(expression_kind::discarded, read_expression());
  }
  cursor_.expect(";");
}

void body_reader::read_assembly() {
  const std::size_t first = cursor_.position();
  while (!cursor_.accept(";")) types_.skip();
  note_unread({first, cursor_.position()});
}

/// Two names in a row begin a declaration whose type only the driver knows, such as `event_t e`.
bool body_reader::starts_declaration() const {
  const token& first = cursor_.peek();
  return types_.starts_type(first) ||
         (first.is_identifier() && first != "sizeof" && cursor_.peek(1).is_identifier());
}

void body_reader::read_declaration() {
  const std::size_t first = cursor_.position();
  const specifiers shared = types_.read_specifiers();
  local_declaration statement{{first, cursor_.position()}};
  note_unread(statement.specifiers);
  if (cursor_.peek() == ";") return;
  do {
    const std::size_t start = cursor_.position();
    const declarator declared = types_.read_declarator(shared);
    if (declared.name.empty()) cursor_.refuse_next("a name");
    const token_range tokens{start, cursor_.position()};
    note_unread(tokens, declared.name);
    if (shared.is_typedef) {
      hide(declared.name);
      table_.typedefs[declared.name] = declared.type;
      continue;
    }
    const std::uint32_t variable = declare({declared.name, declared.type, tokens});
    statement.variables.push_back(variable);
    if (!cursor_.accept("=")) continue;
    const std::uint32_t made = add_statement(expression_kind::initialization, read_initializer());
    body_.expressions[made].variable = variable;
  } while (cursor_.accept(","));
  body_.declarations.push_back(std::move(statement));
}

std::uint32_t body_reader::declare(const local_variable& declared) {
  hide(declared.name);
  const auto index = static_cast<std::uint32_t>(body_.variables.size());
  visible_[declared.name] = index;
  body_.variables.push_back(declared);
  return index;
}

void body_reader::hide(std::string_view name) {
  hidden_name& before = hidden_.emplace_back(hidden_name{name});
  if (const auto known = visible_.extract(name)) before.variable = known.mapped();
  if (const auto known = table_.typedefs.extract(name)) before.type = known.mapped();
}

void body_reader::close_scope(std::size_t kept) {
  for (; hidden_.size() > kept; hidden_.pop_back()) {
    const auto& [name, variable, type] = hidden_.back();
    visible_.erase(name);
    table_.typedefs.erase(name);
    if (variable != no_index) visible_[name] = variable;
    if (type) table_.typedefs[name] = *type;
  }
}

std::uint32_t body_reader::variable_named(std::string_view name) const {
  const auto found = visible_.find(name);
  return found != visible_.end() ? found->second : no_index;
}

/// Tokens that are not read as an expression may still use a variable: `char a[sizeof p]`.
void body_reader::note_unread(token_range range, std::string_view declared) {
  for (std::size_t at = range.first; at < range.end; ++at) {
    if (!cursor_[at].is_identifier()) continue;
    if (cursor_[at] == declared) {
      declared = {};
      continue;
    }
    const std::uint32_t variable = variable_named(cursor_[at].text);
    if (variable == no_index || keyword_of(cursor_[at - 1]) == keyword::tag) continue;
    const std::uint32_t named = add(expression_kind::variable, at, at);
    body_.expressions[named].variable = variable;
    body_.expressions[named].tokens.end = at + 1;
    add_statement(expression_kind::unread, named);
  }
}

}  // namespace clsoa::detail::source
