#include "launch/checked_launch.hpp"

#include "runtime/check_mode.hpp"
#include "runtime/compiler.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace clsoa::detail {
namespace {

/// One scalar of one record in a column.
struct lane_place {
  std::size_t record;
  const field* leaf;
  std::size_t offset;
};

/// Copies of a container's written columns. All that the kernel should not read holds a marker.
class trial_columns {
 public:
  trial_columns(runtime& owner, const written_columns& target, std::size_t work_items)
      : stream_(owner.stream()), target_(target), copies_(*target.device.layout) {
    // Work-items past the last record are the usual cause of a write past it.
    constexpr std::size_t fewest_spare = 1024;
    constexpr std::size_t most_spare = 65536;
    const std::size_t extra_items = work_items - std::min(work_items, target.size);
    copies_.capacity = std::min(target.size + std::clamp(extra_items, fewest_spare, most_spare),
                                max_records(owner, *copies_.layout));
    for (const column_use& use : target.uses) {
      copies_.buffers[use.column] = owner.allocate(copies_.bytes(use.column));
    }
  }

  void bind(cl_kernel kernel, std::byte marker) {
    marker_ = marker;
    const auto set = [kernel](cl_uint index, const argument_bytes& value) {
      check(clSetKernelArg(kernel, index, value.size, value.data), "setting an argument");
    };
    for (const cl_uint index : target_.pitches) set(index, cl_ulong{copies_.capacity});
    for (const auto& [column, index] : target_.parameters) set(index, copies_[column]);
    for (const column_use& use : target_.uses) {
      cl_mem buffer = copies_.buffers[use.column].get();
      stream_.fill(buffer, {&marker, 1}, 0, copies_.bytes(use.column));
      if (use.reads()) copy_column(stream_, target_.device, copies_, use.column, target_.size);
    }
  }

  /// Throws clsoa::error if a spare record was written. Otherwise returns whether any lane of a
  /// write_only column has held its marker after every run so far.
  bool inspect() {
    const bool is_first = !std::exchange(has_run_, true);
    std::size_t lane = 0;
    unwritten_.reset();
    for (const column_use& use : target_.uses) {
      std::vector<std::byte> bytes(copies_.bytes(use.column));
      stream_.read_now(copies_.buffers[use.column].get(), 0, bytes);
      const auto is_marked = [&](const lane_place& at) {
        return std::ranges::all_of(std::span(bytes).subspan(at.offset, size_of(at.leaf->type.kind)),
                                   [this](std::byte each) { return each == marker_; });
      };
      for_each_lane(use.column, {target_.size, copies_.capacity - target_.size},
                    [&](const lane_place& at) {
                      if (!is_marked(at)) refuse_overrun(at);
                    });
      if (use.reads()) continue;
      for_each_lane(use.column, {0, target_.size}, [&](const lane_place& at) {
        if (at.leaf->is_bytes) return;  // A union is seldom written whole.
        if (is_first) always_marked_.push_back(true);
        always_marked_[lane] = always_marked_[lane] && is_marked(at);
        if (always_marked_[lane++] && !unwritten_) unwritten_ = at;
      });
    }
    return unwritten_.has_value();
  }

  void refuse_unwritten() const {
    if (!unwritten_) return;
    throw error(concat(target_.label, " is write_only, but ", name_of(*unwritten_),
                       " was not written. Write every field of every record, wrap only the fields "
                       "that are written, or drop write_only"));
  }

  void copy_back() const {
    for (const column_use& use : target_.uses) {
      copy_column(stream_, copies_, target_.device, use.column, target_.size);
    }
  }

 private:
  [[nodiscard]] const schema& type() const {
    return target_.declared != nullptr &&
                   target_.declared->record_size() == copies_.layout->columns[0].stride
               ? *target_.declared
               : copies_.type();
  }

  /// Where the fields that the kernel knows of lie in a column.
  [[nodiscard]] std::vector<placement> parts_of(std::size_t index) const {
    if (&type() == &copies_.type()) return copies_.layout->columns[index].parts;
    std::vector<placement> parts;
    for (const field& leaf : type().fields) parts.push_back(host_layout(type()).place(leaf));
    return parts;
  }

