#include "profile/transfer_totals.hpp"

#include "profile/format.hpp"
#include "schema/schema.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

std::string size_of_bytes(std::uint64_t bytes) { return byte_size(static_cast<double>(bytes)); }

std::string name_of(const container_profile& container) {
  return concat(container.name.empty() ? "A vector" : in_quotes(container.name), " of ",
                container.record);
}

void add_repeated_conversions(const container_profile& container, std::vector<std::string>& waste) {
  const conversion_profile& most =
      *std::ranges::max_element(container.conversions, {}, &conversion_profile::count);
  waste.push_back(concat(name_of(container), " was converted from ", in_quotes(most.from), " to ",
                         in_quotes(most.to), ' ', most.count, " times (", size_of_bytes(most.bytes),
                         "). Give it only to kernels that use one layout, which explain() shows, "
                         "and take no buffer() of it."));
}

std::string describe_uploads(const container_profile& container, const transfer_profile& uploads) {
  return concat(name_of(container), ": ", uploads.cause, " caused ",
                counted(uploads.count, "upload", "uploads"), " of ", size_of_bytes(uploads.bytes),
                " in all");
}

/// Shifted records differ from what the device has, so comparing would not show this waste.
void add_rearrangements(const container_profile& container, const transfer_profile& uploads,
                        std::vector<std::string>& waste) {
  waste.push_back(concat(describe_uploads(container, uploads),
                         ", since what those calls return can reach every record. Add records with "
                         "push_back(), and remove them with pop_back(), resize() or "
                         "clsoa::erase_if with a condition in OpenCL C."));
}

void add_needless_uploads(const container_profile& container, const transfer_profile& uploads,
                          transfer_cause cause, std::vector<std::string>& waste) {
  if (uploads.bytes_unchanged == 0 || uploads.bytes_unchanged < uploads.bytes / 2) return;
  const bool nothing = uploads.bytes_unchanged == uploads.bytes;
  waste.push_back(concat(
      describe_uploads(container, uploads), ", ",
      nothing ? "and changed nothing"
              : concat("of which ", size_of_bytes(uploads.bytes_unchanged), " had not changed"),
      cause == transfer_cause::access ? ". Read through read() or a const reference, and write "
                                        "through set() or write(first, count)."
                                      : ". Use read() for the records that stay as they are."));
}

}  // namespace

std::string_view cause_in_words(direction way, transfer_cause cause) {
  const bool up = way == direction::upload;
  switch (cause) {
    case transfer_cause::call:
      return up ? "upload()" : "download()";
    case transfer_cause::async_call:
      return up ? "upload_async()" : "download_async()";
    case transfer_cause::mapping:
      return "map()";
    case transfer_cause::new_records:
      return "new records";
    case transfer_cause::access:
      return up ? "non-const access" : "access after a launch";
    case transfer_cause::rearranging:
      return "emplace_back, insert or erase";
    case transfer_cause::range:
      return up ? "write(first, count)" : "access to a range";
    case transfer_cause::one_record:
      return up ? "set()" : "get()";
  }
  return {};
}

void transfer_totals::column_state::drop_writers(std::size_t index) {
  for (binding* writer : std::exchange(writers, {})) writer->changed_columns.insert(index);
}

transfer_totals::container_state& transfer_totals::state_of(const void* container,
                                                            const device_layout& layout) {
  container_state& state = living_[container];
  if (std::exchange(state.layout, &layout) != &layout) {
    state.record = layout.type->display_name();
    for (std::size_t index = 0; index < state.columns.size(); ++index)
      state.columns[index].drop_writers(index);
    state.columns.assign(layout.columns.size(), {});
  }
  return state;
}

void transfer_totals::bound(const traced_launch& launch) {
  for (const traced_parameter& each : launch.parameters) {
    if (each.column.container == nullptr) continue;
    container_state& state = state_of(each.column.container, *each.column.layout);
    if (state.name.empty()) state.name = each.argument;
    if (!each.column.writable) continue;
    binding& writer = bindings_[{std::string(launch.name), each.argument}];
    if (writer.layout == nullptr) writer.layout = each.column.layout;
    column_state& column = state.columns[each.column.index];
    if (!std::exchange(column.written, true)) column.drop_writers(each.column.index);
    if (writer.layout == each.column.layout) column.writers.insert(&writer);
  }
}

double transfer_totals::unchanged_share(container_state& state, const traced_transfer& transfer,
                                        std::size_t bytes) {
  std::size_t records = 0;
  for (const record_range& range : transfer.ranges) records += range.count;
  std::size_t width = 0;
  for (const std::size_t index : transfer.columns)
    width += transfer.layout.columns[index].bytes_per_record();

  std::size_t unchanged = 0;
  for (const std::size_t index : transfer.columns) {
    column_state& column = state.columns[index];
    const std::size_t own_width = transfer.layout.columns[index].bytes_per_record();
    const change_detector::verdict found = column.contents.compare(transfer, index);
    const bool overwrites_results =
        std::exchange(column.written, false) && transfer.way == direction::upload;
    if (!overwrites_results) unchanged += found.unchanged * own_width;
    // Only a readback of every record can clear a kernel of having written.
    if (transfer.way == direction::upload || transfer.cause != transfer_cause::access) continue;
    for (binding* writer : std::exchange(column.writers, {})) {
      if (found.unchanged < records) {
        writer->changed_columns.insert(index);
      } else {
        writer->unchanged_bytes[index] += bytes * own_width / width;
      }
    }
  }
  return static_cast<double>(unchanged) / static_cast<double>(records * width);
}

