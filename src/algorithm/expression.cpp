#include "algorithm/expression.hpp"

#include "algorithm/column_copies.hpp"
#include "algorithm/field_uses.hpp"
#include "launch/build_report.hpp"
#include "schema/declared_members.hpp"
#include "storage/foreign_buffer.hpp"

#include <clsoa/half.hpp>

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

/// The most that a kernel of kernels/expression.cl has besides columns and values.
constexpr std::size_t own_parameters = 6;

std::size_t passed_size(const capabilities& caps, const named_value& value) {
  if (value.is_buffer) return caps.pointer_size;
  return value.type.kind == scalar::f16 ? sizeof(float) : device_size(value.type);
}

std::size_t parameter_bytes(const capabilities& caps, std::size_t pointers,
                            const expression& given) {
  std::size_t bytes = own_parameters * sizeof(cl_ulong) + pointers * caps.pointer_size;
  for (const named_value& each : given.values) {
    bytes = round_up(bytes, passed_size(caps, each)) + passed_size(caps, each);
  }
  return bytes;
}

/// Values are the user's own parameters, so they have the limit of a user's kernel.
void require_room_for_values(const capabilities& caps, const expression_source& source,
                             const expression& given) {
  const std::size_t pointers = std::min<std::size_t>(source.uses.size(), 1);
  const std::size_t bytes = parameter_bytes(caps, pointers, given);
  const std::size_t count = own_parameters + pointers + given.values.size();
  if (count <= caps.max_parameters() && bytes <= caps.max_parameter_bytes) return;
  throw error(concat("the expression has ", given.values.size(), " values, which need ", count,
                     " parameters of ", bytes, " bytes in all; ", in_quotes(caps.name), " allows ",
                     caps.max_parameters(), " of ", caps.max_parameter_bytes,
                     ". Pass some of them in a buffer"));
}

/// How many records a work-item may visit before llvmpipe cuts its loops short.
std::size_t most_records_per_item(const capabilities& caps, const expression_source& source) {
  if (!caps.is_llvmpipe) return usual_most_per_item;
  constexpr std::size_t safe_turns = 8000;  // It counts each turn over an array eight times.
  constexpr std::size_t fewest = 16;        // No chunk is smaller.
  if (source.loop_turns * fewest <= safe_turns)
    return safe_turns / source.loop_turns / fewest * fewest;
  throw error(concat("the expression loads and stores ", source.loop_turns - 1,
                     " array elements of each record, but llvmpipe can take only ",
                     safe_turns / fewest - 1, "; use a kernel with SOA_AT"));
}

/// Mistakes that the compiler reports against generated code, or without their cause.
std::string explain_expression(const std::string& log, std::string_view text, const schema& record,
                               const expression& given) {
  const auto logged = [&](std::string_view part) { return log.find(part) != std::string::npos; };
  if (logged("incompatible result type 'bool'")) {
    return explain_failure(log, text, {}) +
           "\nA condition must be a scalar; wrap a comparison of vectors in any() or all()";
  }
  const prelude_type type{&record};
  std::string report = explain_failure(log, text, {&type, 1});
  if (logged("incompatible result type")) {
    report += "\nA vector must have the very type asked for; convert_int3 and its kin change it";
  }
  if (logged("no member named") && std::ranges::any_of(record.fields, &field::is_bytes)) {
    report += concat("\nclsoa cannot see every member of ", record.display_name(),
                     ". An expression knows the others once the record has been given to a plain "
                     "kernel that declares them, or if BOOST_HANA_ADAPT_STRUCT lists them");
  }
  for (const named_value& each : given.values) {
    if (each.type.lanes != 4 || each.is_buffer || !logged("vector")) continue;
    report += concat("\narg(", in_quotes(each.name), ") has four lanes, as a cl_float3 does; for ",
                     "three, write ", each.name, ".xyz or pass a clsoa::float3");
  }
  return report;
}

program_source program_for(const runtime& owner, const schema& record, const expression& given,
                           const expression_source& source, std::size_t group_size) {
  for (const field& leaf : record.fields) {
    require_supported(owner, leaf.type, record.display_name(leaf));
  }
  for (const named_value& each : given.values) {
    require_supported(owner, each.type, concat("arg(", in_quotes(each.name), ')'));
  }
  require_room_for_values(owner.caps(), source, given);

  const std::string head =
      concat(group_source(group_size, source.definitions), source.before, first_users_line());
  const std::string_view text = without_byte_order_mark(given.text);
  return {
      concat(head, text, source.after), in_quotes(text),
      [&record, &given, text, skipped = std::ranges::count(head, '\n')](const std::string& log) {
        return explain_expression(renumber_log(log, static_cast<std::size_t>(skipped)), text,
                                  record, given);
      }};
}

void refuse_alias(const named_value& given, const device_access& access) {
  for (const column_use& use : access.uses()) {
    if ((!use.writes() && given.read_only) || !access.shares(use.column, given.buffer.get()))
      continue;
    throw error(concat("arg(", in_quotes(given.name), ") is the column of ",
                       access.store().layout().column_name(use.column),
                       ", and the text may write it while other records read it; pass a copy"));
  }
}

}  // namespace

/// An expression's kernel for one layout, and what the kernel takes.
struct built_expression {
  library_kernel& kernel;
  const device_layout& layout;
  column_uses uses;
  std::size_t direct_columns;
  std::size_t most_per_item;
};

namespace {

/// Each expression that has been used on a queue.
class expression_cache final : public service {
 public:
  explicit expression_cache(runtime& owner) : owner_(owner) {}

