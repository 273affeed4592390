#include "algorithm/values.hpp"

#include "algorithm/expression.hpp"
#include "kernels/copy_values.hpp"

#include <algorithm>
#include <array>

namespace clsoa::detail::algorithm {
namespace {

/// The field that the member is, or is one lane of.
const field& field_around(const schema& record, byte_range member) {
  const auto around = std::ranges::find_if(record.fields, [&](const field& leaf) {
    return !leaf.hidden && leaf.host_offset <= member.offset &&
           member.offset + member.size <= leaf.host_offset + data_size(leaf.type);
  });
  const field& leaf = around != record.fields.end() ? *around : record.field_at(member);
  if (leaf.dimensions.empty()) return leaf;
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
  const schema& record = records.type();
  const field& leaf = field_around(record, what.member);
  const bool is_lane = what.member.size < data_size(leaf.type);

  const device_layout& layout = records.layout_holding(std::array{&leaf});
  const placement at = layout.place(leaf);

  located_values result{{at, records.size(), nullptr, at.offset, at.stride}};
  if (is_lane) {
    result.type.lanes = 1;
    result.is_packed = false;
    result.offset += what.member.offset - leaf.host_offset;
  } else if (layout.is_plain(leaf)) {
    result.whole_column = at.column;
  }
  if (result.count == 0) return result;
  result.buffer = result.access.emplace(records, context.on(), layout, column_uses{{at.column}})
                      .columns()[at.column];
  if (&layout != &records.present_layout()) result.whole_column.reset();  // It is in a copy.
  // The kernels that sort and route index their keys directly.
  if (result.alignment < size_of(leaf.type.kind)) return aligned_copy(context, result);
  return result;
}

strided_values own_values(const algorithm_context& context, const container& values) {
  return locate_values(context, values, {{0, values.type().record_size()}});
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