  [[nodiscard]] std::string name_of(const lane_place& at) const {
    return concat(type().display_name(*at.leaf), " of record ", at.record);
  }

  [[noreturn]] void refuse_overrun(const lane_place& at) const {
    throw error(concat(target_.label, " has ", target_.size, " records, but ", name_of(at),
                       " was written. Return from the kernel if the index is not below the size"));
  }

  template <class Visit>
  void for_each_lane(std::size_t index, record_range records, Visit visit) const {
    const std::vector<placement> parts = parts_of(index);
    for (std::size_t record = records.first; record < records.end(); ++record) {
      for (const placement& part : parts) {
        const field& leaf = *part.leaf;
        for (std::size_t k = 0; k < leaf.elements; ++k) {
          const std::size_t element = part.address(record, k, copies_.capacity);
          for (std::size_t at = 0; at < leaf.size; at += size_of(leaf.type.kind)) {
            visit(lane_place{record, &leaf, element + at});
          }
        }
      }
    }
  }

  const command_stream& stream_;
  const written_columns& target_;
  device_columns copies_;
  std::byte marker_{};
  bool has_run_ = false;
  std::vector<bool> always_marked_;  ///< For each lane of the write_only columns.
  std::optional<lane_place> unwritten_;
};

/// The contents of one of the program's buffers before the kernel ran.
class saved_buffer {
 public:
  saved_buffer(runtime& owner, cl_mem buffer)
      : buffer_(buffer),
        size_(query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE})),
        copy_(owner.allocate(size_)) {
    owner.stream().copy(buffer_, 0, copy_.get(), 0, size_);
  }

  void restore(const command_stream& stream) const {
    stream.copy(copy_.get(), 0, buffer_, 0, size_);
  }

 private:
  cl_mem buffer_;
  std::size_t size_;
  memory copy_;
};

bool has_write_only(const launch_outputs& outputs) {
  return std::ranges::any_of(outputs.containers, [](const written_columns& each) {
    return !std::ranges::all_of(each.uses, &column_use::reads);
  });
}

}  // namespace

event launch_checked(runtime& owner, cl_kernel kernel, std::size_t work_items,
                     const launch_outputs& outputs, const std::function<event()>& enqueue) {
  if (outputs.containers.empty()) return enqueue();
  if (is_pending(owner.last_awaited())) {
    say_unchecked_behind_event();
    return enqueue();
  }
  const command_stream& stream = owner.stream();
  const std::size_t known_failures = stream.log().reported();
  std::vector<trial_columns> trials;
  trials.reserve(outputs.containers.size());
  for (const written_columns& each : outputs.containers)
    trials.emplace_back(owner, each, work_items);
  std::vector<saved_buffer> saved;
  if (has_write_only(outputs)) {
    for (cl_mem each : outputs.buffers) saved.emplace_back(owner, each);
  }

  event done;
  const auto leaves_marker = [&](std::byte marker) {
    for (trial_columns& each : trials) each.bind(kernel, marker);
    done = enqueue();
    wait(done);
    stream.confirm(known_failures);
    bool found = false;
    for (trial_columns& each : trials) found = each.inspect() || found;
    return found;
  };
  // The kernel may have written the marker's very value, which a run with another marker shows.
  const bool is_in_doubt = leaves_marker(std::byte{0xA5});
  if (is_in_doubt && !outputs.is_complete) {
    static std::atomic_flag told;
    say_unchecked(told,
                  "part of a write_only argument seems unwritten; to be sure, give every argument "
                  "to set_arg, so that the kernel can be run twice");
  } else if (is_in_doubt) {
    for (const saved_buffer& each : saved) each.restore(stream);
    leaves_marker(std::byte{0x5A});
    for (const trial_columns& each : trials) each.refuse_unwritten();
  }
  for (const trial_columns& each : trials) each.copy_back();
  // Programs time a kernel by its event, and rely on the columns once that has completed.
  stream.drain();
  return done;
}

}  // namespace clsoa::detail
