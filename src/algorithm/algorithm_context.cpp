#include "algorithm/algorithm_context.hpp"

#include "algorithm/result_reader.hpp"
#include "kernels/work_group.hpp"
#include "launch/build_report.hpp"

#include <algorithm>
#include <bit>

namespace clsoa::detail::algorithm {
namespace {

bool has_nvidia_warps(const runtime& owner) {
  // The vendor alone does not say whose compiler this is, and only NVIDIA's takes inline PTX.
  if (!owner.caps().has_extension("cl_nv_compiler_options")) return false;
  constexpr cl_device_info compute_capability_major = 0x4000;
  constexpr cl_uint volta = 7;
  return query<cl_uint>(clGetDeviceInfo, owner.device(), compute_capability_major) >= volta;
}

struct path_choice final : service {
  explicit path_choice(const runtime& owner) {
    const capabilities& caps = owner.caps();
    // Oclgrind claims every type. llvmpipe runs work-items side by side as a GPU does, and cannot
    // run long loops.
    if ((caps.type & CL_DEVICE_TYPE_CPU) != 0 && !caps.is_simulator && !caps.is_llvmpipe) {
      path = device_path::serial;
    } else if (caps.vendor_id == nvidia_vendor_id && has_nvidia_warps(owner)) {
      path = device_path::nvidia;
    }
  }
  device_path path = device_path::portable;
};

runtime_ptr queue_for(std::initializer_list<const container*> containers) {
  runtime_ptr chosen;
  for (const container* each : containers) {
    const runtime_ptr own = each->owner();
    if (own && chosen && own != chosen) {
      throw error(concat("the containers belong to different queues (on ",
                         in_quotes(chosen->caps().name), " and ", in_quotes(own->caps().name),
                         "); give them the same clsoa::queue"));
    }
    if (own) chosen = own;
  }
  return chosen ? chosen : default_runtime();
}

program_source source_for(const program_text& text, std::size_t group_size) {
  program_source result{group_source(group_size, text.definitions)};
  for (const std::string_view part : text.parts) result.text += part;
  const std::size_t start = result.text.find(first_users_line());
  if (start == std::string::npos) return result;
  const auto skipped = std::ranges::count(std::string_view(result.text).substr(0, start), '\n') + 1;
  result.what = in_quotes(text.users_text);
  result.explain = [users_text = text.users_text, skipped](const std::string& log) {
    return explain_failure(renumber_log(log, static_cast<std::size_t>(skipped)), users_text, {});
  };
  return result;
}

chunking chunks_of(std::size_t size, std::size_t records) {
  return {size, (records + size - 1) / size};
}

}  // namespace

void argument_pack::add(std::size_t value) { slots_.push_back({.number = value}); }

void argument_pack::add(cl_mem buffer) { slots_.push_back({.buffer = buffer, .is_buffer = true}); }

void argument_pack::add_bytes(std::span<const std::byte> value) {
  slots_.push_back({.other = value});
}

std::vector<argument_bytes> argument_pack::bytes() const {
  std::vector<argument_bytes> result;
  result.reserve(slots_.size());
  for (const slot& each : slots_) {
    result.push_back(each.is_buffer ? argument_bytes(each.buffer) : argument_bytes(each.number));
    if (each.other.empty()) continue;
    result.back().data = each.other.data();
    result.back().size = each.other.size();
  }
  return result;
}

algorithm_context::algorithm_context(std::initializer_list<const container*> containers)
    : on_(queue_for(containers)),
      pool_(on_->use<scratch_pool>()),
      path_(tuning.path.value_or(on_->use<path_choice>().path)),
      known_failures_(on_->stream().log().reported()) {}

chunking algorithm_context::fine_chunks(std::size_t records) const {
  return chunks_of(tuning.largest_group * (path_ == device_path::serial ? 32 : 4), records);
}

chunking algorithm_context::even_chunks(std::size_t records, std::size_t per_compute_unit,
                                        std::size_t step, std::size_t most_per_item) const {
  const bool serial = path_ == device_path::serial;
  const std::size_t grain = tuning.largest_group * (serial ? 64 : step);
  const std::size_t even =
      records / ((serial ? 8 : per_compute_unit) * on_->caps().compute_units) + 1;
  // llvmpipe silently ends a work-item's loops after 65,535 turns in all.
  const std::size_t most =
      serial ? most_per_item : std::min<std::size_t>(most_per_item, 1024) * tuning.largest_group;
  return chunks_of(round_up(std::min(even, most), grain), records);
}

group_kernel algorithm_context::fit(
    std::size_t local_bytes_per_item,
    const std::function<library_kernel&(std::size_t)>& build) const {
  const capabilities& caps = on_->caps();
  // A quarter of local memory is left for what does not grow with the group.
  std::size_t limit = std::min({tuning.largest_group, caps.max_work_items[0],
                                caps.local_memory * 3 / 4 / local_bytes_per_item});
  if (path_ == device_path::serial) limit = 1;
  for (;;) {
    const std::size_t size = std::bit_floor(std::max<std::size_t>(limit, 1));
    library_kernel& built = build(size);
    limit = built.max_group_size();
    if (size <= limit || size == 1) return {&built, size};
  }
}

group_kernel algorithm_context::kernel(const std::string& name, const program_text& text) const {
  return kernel(name, concat(text.name, ' ', text.definitions), text.local_bytes_per_item,
                [&] { return text; });
}

group_kernel algorithm_context::kernel(const std::string& name, std::string_view key,
                                       std::size_t local_bytes_per_item,
                                       const std::function<program_text()>& describe) const {
  return fit(local_bytes_per_item, [&](std::size_t size) -> library_kernel& {
    return on_->use<kernel_cache>().get(concat(size, ' ', key), name,
                                        [&] { return source_for(describe(), size); });
  });
}

void algorithm_context::run(group_kernel kernel, std::size_t groups,
                            const argument_pack& arguments) const {
  if (groups == 0) return;
  kernel.kernel->run(on_->stream(), groups, kernel.group_size, arguments.bytes());
}

scratch algorithm_context::borrow_for_host(std::size_t bytes) const {
  return on_->use<result_reader>().borrow(bytes);
}

void algorithm_context::read_bytes(const scratch& buffer, std::span<std::byte> to) const {
  on_->use<result_reader>().read(buffer, to);
  on_->stream().confirm(known_failures_);
}

std::string first_users_line() { return concat("#line 1 ", in_quotes(source_label), '\n'); }

std::string group_source(std::size_t group_size, std::string_view definitions) {
  return concat(define("CLSOA_GROUP", group_size), definitions, kernels::work_group);
}

}  // namespace clsoa::detail::algorithm
