// Explores every state of a small coherence_state, beside a model that follows the bytes
// themselves.

#include "coherence/coherence_state.hpp"

#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <iostream>
#include <random>
#include <set>
#include <utility>

namespace clsoa::detail {

/// The coherence state only compares times: the host's writes with uploads, and the device's with
/// readbacks. So the order within each of these two sets is all of its state.
struct coherence_state_probe {
  static std::string pattern(const coherence_state& state) {
    std::vector<coherence_state::time> up{0, state.now_, state.last_host_write_}, down{state.now_};
    std::string runs;
    for (const auto& column : state.columns_) {
      up.push_back(column.uploaded);
      down.push_back(column.written);
    }
    for (const auto& [first, run] : state.runs_) {
      up.push_back(run.written);
      down.push_back(run.refreshed);
      runs += {static_cast<char>('0' + first), run.fill ? 'f' : 'h'};
    }
    return runs + ranks(up) + ranks(down);
  }

  static std::string ranks(const std::vector<coherence_state::time>& times) {
    std::string result;
    for (const coherence_state::time each : times) {
      char rank = 'A';
      for (const coherence_state::time other : times) {
        if (other < each) ++rank;
      }
      result += rank;
    }
    return result;
  }
};

}  // namespace clsoa::detail

namespace {

using clsoa::detail::fill_value;
using clsoa::detail::pending_copy;
using clsoa::detail::record_range;

constexpr std::size_t columns = 2;
constexpr std::size_t most_records = 3;

/// Where the newest value of one column of one record is.
struct cell {
  bool on_host = false;
  bool on_device = false;
  bool is_fill = false;  ///< The host stands for it by a fill value, and has not written it out.
};

/// The coherence state is driven as a vector drives it. Each pending_copy must be both needed and
/// right.
class world {
 public:
  [[nodiscard]] std::size_t size() const { return state_.size(); }

  void truncate(std::size_t size) { state_.truncate(size); }

  void append(std::size_t count, const fill_value& fill) {
    for (std::size_t record = size(); record < size() + count; ++record) {
      cells_[record].fill({true, false, fill != nullptr});
    }
    state_.append(count, fill);
  }

  void host_write(record_range range) {
    for (std::size_t record = range.first; record < range.end(); ++record) {
      cells_[record].fill({true, false, false});
    }
    state_.host_wrote(range);
  }

  void host_read(record_range range) {
    for (const pending_copy& work : state_.copies_for_host(range)) {
      for_each_cell(work, [&](cell& each) {
        if (work.fill) {
          expect(each.is_fill || !each.on_host, "a fill overwrites the host's value");
          each.is_fill = false;
        } else {
          expect(each.on_device, "a stale value is downloaded");
          expect(!each.on_host, "a needless download");
          each.on_host = true;
        }
      });
    }
    state_.host_refreshed(range);
    for (std::size_t record = range.first; record < range.end(); ++record) {
      for (const cell& each : cells_[record]) expect(each.on_host && !each.is_fill, "a stale read");
    }
  }

  /// Each is a set of columns, as bits.
  void bind(unsigned reads, unsigned writes) {
    std::vector<std::size_t> stale;
    for (const std::size_t column : members(reads)) {
      if (!state_.device_is_current(column)) stale.push_back(column);
    }
    for (const pending_copy& work : state_.copies_for_device(stale)) {
      for_each_cell(work, [&](cell& each) {
        expect(each.on_host && (work.fill || !each.is_fill), "a stale value is uploaded");
        expect(!each.on_device, "a current value is overwritten");
        each.on_device = !work.fill || each.is_fill;  // A fill may cover what is uploaded next.
      });
    }
    for (const std::size_t column : stale) state_.device_refreshed(column);
    if (!stale.empty()) state_.compact();
    state_.end_binding();
    for (const std::size_t column : members(reads)) {
      for (auto& record : records())
        expect(record[column].on_device, "a kernel reads a stale value");
    }

    if (writes == 0) return;
    for (const std::size_t column : members(writes)) {
      state_.device_wrote(column);
      for (auto& record : records()) record[column] = {false, true, false};
    }
    state_.end_binding();
  }

  void lose_on_device(std::size_t column) {
    const bool held =
        std::ranges::all_of(records(), [&](auto& record) { return record[column].on_host; });
    expect(state_.host_can_restore(column) == held, "it misjudges what the host can restore");
    if (!held) return;
    state_.device_lost(column);
    for (auto& record : records()) record[column].on_device = false;
  }

  void check_held() {
    std::array<bool, most_records> held{};
    for (const record_range& range : state_.held_by_host()) {
      std::fill_n(held.begin() + range.first, range.count, true);
    }
    for (std::size_t record = 0; record < size(); ++record) {
      const auto in_memory = [](const cell& each) { return each.on_host && !each.is_fill; };
      expect(held[record] == std::ranges::any_of(cells_[record], in_memory),
             "reallocation would move the wrong records");
    }
  }