void transfer_totals::moved(const traced_transfer& transfer, std::size_t bytes, double seconds) {
  container_state& state = state_of(transfer.container, transfer.layout);
  // A first upload was due anyway, however the records were reached.
  const bool is_implicit = transfer.cause >= transfer_cause::new_records;
  const bool is_first = is_implicit && transfer.way == direction::upload && state.name.empty() &&
                        state.transfers.empty();
  transfer_profile& total =
      state.transfers[{transfer.way, is_first ? transfer_cause::new_records : transfer.cause}];
  ++total.count;
  total.bytes += bytes;
  total.seconds += seconds;
  if (is_implicit) {
    total.bytes_unchanged += static_cast<std::uint64_t>(static_cast<double>(bytes) *
                                                        unchanged_share(state, transfer, bytes));
  }
}

void transfer_totals::filled(const traced_transfer& fill) {
  container_state& state = state_of(fill.container, fill.layout);
  for (const std::size_t index : fill.columns) {
    state.columns[index].contents.note_fill(fill, index);
    state.columns[index].written = false;  // No readback can now tell what earlier kernels wrote.
  }
}

void transfer_totals::converted(const void* container, const device_layout& from,
                                const device_layout& to, std::size_t records) {
  container_state& state = living_[container];
  state.record = to.type->display_name();
  conversion_profile& total = state.conversions[{from.text, to.text}];
  if (++total.count > 1) ++state.repeated_conversions;
  total.bytes += records * to.type->record_size();
}

void transfer_totals::merge(const container_state& state, traffic_by_name& into) {
  if (state.transfers.empty() && state.conversions.empty()) return;
  activity& sum = into[{state.name, state.record}];
  sum.repeated_conversions += state.repeated_conversions;
  for (const auto& [layouts, part] : state.conversions) {
    conversion_profile& total = sum.conversions[layouts];
    total = {layouts.first, layouts.second, total.count + part.count, total.bytes + part.bytes};
  }
  for (const auto& [key, part] : state.transfers) {
    transfer_profile& total = sum.transfers[key];
    total.count += part.count;
    total.bytes += part.bytes;
    total.bytes_unchanged += part.bytes_unchanged;
    total.seconds += part.seconds;
  }
}

void transfer_totals::destroyed(const void* container) {
  if (const auto gone = living_.extract(container)) merge(gone.mapped(), destroyed_);
}

void transfer_totals::add_to(profile_report& report) const {
  traffic_by_name all = destroyed_;
  for (const auto& each : living_) merge(each.second, all);
  for (auto& [names, done] : all) {
    container_profile& container =
        report.containers.emplace_back(container_profile{names.first, names.second, {}, {}});
    for (const auto& each : done.conversions) container.conversions.push_back(each.second);
    if (done.repeated_conversions > 0) add_repeated_conversions(container, report.waste);
    for (auto& [key, total] : done.transfers) {
      const auto [way, cause] = key;
      total.upload = way == direction::upload;
      total.cause = cause_in_words(way, cause);
      container.transfers.push_back(total);
      if (cause == transfer_cause::rearranging) add_rearrangements(container, total, report.waste);
      if (total.upload && (cause == transfer_cause::access || cause == transfer_cause::range)) {
        add_needless_uploads(container, total, cause, report.waste);
      }
    }
  }
  add_writable_bindings(report);
}

void transfer_totals::add_writable_bindings(profile_report& report) const {
  for (const auto& [names, each] : bindings_) {
    std::vector<std::string> fields;
    std::uint64_t bytes = 0;
    for (const auto& [column, unchanged] : each.unchanged_bytes) {
      if (each.changed_columns.contains(column)) continue;
      bytes += unchanged;
      for (const placement& part : each.layout->columns[column].parts)
        fields.push_back(part.leaf->host_path);
    }
    if (fields.empty()) continue;
    const std::string subject =
        concat("Kernel ", in_quotes(names.first), " may write ", in_quotes(names.second), ", but ");
    report.waste.push_back(
        each.changed_columns.empty()
            ? concat(
                  subject, "all ", size_of_bytes(bytes),
                  " that were read back had not changed. If it only reads, declare it const, with "
                  "SOA_CONST_PARAMS or as a pointer to const.")
            : concat(subject, join(fields, ", "), " came back unchanged (", size_of_bytes(bytes),
                     "). Bind what it writes with field() or subset(), and the rest as const."));
  }
}

}  // namespace clsoa::detail
