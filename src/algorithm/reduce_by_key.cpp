// Reductions that keep the records' order. One kernel sums up each chunk, and a second goes through
// each chunk again with the sum of those before it. On NVIDIA one kernel does both.

#include "kernels/reduce_by_key.hpp"
#include "algorithm/expression.hpp"
#include "algorithm/field_uses.hpp"
#include "algorithm/group_chain.hpp"
#include "algorithm/pending_records.hpp"
#include "algorithm/reduce.hpp"
#include "kernels/group_chain_nvidia.hpp"
#include "kernels/run_sum.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/value_conversion.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

std::string_view text_of(reduction how, scalar kind) {
  if (how == reduction::sum) return "a + b";
  if (is_floating(kind)) return how == reduction::min ? "fmin(a, b)" : "fmax(a, b)";
  return how == reduction::min ? "min(a, b)" : "max(a, b)";
}

/// Defines clsoa_combine and the macros for its type. They come first, so that the user's text
/// meets none of our names.
std::string combining_source(std::string_view text, value_type result) {
  const std::string type = device_name(on_device(result));
  // The blank line is for a text that ends in a backslash.
  return concat("static inline __attribute__((always_inline)) ",
                result.kind == scalar::boolean ? "bool" : type, " clsoa_combine(const ", type,
                " a, const ", type, " b) {\nreturn (\n", first_users_line(),
                without_byte_order_mark(text), "\n\n);\n}\n", define("VALUE", type),
                define("AS_VALUE", "as_" + type), define("VALUE_SIZE", device_size(result)));
}

/// Without keys, all the records are one run.
std::string key_source(const strided_values* keys) {
  if (keys == nullptr) {
    return concat(define("KEY", "uchar"), define("KEY_STRIDE", 0), define("READ_KEY(keys, i)", 0),
                  define("DIFFER(a, b)", "false"), define("WRITE_KEY(run, key)", "(void)0"));
  }
  const std::string address = concat("run_keys + (ulong)(run) * ", device_size(keys->type));
  return concat(define("KEY", private_type(keys->type)), define("KEY_STRIDE", keys->stride),
                define("READ_KEY(keys, i)", read_at(*keys, "keys", "i")),
                define("DIFFER(a, b)", differ(keys->type, "a", "b")),
                define("WRITE_KEY(run, key)", '{', write_value(keys->type, address, "key"), '}'));
}

/// All that the code which reads these values depends on.
std::string signature_of(const strided_values& values) {
  return concat(static_cast<int>(values.type.kind), 'x', values.type.lanes, ' ', values.is_packed,
                ' ', values.alignment, ' ', values.stride, ';');
}

class run_reduction {
 public:
  /// There must be some terms.
  run_reduction(const algorithm_context& context, const strided_values* keys,
                const strided_values& terms, const operation& how, value_type result)
      : context_(context), keys_(keys), terms_(terms), how_(how), result_(result) {
    if (terms.count > std::numeric_limits<cl_uint>::max()) {
      throw error("at most 4294967295 records can be reduced in their order at once");
    }
    // Signed overflow is undefined, and unsigned sums have the same bits.
    if (how == operation(reduction::sum)) result_.kind = without_sign(result.kind);
    // Each chunk adds up all those before it, so there are no more than a GPU runs at once.
    // Longer chunks would lose accuracy on a CPU, and be cut short by llvmpipe.
    chunks_ =
        context.even_chunks(terms.count, 4, 8, context.path() == device_path::serial ? 65536 : 256);
    chunk_values_ = context.borrow(chunks_.count * device_size(result));
    chunk_starts_ = context.borrow(chunks_.count * sizeof(cl_uint));
  }

  /// Writes the first `room` runs, and returns how many there are in all.
  [[nodiscard]] std::size_t write_runs(std::size_t room, cl_mem run_keys, cl_mem results) const {
    const scratch count = context_.borrow_for_host(sizeof(cl_uint));
    if (is_chained()) {
      argument_pack all = arguments();
      all.add_all(room, run_keys, results, count);
      const scratch links = add_chain(context_, chunks_.count, all);
      context_.run(kernel("sum_and_write"), chunks_.count, all);
    } else {
      write(0, room, run_keys, results, count.get());
    }
    return context_.read<cl_uint>(count, 1).front();
  }

  /// For terms without keys. Only the last chunk has anything to write.
  void write_total(cl_mem total) const { write(chunks_.count - 1, 1, nullptr, total, nullptr); }

 private:
  [[nodiscard]] bool is_chained() const {
    return keys_ != nullptr && context_.path() == device_path::nvidia;
  }

