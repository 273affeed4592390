#include "translate/pointer_index.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <cctype>

namespace clsoa::detail::translation {

index_text::index_text(std::size_t constant) : text_(concat(constant)), constant_(constant) {}

std::string index_text::operand() const {
  if (form_ == form::sum) return concat('(', text_, ')');
  if (form_ != form::any_integer) return text_;
  const bool is_word = std::ranges::all_of(
      text_, [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; });
  return is_word ? concat("(clsoa_index)", text_) : concat("(clsoa_index)(", text_, ')');
}

index_text index_text::operator+(const index_text& right) const {
  if (is_zero()) return right;
  if (right.is_zero()) return *this;
  if (form_ == form::constant && right.form_ == form::constant) {
    return index_text(constant_ + right.constant_);
  }
  return {concat(form_ == form::sum ? text_ : operand(), " + ", right.operand()), form::sum};
}

index_text index_text::operator-(const index_text& right) const {
  return {concat(operand(), " - ", right.operand()), form::sum};
}

index_text index_text::operator*(std::size_t factor) const {
  if (form_ == form::constant) return index_text(constant_ * factor);
  return factor == 1 ? *this : index_text(concat(operand(), " * ", factor), form::product);
}

position position::from_number(const target& to, index_text number) {
  if (to.is_inner) return {.counts = counting::bytes, .byte = std::move(number)};
  if (to.part->elements > 1) return {.counts = counting::elements, .element = std::move(number)};
  return {.record = std::move(number)};
}

index_text position::number(const target& to) const {
  const index_text elements = record * to.part->elements + element;
  return to.is_inner ? elements * to.part->shape->size + byte : elements;
}

position position::moved(const target& to, const index_text& objects) const {
  // A cast pointer passes from one element of an array to the next, which lie apart in a column.
  const bool may_leave_element = to.is_inner && to.part->elements > 1;
  position result = may_leave_element ? from_number(to, number(to)) : *this;
  index_text& changed = to.is_inner ? result.byte : to.is_record() ? result.record : result.element;
  changed = changed + objects * to.step();
  return result;
}

position position::of_member(const target& parent, const selected_member& member) const {
  position result = *this;
  result.element = element * (member.place.part->elements / parent.part->elements);
  result.byte = byte + index_text(member.offset);
  return result;
}

}  // namespace clsoa::detail::translation
