#include "mpi/record_exchange.hpp"

#include "algorithm/expression.hpp"
#include "algorithm/strided_values.hpp"
#include "kernels/record_exchange.hpp"
#include "layout/grouped_layout.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

using algorithm::algorithm_context;
using algorithm::group_kernel;

algorithm::program_text program_for(std::size_t width, std::string_view more = {}) {
  return {"record_exchange",
          concat(define("UNIT", unsigned_name(width)), more),
          {kernels::record_exchange}};
}

group_kernel adder(const algorithm_context& context, const schema& type, const field& leaf) {
  const scalar kind = leaf.type.kind;
  if (kind == scalar::boolean || leaf.hidden) {
    throw error(concat(leaf.hidden ? "members that the member list leaves out"
                                   : type.display_name(leaf) + " is a bool, which",
                       " cannot be added; name the fields to add"));
  }
  algorithm::require_supported(*context.on(), leaf.type, type.display_name(leaf));
  // Signed overflow is undefined, and unsigned sums have the same bits.
  const std::string name = device_name({algorithm::without_sign(kind)});
  const std::string add =
      kind == scalar::f16
          ? "vstore_half(vload_half(k, (global half*)to) + "
            "vload_half(k, (global const half*)from), k, (global half*)to)"
          : concat("((global ", name, "*)to)[k] += ((global const ", name, "*)from)[k]");
  return context.kernel("add_field", program_for(size_of(kind), define("ADD(to, from, k)", add)));
}

/// Where a kernel finds one field: see kernels/record_exchange.cl.
struct field_address {
  cl_mem buffer;
  std::size_t offset;
  std::size_t stride;
  std::size_t step;
  places where;
};

/// A field of some records in their columns.
struct field_in_columns {
  const device_columns& device;
  placement at;
  places where;

  field_in_columns(const device_columns& of, const field& leaf, places records)
      : device(of), at(of.layout->place(leaf)), where(records) {}

  [[nodiscard]] std::vector<element_run> runs() const { return at.runs(device.capacity); }
  [[nodiscard]] field_address operator[](const element_run& run) const {
    const auto address = [this](std::size_t k) { return at.address(0, k, device.capacity); };
    const std::size_t first = address(run.first_element);
    const std::size_t step = run.count > 1 ? address(run.first_element + 1) - first : 0;
    return {device[at.column], first, at.stride, step, where};
  }
};

field_address in_rows(cl_mem rows, const row_format& format, const row_format::part& part,
                      const element_run& run) {
  return {
      rows, part.offset + run.first_element * part.leaf->size, format.size, part.leaf->size, {}};
}

void move_elements(const algorithm_context& context, group_kernel kernel, const field& leaf,
                   const element_run& run, const field_address& from, const field_address& to,
                   std::size_t count) {
  const algorithm::chunking chunks = context.fine_chunks(count);
  context.run(kernel, chunks.count, from.buffer, from.offset, from.stride, from.step,
              from.where.list, from.where.first, to.buffer, to.offset, to.stride, to.step,
              to.where.list, to.where.first, run.count, leaf.size / size_of(leaf.type.kind), count,
              chunks.size);
}

}  // namespace

record_exchange::record_exchange(const collective& call, container_list containers,
                                 std::span<const byte_range> members, arrival how)
    : context_(containers),
      format_((*containers.begin())->type(), members, how == arrival::adds, call.keeps_padding()) {
  for (const row_format::part& each : format_.parts) {
    copiers_.push_back(context_.kernel("copy_field", program_for(size_of(each.leaf->type.kind))));
    writers_.push_back(how == arrival::adds
                           ? adder(context_, (*containers.begin())->type(), *each.leaf)
                           : copiers_.back());
  }
}

const device_layout& record_exchange::layout_of(const container& records) const {
  const device_layout& present = records.present_layout();
  // The kernels move whole scalars, which a packed struct may leave at any address.
  const auto is_usable = [&](const field& leaf) {
    const std::optional<placement> at = present.find(leaf);
    return at && at->alignment() >= size_of(leaf.type.kind);
  };
  const bool is_aligned =
      std::ranges::all_of(records.type().fields, is_usable) &&
      (!present.holds_padding || std::ranges::all_of(records.type().padding, is_usable));
  const device_layout& usable =
      is_aligned ? present : records.layout_for(traits_layout(records.type()));
  return format_.has_padding ? with_padding(usable) : usable;
}