  [[nodiscard]] group_kernel kernel(const std::string& name) const {
    const auto* const own = std::get_if<reduction>(&how_);
    const std::string_view text = own != nullptr ? text_of(*own, result_.kind) : std::get<1>(how_);
    const std::string key =
        concat("runs ", signature_of(dense_values(result_, 0, nullptr)), signature_of(terms_),
               keys_ != nullptr ? signature_of(*keys_) : "", '\n', text);
    return context_.kernel(name, key, 3 * std::max(device_size(result_), sizeof(cl_uint)), [&] {
      const std::string term = converted_to(on_device(result_), read_at(terms_, "terms", "i"));
      return program_text{
          .name = "runs",
          .definitions = concat(combining_source(text, result_), key_source(keys_),
                                define("TERM_STRIDE", terms_.stride),
                                define("READ_TERM(terms, i)", term), kernels::run_sum),
          .parts = {is_chained() ? kernels::group_chain_nvidia : "", kernels::reduce_by_key},
          .users_text = text};
    });
  }

  [[nodiscard]] argument_pack arguments() const {
    return argument_pack(keys_ != nullptr ? keys_->buffer : nullptr,
                         keys_ != nullptr ? keys_->offset : 0, terms_.buffer, terms_.offset,
                         terms_.count, chunks_.size, chunk_values_, chunk_starts_);
  }

  void write(std::size_t first_chunk, std::size_t room, cl_mem run_keys, cl_mem results,
             cl_mem count) const {
    argument_pack all = arguments();
    // No chunk comes after the last, so none needs its sum.
    context_.run(kernel("sum_chunks"), chunks_.count - 1, all);
    all.add_all(room, run_keys, results, count, first_chunk);
    context_.run(kernel("write_runs"), chunks_.count - first_chunk, all);
  }

  const algorithm_context& context_;
  const strided_values* keys_;
  const strided_values& terms_;
  operation how_;
  value_type result_;
  chunking chunks_;
  scratch chunk_values_;
  scratch chunk_starts_;
};

/// A scalar identity serves for every lane.
void write_identity(const named_value& identity, value_type type, std::byte* to) {
  if (identity.type.lanes > 1) return convert_value(identity.type, identity.bytes.data(), type, to);
  for (std::size_t lane = 0; lane < type.lanes; ++lane) {
    convert_value(identity.type, identity.bytes.data(), {type.kind},
                  to + lane * size_of(type.kind));
  }
}

}  // namespace

void reduce_in_order(const container& records, const operand& term, std::string_view how,
                     const named_value& identity, value_type result_type, std::byte* result) {
  as_algorithm("reduce", records, [&] {
    check_expression(how);
    const algorithm_context context({&records});
    const located_values terms = locate_values(context, records, term);
    require_supported(*context.on(), result_type, "the result");
    if (identity.type.lanes > 1 && !lanes_fit(identity.type, terms.type)) {
      throw error(concat("the field is a ", device_name(terms.type), ", but the identity is a ",
                         device_name(identity.type)));
    }
    result_type.lanes = terms.type.lanes;  // A cl_float3 has four on the host.
    if (terms.count == 0) return write_identity(identity, on_device(result_type), result);
    const scratch total = context.borrow_for_host(device_size(result_type));
    run_reduction(context, nullptr, terms, how, result_type).write_total(total.get());
    std::ranges::copy(context.read<std::byte>(total, data_size(result_type)), result);
  });
}

std::size_t reduce_by_key(const container& records, const operand& key, const operand& term,
                          container& keys, container& results, const operation& how) {
  return as_algorithm("reduce_by_key", records, [&] {
    if (&keys == &results) throw error("the keys and the results are one container");
    if (const auto* const text = std::get_if<std::string_view>(&how)) check_expression(*text);
    const algorithm_context context({&records, &keys, &results});
    const located_values record_keys = locate_values(context, records, key);
    const located_values terms = locate_values(context, records, term);
    const value_type result_type = results.type().root.value;
    // Only a sum can make more of flags than a bool holds.
    const bool keeps_flags = how != operation(reduction::sum) &&
                             result_type.kind == scalar::boolean &&
                             on_device(terms.type) == on_device(result_type);
    if (!keeps_flags) require_summable(terms.type, result_type);
    require_supported(*context.on(), record_keys.type, "the key");
    require_supported(*context.on(), terms.type, "the field");
    require_supported(*context.on(), result_type, "the result");

    std::optional<run_reduction> runs;
    if (terms.count > 0) runs.emplace(context, &record_keys, terms, how, result_type);
    for (std::size_t room = likely_room(results, terms.count);;) {
      pending_records new_keys(context, keys, traits_layout(keys.type()), room);
      pending_records new_results(context, results, traits_layout(results.type()), room);
      const std::size_t count =
          runs ? runs->write_runs(room, new_keys.allocate()[0], new_results.allocate()[0]) : 0;
      if (count > std::exchange(room, count)) continue;
      new_keys.truncate(count);
      new_results.truncate(count);
      install_both(new_keys, new_results);
      return count;
    }
  });
}

}  // namespace clsoa::detail::algorithm