  /// Equal for worlds that no later steps can tell apart.
  [[nodiscard]] std::string key() {
    std::string result = clsoa::detail::coherence_state_probe::pattern(state_);
    for (const auto& record : records()) {
      for (const cell& each : record) {
        result += static_cast<char>('a' + each.on_host + 2 * each.on_device + 4 * each.is_fill);
      }
    }
    return result;
  }

 private:
  static void expect(bool holds, const char* otherwise) {
    if (!holds) FAIL(otherwise);
  }

  static std::vector<std::size_t> members(unsigned set) {
    std::vector<std::size_t> result;
    for (std::size_t column = 0; column < columns; ++column) {
      if ((set >> column & 1U) != 0) result.push_back(column);
    }
    return result;
  }

  std::span<std::array<cell, columns>> records() { return std::span(cells_).first(size()); }

  void for_each_cell(const pending_copy& work, const std::function<void(cell&)>& visit) {
    for (const record_range& range : work.ranges) {
      for (std::size_t record = range.first; record < range.end(); ++record) {
        for (const std::size_t column : work.columns) visit(cells_.at(record).at(column));
      }
    }
  }

  clsoa::detail::coherence_state state_{columns};
  std::array<std::array<cell, columns>, most_records> cells_{};
};

void for_each_successor(const world& from, const std::function<void(world&)>& visit) {
  static const fill_value fill = std::make_shared<const std::vector<std::byte>>();
  const auto after = [&](auto change, const auto&... arguments) {
    world next = from;
    (next.*change)(arguments...);
    visit(next);
  };
  for (std::size_t first = 0; first < from.size(); ++first) {
    after(&world::truncate, first);
    for (std::size_t count = 1; first + count <= from.size(); ++count) {
      after(&world::host_read, record_range{first, count});
      after(&world::host_write, record_range{first, count});
    }
  }
  for (std::size_t count = 1; from.size() + count <= most_records; ++count) {
    after(&world::append, count, fill);
    after(&world::append, count, fill_value());
  }
  for (unsigned reads = 0; reads < 1U << columns; ++reads) {
    for (unsigned writes = 0; writes < 1U << columns; ++writes) after(&world::bind, reads, writes);
  }
  for (std::size_t column = 0; column < columns; ++column) after(&world::lose_on_device, column);
}

}  // namespace

TEST_CASE("in every reachable state, the coherence state asks for the needed copies and no others",
          "[model]") {
  std::deque<world> frontier(1);
  std::set<std::string> seen{frontier.front().key()};
  for (; !frontier.empty(); frontier.pop_front()) {
    for_each_successor(frontier.front(), [&](world& next) {
      if (!seen.insert(next.key()).second) return;
      next.check_held();
      frontier.push_back(next);
    });
  }
  std::cout << seen.size() << " states\n";
  CHECK(seen.size() > 1000);
}

TEST_CASE("the coherence state's size does not grow with the number of launches", "[model]") {
  constexpr std::array<std::size_t, columns> all{0, 1};
  clsoa::detail::coherence_state history(columns);
  history.append(100000);
  for (std::size_t record = 0; record < 100000; record += 50) {
    history.host_wrote({record, 1});
    for (const std::size_t column : all) history.device_refreshed(column);
    history.compact();
    history.end_binding();
  }
  CHECK(history.run_count() == 1);
}

TEST_CASE("among many runs, the coherence state finds just what each column has missed",
          "[model]") {
  constexpr std::size_t size = 2000;
  clsoa::detail::coherence_state history(columns);
  history.append(size);
  history.device_wrote(0);  // So the records that the host writes stay runs of their own.
  history.device_wrote(1);
  history.end_binding();
  std::array<std::set<std::size_t>, columns> missed;
  std::minstd_rand random(1);
  for (int step = 0; step < 5000; ++step) {
    const record_range range{random() % (size - 2), 1 + random() % 2};
    history.host_wrote(range);
    for (auto& each : missed) each.insert({range.first, range.end() - 1});
    if (random() % 3 != 0) continue;

    const std::size_t column = random() % 20 == 0 ? 1 : 0;
    std::set<std::size_t> found;
    for (const pending_copy& work : history.copies_for_device({&column, 1})) {
      for (const record_range& each : work.ranges) {
        for (std::size_t record = each.first; record < each.end(); ++record) found.insert(record);
      }
    }
    REQUIRE(found == std::exchange(missed[column], {}));
    history.device_refreshed(column);
    history.compact();
    history.end_binding();
  }
}
