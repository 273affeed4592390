#pragma once

#include "profile/change_detector.hpp"
#include "runtime/trace.hpp"

#include <clsoa/profile.hpp>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clsoa::detail {

std::string_view cause_in_words(direction way, transfer_cause cause);

/// What each container moved, why, and how much of it was needless. One thread at a time.
class transfer_totals {
 public:
  void bound(const traced_launch& launch);
  void moved(const traced_transfer& transfer, std::size_t bytes, double seconds);
  void filled(const traced_transfer& fill);
  void converted(const void* container, const device_layout& from, const device_layout& to,
                 std::size_t records);
  void destroyed(const void* container);

  void add_to(profile_report& report) const;

 private:
  using traffic = std::map<std::pair<direction, transfer_cause>, transfer_profile>;

  /// What the readbacks after one kernel's writable argument brought.
  struct binding {
    const device_layout* layout = nullptr;
    std::set<std::size_t> changed_columns;
    std::map<std::size_t, std::uint64_t> unchanged_bytes;  ///< By column.
  };

  struct column_state {
    change_detector contents;
    bool written = false;        ///< By a kernel, since it last crossed the link.
    std::set<binding*> writers;  ///< Those behind the latest such writing.

    /// No full readback followed these writers, so they may have changed the column.
    void drop_writers(std::size_t index);
  };

  /// What the containers of one name and record type have done.
  struct activity {
    traffic transfers;
    std::map<std::pair<std::string, std::string>, conversion_profile> conversions;  ///< By layouts.
    std::uint64_t repeated_conversions = 0;  ///< Those that one container had already made.
  };
  using traffic_by_name = std::map<std::pair<std::string, std::string>, activity>;

  struct container_state : activity {
    std::string name;
    std::string record;
    const device_layout* layout = nullptr;
    std::vector<column_state> columns;
  };

  container_state& state_of(const void* container, const device_layout& layout);
  static double unchanged_share(container_state& state, const traced_transfer& transfer,
                                std::size_t bytes);
  static void merge(const container_state& state, traffic_by_name& into);
  void add_writable_bindings(profile_report& report) const;

  std::map<const void*, container_state> living_;
  traffic_by_name destroyed_;
  std::map<std::pair<std::string, std::string>, binding> bindings_;  ///< By kernel and argument.
};

}  // namespace clsoa::detail
