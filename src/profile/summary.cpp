#include "profile/format.hpp"
#include "schema/text.hpp"

#include <clsoa/profile.hpp>

namespace clsoa::detail {
namespace {

using rows = std::vector<std::vector<std::string>>;

std::string milliseconds(double seconds) { return fixed(seconds * 1e3, 3); }

std::string label_of(const container_profile_view& container) {
  return concat(container.name, container.name.empty() ? "(" : " (", container.record, ')');
}

std::string kernel_table(std::span<const kernel_profile> kernels) {
  rows lines{{"kernel", "launches", "device ms", "ms each", "bytes bound"}};
  for (const kernel_profile& each : kernels) {
    lines.push_back({each.internal ? each.name + " (clsoa)" : each.name, concat(each.launches),
                     milliseconds(each.seconds),
                     milliseconds(each.seconds / static_cast<double>(each.launches)),
                     byte_size(static_cast<double>(each.bytes_bound))});
  }
  return table(lines, "lrrrr");
}

std::string container_table(std::span<const container_profile_view> containers) {
  rows lines{{"container", "way", "cause", "transfers", "bytes", "ms", "rate"}};
  for (const container_profile_view& container : containers) {
    for (const transfer_profile& each : container.transfers) {
      const auto bytes = static_cast<double>(each.bytes);
      const bool is_first = &each == container.transfers.data();
      const bool timed = each.seconds > 0;
      lines.push_back({is_first ? label_of(container) : "", each.upload ? "up" : "down", each.cause,
                       concat(each.count), byte_size(bytes),
                       timed ? milliseconds(each.seconds) : "",
                       timed ? byte_size(bytes / each.seconds) + "/s" : ""});
    }
  }
  return table(lines, "lllrrrr");
}

/// Empty if there were none.
std::string conversion_table(std::span<const container_profile_view> containers) {
  rows lines{{"container", "from", "to", "conversions", "bytes"}};
  for (const container_profile_view& container : containers) {
    for (const conversion_profile& each : container.conversions) {
      lines.push_back({label_of(container), each.from, each.to, concat(each.count),
                       byte_size(static_cast<double>(each.bytes))});
    }
  }
  return lines.size() > 1 ? '\n' + table(lines, "lllrr") : "";
}

}  // namespace

std::string profile_text(const profile_view& report) {
  std::string text = "clsoa profile";
  text += report.devices.empty() ? ": no launches\n"
                                 : concat(" on ", join(report.devices, " and "), '\n');
  if (!report.kernels.empty()) text += '\n' + kernel_table(report.kernels);
  if (!report.containers.empty()) text += '\n' + container_table(report.containers);
  text += conversion_table(report.containers);
  if (!report.waste.empty()) text += "\n  waste\n";
  for (const std::string& each : report.waste) text += paragraph("  - ", each);
  return printable(text);
}

}  // namespace clsoa::detail
