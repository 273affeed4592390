#include "algorithm/strided_values.hpp"

#include "algorithm/expression.hpp"
#include "kernels/copy_values.hpp"

#include <algorithm>
#include <array>

namespace clsoa::detail::algorithm {
namespace {

/// A member as one element of a field, or as one lane of that.
struct field_part {
  const field* leaf = nullptr;
  std::size_t element = 0;
  std::size_t offset = 0;  ///< Within the element.
};

std::optional<field_part> part_of(const field& leaf, byte_range member) {
  if (leaf.hidden || member.offset < leaf.host_offset) return std::nullopt;
  field_part part{&leaf, 0, member.offset - leaf.host_offset};
  for (const auto& [extent, stride] : leaf.dimensions) {
    const std::size_t index = std::min(part.offset / stride, extent - 1);
    part.element = part.element * extent + index;
    part.offset -= index * stride;
  }
  if (part.offset + member.size > data_size(leaf.type)) return std::nullopt;
  return part;
}

field_part part_named(const schema& record, byte_range member) {
  for (const field& leaf : record.fields) {
    if (const std::optional<field_part> part = part_of(leaf, member)) return *part;
  }
  const field& leaf = record.field_at(member);
  if (leaf.dimensions.empty()) return {&leaf, 0, member.offset - leaf.host_offset};
  throw error(concat(record.display_name(leaf),
                     " is an array; pick an element with clsoa::computed, as in "
                     "computed<float>(\"r.weights[2]\")"));
}

located_values compute(const algorithm_context& context, const container& records,
                       const operand& what) {
  const value_type type = what.formula_type;
  require_supported(*context.on(), type, "the computed value");
  const bound_expression formula(context, records, *what.formula,
                                 {expression_form::kind::value, type});
  located_values result{dense_values(type, records.size(), nullptr)};
  if (result.count == 0) return result;
  result.computed = context.borrow(result.count * result.stride);
  result.buffer = result.computed.get();
  const chunking chunks = context.fine_chunks(result.count);
  formula.run(chunks.count, argument_pack(result.count, chunks.size, result.buffer));
  return result;
}

/// For values in a packed struct.
located_values aligned_copy(const algorithm_context& context, const strided_values& given) {
  located_values result{dense_values(given.type, given.count, nullptr)};
  result.computed = context.borrow(result.count * result.stride);
  result.buffer = result.computed.get();
  const chunking chunks = context.fine_chunks(result.count);
  context.run(context.kernel("copy_values", {"copy_values", {}, {kernels::copy_values}}),
              chunks.count, given.buffer, given.offset, given.stride, data_size(given.type),
              result.buffer, result.stride, result.count, chunks.size);
  return result;
}

}  // namespace

strided_values dense_values(value_type type, std::size_t count, cl_mem buffer) {
  return {type, count, buffer, 0, device_size(type)};
}

located_values locate_values(const algorithm_context& context, const container& records,
                             const operand& what) {
  if (what.formula != nullptr) return compute(context, records, what);
  const field_part part = part_named(records.type(), what.member);
  const field& leaf = *part.leaf;
  const bool is_lane = what.member.size < data_size(leaf.type);

  const device_layout& layout = records.layout_holding(std::array{&leaf});
  const placement at = layout.place(leaf);

  located_values result{{at, records.size(), nullptr, 0, at.stride}};
  if (is_lane) {
    result.type.lanes = 1;
    result.is_packed = false;
    result.offset = part.offset;
  } else if (layout.is_plain(leaf)) {
    result.whole_column = at.column;
  }
  if (result.count == 0) return result;
  const device_columns& columns =
      result.access.emplace(records, context.on(), layout, column_uses{{at.column}}).columns();
  result.buffer = columns[at.column];
  result.offset += at.address(0, part.element, columns.capacity);
  if (&layout != &records.present_layout()) result.whole_column.reset();  // It is in a copy.
  // The kernels that sort and route index their keys directly.
  if (result.alignment < size_of(leaf.type.kind)) return aligned_copy(context, result);
  return result;
}

strided_values own_values(const algorithm_context& context, const container& values) {
  return locate_values(context, values, {{0, values.type().record_size()}});
}

std::string read_at(const strided_values& values, std::string_view first, std::string_view index) {
  return read_value(values, concat(first, " + (", index, ") * ", values.stride));
}

std::string differ(value_type type, std::string_view a, std::string_view b) {
  return concat(type.lanes > 1 ? "any(" : "(", a, " != ", b, ')');
}

bool is_floating(scalar kind) {
  return kind == scalar::f16 || kind == scalar::f32 || kind == scalar::f64;
}

bool is_signed_integer(scalar kind) { return without_sign(kind) != kind; }

scalar without_sign(scalar kind) {
  switch (kind) {
    case scalar::i8:
      return scalar::u8;
    case scalar::i16:
      return scalar::u16;
    case scalar::i32:
      return scalar::u32;
    case scalar::i64:
      return scalar::u64;
    default:
      return kind;
  }
}

}  // namespace clsoa::detail::algorithm