std::vector<std::size_t> record_exchange::columns_in(const device_layout& layout) const {
  std::set<std::size_t> found;
  for (const row_format::part& part : format_.parts) found.insert(layout.place(*part.leaf).column);
  return {found.begin(), found.end()};
}

std::size_t record_exchange::window_rows() const {
  return std::max<std::size_t>(tuning.window / format_.size, 1);
}

void record_exchange::open_window(std::size_t rows) {
  window_ = {};
  if (rows > 0) window_ = context_.borrow(std::min(rows, window_rows()) * format_.size);
}

void record_exchange::reserve_outgoing(rank_counts counts) {
  out_counts_ = std::move(counts);
  out_ = context_.on()->use<pinned_pool>().borrow(total(out_counts_) * format_.size);
  open_window(total(out_counts_));
}

void record_exchange::load(const container& from, places where, std::size_t count) {
  if (count == 0) return;
  const command_stream& stream = context_.on()->stream();
  const device_layout& layout = layout_of(from);
  const device_access access(from, context_.on(), layout, {columns_in(layout), access_mode::read});
  const finish_on_failure guard(stream);
  event last;
  for (std::size_t done = 0; done < count; done += window_rows()) {
    const std::size_t rows = std::min(window_rows(), count - done);
    for (std::size_t k = 0; k < format_.parts.size(); ++k) {
      const row_format::part& part = format_.parts[k];
      const field_in_columns source(access.columns(), *part.leaf, where.after(done));
      for (const element_run& run : source.runs()) {
        move_elements(context_, copiers_[k], *part.leaf, run, source[run],
                      in_rows(window_.get(), format_, part, run), rows);
      }
    }
    last = stream.read({window_.get(), {0, rows * format_.size}},
                       out_.data() + (loaded_ + done) * format_.size);
  }
  wait(last);
  access.confirm();
  loaded_ += count;
  context_.on()->meter().add(direction::download, count * format_.size);
}

void record_exchange::expect(rank_counts counts) {
  in_counts_ = std::move(counts);
  in_ = context_.on()->use<pinned_pool>().borrow(total(in_counts_) * format_.size);
  open_window(total(in_counts_));
}

void record_exchange::exchange(const collective& call) const {
  exchange_rows(call, format_, {out_.data(), out_counts_}, {in_.data(), in_counts_});
}

void record_exchange::unload(const device_columns& to, places where, std::size_t count) {
  if (count == 0) return;
  const command_stream& stream = context_.on()->stream();
  const finish_on_failure guard(stream);
  event last;
  for (std::size_t done = 0; done < count; done += window_rows()) {
    const std::size_t rows = std::min(window_rows(), count - done);
    last = stream.write({window_.get(), {0, rows * format_.size}},
                        in_.data() + (unloaded_ + done) * format_.size);
    for (std::size_t k = 0; k < format_.parts.size(); ++k) {
      const row_format::part& part = format_.parts[k];
      const field_in_columns target(to, *part.leaf, where.after(done));
      for (const element_run& run : target.runs()) {
        move_elements(context_, writers_[k], *part.leaf, run,
                      in_rows(window_.get(), format_, part, run), target[run], rows);
      }
    }
  }
  wait(last);
  unloaded_ += count;
  context_.on()->meter().add(direction::upload, count * format_.size);
}

void record_exchange::copy(const device_columns& from, places source, const device_columns& to,
                           places target, std::size_t count) const {
  for (std::size_t k = 0; k < format_.parts.size(); ++k) {
    const field& leaf = *format_.parts[k].leaf;
    const field_in_columns read(from, leaf, source);
    const field_in_columns written(to, leaf, target);
    for (const element_run& run : read.runs()) {
      move_elements(context_, copiers_[k], leaf, run, read[run], written[run], count);
    }
  }
}

group_kernel hole_assigner(const algorithm_context& context) {
  return context.kernel("assign_holes", program_for(sizeof(cl_uint)));
}

}  // namespace clsoa::detail::mpi
