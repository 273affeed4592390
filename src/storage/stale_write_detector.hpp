#pragma once

#include "coherence/coherence_state.hpp"
#include "coherence/record_snapshot.hpp"
#include "storage/record_digests.hpp"

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

namespace clsoa::detail {

/// What has changed in a vector's host records without the vector being told.
struct stale_writes {
  std::optional<changed_field> undone;  ///< The first of the changes that were undone.
  std::vector<record_range> blocks;     ///< Changes that hashes showed, and that remain.

  explicit operator bool() const noexcept { return undone || !blocks.empty(); }
};

/// Finds writes through references that a binding has invalidated, by comparing the host's records
/// with what they were. docs/coherence.md says what is compared, and when.
class stale_write_detector {
 public:
  using clock = std::chrono::steady_clock;

  /// Every launch compares all of a vector of up to this many bytes.
  static constexpr std::size_t tiny_vector = std::size_t{32} << 10;
  /// A vector of up to this many bytes is copied whole.
  static constexpr std::size_t small_vector = std::size_t{1} << 20;

  /// An exact detector treats every vector as a tiny one.
  stale_write_detector(const schema& type, bool is_exact);

  /// The program now has a pointer that can write, and most likely wants record `index`.
  void hand_out(std::size_t index, bool reaches_all) noexcept;
  /// The records have moved or been replaced, so nothing is known of them until the next `watch`.
  void forget() noexcept;

  /// Call it once for each launch, before the upload.
  stale_writes check_launch(std::byte* records, const coherence_state& coherence,
                            clock::time_point (*now)() = clock::now);
  /// Call it after each binding's upload, before the coherence state ends the binding.
  void watch(const std::byte* records, const coherence_state& coherence);

  /// True if a launch has skipped records that `check` would compare.
  [[nodiscard]] bool has_skipped_records() const noexcept { return has_skipped_; }
  /// Compares all that is known of these records.
  stale_writes check(std::byte* records, record_range range, const coherence_state& coherence);
  /// The library itself has changed these records.
  void update(const std::byte* records, record_range range, const coherence_state& coherence);

 private:
  /// Allows the 1st, 2nd, 16th, 128th ... of many occasions, so that their cost fades away.
  class decaying_budget {
   public:
    bool spend() noexcept;

   private:
    std::size_t occasions_ = 0;
    std::size_t next_ = 1;
  };

  [[nodiscard]] bool is_copied_whole(std::size_t count) const noexcept;
  void choose_thoroughness(std::size_t count);
  stale_writes move_window(std::byte* records, const coherence_state& coherence,
                           clock::time_point now);

  std::size_t record_size_;
  bool is_exact_;

  std::optional<std::size_t> wanted_;  ///< The record that was last asked for.
  bool is_new_pointer_ = false;
  bool reaches_all_ = false;  ///< A newly lent pointer can reach every record.

  std::size_t launches_ = 0;  ///< Counted from the one after the pointer was lent.
  bool is_thorough_ = false;  ///< The next launch compares every record.
  bool has_skipped_ = false;
  decaying_budget from_first_launch_;
  decaying_budget from_second_launch_;

  record_range window_;
  clock::time_point window_moved_;

  record_snapshot wanted_copy_;
  record_snapshot copies_;  ///< All of a small vector, or the window of a large one.
  record_digests digests_;  ///< All of a large vector, while launches are thorough.
};

}  // namespace clsoa::detail
