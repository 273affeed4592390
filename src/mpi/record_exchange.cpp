#include "mpi/record_exchange.hpp"

#include "algorithm/expression.hpp"
#include "algorithm/values.hpp"
#include "kernels/record_exchange.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

using algorithm::algorithm_context;
using algorithm::define;
using algorithm::group_kernel;

algorithm::program_text program_for(std::size_t width, std::string_view more = {}) {
  return {"record_exchange",
          concat(define("UNIT", algorithm::unsigned_name(width)), more),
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

field_address in_columns(const columns& device, const field& leaf, places where) {
  const column& home = device.type->columns[leaf.column];
  return {device.buffers[leaf.column].get(), leaf.column_offset, home.stride,
          home.interleaved ? leaf.element_size() : device.capacity * home.stride, where};
}

field_address in_rows(cl_mem rows, const row_format& format, const row_format::part& part) {
  return {rows, part.offset, format.size, data_size(part.leaf->type), {}};
}

void move_field(const algorithm_context& context, group_kernel kernel, const field& leaf,
                const field_address& from, const field_address& to, std::size_t count) {
  const algorithm::chunking chunks = context.fine_chunks(count);
  context.run(kernel, chunks.count, from.buffer, from.offset, from.stride, from.step,
              from.where.list, from.where.first, to.buffer, to.offset, to.stride, to.step,
              to.where.list, to.where.first, leaf.elements, std::size_t{leaf.type.lanes}, count,
              chunks.size);
}

}  // namespace

record_exchange::record_exchange(container_list containers, std::span<const byte_range> members,
                                 arrival how)
    : context_(containers), format_((*containers.begin())->type(), members, how == arrival::adds) {
  for (const row_format::part& each : format_.parts) {
    copiers_.push_back(context_.kernel("copy_field", program_for(size_of(each.leaf->type.kind))));
    writers_.push_back(how == arrival::adds
                           ? adder(context_, (*containers.begin())->type(), *each.leaf)
                           : copiers_.back());
  }
}

std::size_t record_exchange::window_rows() const {
  return std::max<std::size_t>(tuning.window / format_.size, 1);
}

void record_exchange::open_window(std::size_t rows) {
  window_ = {};
  if (rows > 0) window_ = context_.borrow(std::min(rows, window_rows()) * format_.size);
}

void record_exchange::address(rank_counts counts) {
  out_counts_ = std::move(counts);
  out_.emplace(*context_.on(), total(out_counts_) * format_.size);
  open_window(total(out_counts_));
}

void record_exchange::load(const container& from, places where, std::size_t count) {
  if (count == 0) return;
  const command_stream& stream = context_.on()->stream();
  const std::size_t known_failures = stream.log().reported();
  const columns& source =
      from.prepare(context_.on(), uses_of(format_.columns, true, false))->device();
  const finish_on_failure guard(stream);
  event last;
  for (std::size_t done = 0; done < count; done += window_rows()) {
    const std::size_t rows = std::min(window_rows(), count - done);
    for (std::size_t k = 0; k < format_.parts.size(); ++k) {
      const row_format::part& part = format_.parts[k];
      move_field(context_, copiers_[k], *part.leaf,
                 in_columns(source, *part.leaf, where.after(done)),
                 in_rows(window_.get(), format_, part), rows);
    }
    last = stream.read({window_.get(), 0, rows * format_.size},
                       out_->data() + (loaded_ + done) * format_.size);
  }
  wait(last);
  stream.confirm(known_failures);
  loaded_ += count;
  context_.on()->meter().add(direction::download, count * format_.size);
}

void record_exchange::expect(rank_counts counts) {
  in_counts_ = std::move(counts);
  in_.emplace(*context_.on(), total(in_counts_) * format_.size);
  open_window(total(in_counts_));
}

void record_exchange::exchange(const collective& call) const {
  exchange_rows(call, format_, {out_->data(), out_counts_}, {in_->data(), in_counts_});
}

void record_exchange::unload(const columns& to, places where, std::size_t count) {
  if (count == 0) return;
  const command_stream& stream = context_.on()->stream();
  const finish_on_failure guard(stream);
  event last;
  for (std::size_t done = 0; done < count; done += window_rows()) {
    const std::size_t rows = std::min(window_rows(), count - done);
    last = stream.write({window_.get(), 0, rows * format_.size},
                        in_->data() + (unloaded_ + done) * format_.size);
    for (std::size_t k = 0; k < format_.parts.size(); ++k) {
      const row_format::part& part = format_.parts[k];
      move_field(context_, writers_[k], *part.leaf, in_rows(window_.get(), format_, part),
                 in_columns(to, *part.leaf, where.after(done)), rows);
    }
  }
  wait(last);
  unloaded_ += count;
  context_.on()->meter().add(direction::upload, count * format_.size);
}

void record_exchange::copy(const columns& from, places source, const columns& to, places target,
                           std::size_t count) const {
  for (std::size_t k = 0; k < format_.parts.size(); ++k) {
    const field& leaf = *format_.parts[k].leaf;
    move_field(context_, copiers_[k], leaf, in_columns(from, leaf, source),
               in_columns(to, leaf, target), count);
  }
}

group_kernel hole_assigner(const algorithm_context& context) {
  return context.kernel("assign_holes", program_for(sizeof(cl_uint)));
}

}  // namespace clsoa::detail::mpi