  const built_expression& get(const container& records, const expression& given,
                              expression_form form, std::size_t group_size) {
    const schema& record = with_declared_members(records.type());
    const std::string key =
        concat("expression ", reinterpret_cast<std::uintptr_t>(&records.present_layout()), ' ',
               reinterpret_cast<std::uintptr_t>(&record), ' ', signature(given, form, group_size));
    const std::scoped_lock lock(mutex_);
    if (const auto known = built_.find(key); known != built_.end()) return known->second;
    const device_layout& layout = records.layout_holding(named_fields(record, given.text));
    const expression_source source = generate_expression(
        record, layout, given, form, most_column_parameters(owner_.caps(), given));
    const std::size_t most = most_records_per_item(owner_.caps(), source);
    library_kernel& kernel = owner_.use<kernel_cache>().get(key, "clsoa_expression", [&] {
      return program_for(owner_, record, given, source, group_size);
    });
    return built_
        .try_emplace(key,
                     built_expression{kernel, layout, source.uses, source.direct_columns, most})
        .first->second;
  }

 private:
  /// All that the source depends on, but for the layout.
  static std::string signature(const expression& given, expression_form form,
                               std::size_t group_size) {
    const auto spell = [](value_type type) {
      return concat(static_cast<int>(type.kind), 'x', type.lanes, ' ');
    };
    std::string text = concat(group_size, ' ', static_cast<int>(form.is), ' ', spell(form.result));
    for (const named_value& each : given.values) {
      text += concat(each.name.size(), ' ', each.name, each.is_buffer, each.read_only,
                     spell(each.type));
    }
    return concat(text, '\n', given.text);
  }

  runtime& owner_;
  std::mutex mutex_;
  std::map<std::string, built_expression> built_;
};

}  // namespace

named_value buffer_value(std::string name, scalar element, cl_mem buffer) {
  return {.name = std::move(name),
          .type = {element},
          .is_buffer = true,
          .read_only = true,
          .buffer = memory::retain(buffer)};
}

named_value number_value(std::string name, cl_ulong number) {
  named_value result{std::move(name), {scalar::u64}};
  std::memcpy(result.bytes.data(), &number, sizeof number);
  return result;
}

std::size_t most_column_parameters(const capabilities& caps, const expression& given) {
  const auto fits = [&](std::size_t pointers) {
    return own_parameters + pointers + given.values.size() <= caps.promised_parameters() &&
           parameter_bytes(caps, pointers, given) <= caps.max_parameter_bytes;
  };
  std::size_t pointers = caps.promised_parameters();
  while (pointers > 1 && !fits(pointers)) --pointers;
  return pointers;
}

void require_supported(const runtime& owner, value_type type, std::string_view what) {
  if (type.kind != scalar::f64 || owner.caps().has_double) return;
  throw error(concat(what, " is double, but ", in_quotes(owner.caps().name),
                     " has no cl_khr_fp64; use float, or another device"));
}

bound_expression::bound_expression(const algorithm_context& context, const container& records,
                                   const expression& given, expression_form form)
    : context_(context), records_(records), given_(given) {
  for (const named_value& each : given.values) {
    if (!each.buffer) continue;
    in_context(
        [&] { return concat("arg(", in_quotes(each.name), ')'); },
        [&] { require_buffer(*context.on(), each.buffer.get(), 0, device_size(each.type)); });
  }
  kernel_ = context.fit(sizeof(cl_uint), [&](std::size_t size) -> library_kernel& {
    built_ = &context.on()->use<expression_cache>().get(records, given, form, size);
    return built_->kernel;
  });
}

const device_layout& bound_expression::layout() const noexcept { return built_->layout; }

std::size_t bound_expression::most_per_item() const noexcept { return built_->most_per_item; }

void bound_expression::run(std::size_t groups, argument_pack arguments) const {
  if (records_.size() == 0) return;
  device_access access(records_, context_.on(), built_->layout, built_->uses);
  const device_columns& device = access.columns();
  const std::span<const column_use> uses = built_->uses.span();
  arguments.add(device.capacity);
  for (const column_use& use : uses.first(built_->direct_columns))
    arguments.add(device[use.column]);
  std::optional<column_copies> copies;
  if (built_->direct_columns < uses.size()) {
    arguments.add(copies.emplace(context_, device, uses.subspan(built_->direct_columns)).buffer());
  }

  std::list<float> widened;  // A half cannot be a parameter.
  for (const named_value& each : given_.values) {
    if (each.is_buffer) {
      refuse_alias(each, access);
      arguments.add(each.buffer.get());
    } else if (each.type.kind == scalar::f16) {
      half value{};
      std::memcpy(static_cast<void*>(&value), each.bytes.data(), sizeof value);
      arguments.add_bytes(std::as_bytes(std::span(&widened.emplace_back(value), 1)));
    } else {
      arguments.add_bytes(std::span(each.bytes).first(device_size(each.type)));
    }
  }
  access.commit_after([&] {
    context_.run(kernel_, groups, arguments);
    if (copies) copies->write_back();
  });
}

void for_each(container& records, const expression& statements) {
  as_algorithm("for_each", records, [&] {
    const algorithm_context context({&records});
    const chunking chunks = context.fine_chunks(records.size());
    bound_expression(context, records, statements, {expression_form::kind::statements})
        .run(chunks.count, argument_pack(records.size(), chunks.size));
  });
}

}  // namespace clsoa::detail::algorithm
