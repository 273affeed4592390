// One page with no script, and nothing to fetch.

#include "profile/format.hpp"
#include "report.hpp"
#include "report_style.hpp"
#include "schema/text.hpp"
#include "tuning_text.hpp"

#include <algorithm>
#include <span>

namespace clsoa::profiler {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    result += c == '<'   ? "&lt;"
              : c == '>' ? "&gt;"
              : c == '&' ? "&amp;"
              : c == '"' ? "&quot;"
                         : concat(c);
  }
  return result;
}

/// `inner` is HTML.
std::string element(std::string_view tag, std::string_view classes, std::string_view inner) {
  return concat('<', tag, classes.empty() ? "" : " class=" + in_quotes(classes), '>', inner, "</",
                tag, '>');
}

const char* grade(const access_report& access) {
  return access.is_under(0.5) ? "poor" : access.is_under(0.9) ? "fair" : "good";
}

/// A row of lanes above the sectors that they touch. Sectors that are not neighbours stand apart.
class warp_picture {
 public:
  warp_picture(const access_report& access, memory_model hardware)
      : access_(access),
        hardware_(hardware),
        sectors_(sectors_of(access.example, 0, access.example.size, hardware.sector)) {
    double next = 0;
    for (std::size_t at = 0; at < sectors_.size(); ++at) {
      if (at > 0 && sectors_[at] != sectors_[at - 1] + 1) next += 0.35;
      places_.push_back(next++);
    }
    // One scale for all that fit, so that length shows cost.
    sector_width_ = width / std::max(next, 16.);
  }

  [[nodiscard]] std::string svg() const {
    return concat(R"(<svg viewBox="0 0 )", fixed(margin + width, 0),
                  R"( 62" role="img" aria-label=")",
                  counted(access_.example.lanes.size(), "lane touches ", "lanes touch "),
                  counted(sectors_.size(), "sector", "sectors"),
                  R"("><text x="0" y="10">lanes</text><text x="0" y="56">memory</text>)", lanes(),
                  memory(), "</svg>");
  }

 private:
  static constexpr double margin = 48;
  static constexpr double width = 592;

  static std::string box(const char* classes, double x, int y, double across, int down) {
    return concat("<rect class=", in_quotes(classes), " x=", in_quotes(fixed(margin + x, 2)),
                  " y=", in_quotes(concat(y)), " width=", in_quotes(fixed(across, 2)),
                  " height=", in_quotes(concat(down)), "/>");
  }

  [[nodiscard]] double byte_width() const {
    return 0.94 * sector_width_ / static_cast<double>(hardware_.sector);
  }

  [[nodiscard]] double place_of(std::uint64_t offset) const {
    const auto at =
        std::ranges::lower_bound(sectors_, offset / hardware_.sector) - sectors_.begin();
    return places_[at] * sector_width_ +
           static_cast<double>(offset % hardware_.sector) * byte_width();
  }

  [[nodiscard]] std::string lanes() const {
    const double each = width / static_cast<double>(hardware_.warp);
    std::string text;
    for (std::uint32_t lane = 0; lane < hardware_.warp; ++lane) {
      const auto active = std::ranges::find(access_.example.lanes, lane, &lane_address::lane);
      const bool is_on = active != access_.example.lanes.end();
      text += box(is_on ? "lane" : "lane off", lane * each, 2, 0.8 * each, 9);
      if (!is_on) continue;
      const double half =
          static_cast<double>(std::min<std::size_t>(access_.example.size, hardware_.sector)) / 2;
      text +=
          concat(R"(<path class="wire" d="M)", fixed(margin + (lane + 0.4) * each, 1), " 11L",
                 fixed(margin + place_of(active->offset) + half * byte_width(), 1), R"( 45"/>)");
    }
    return text;
  }

  [[nodiscard]] std::string memory() const {
    std::string text;
    for (const double place : places_)
      text += box("sector", place * sector_width_, 45, 0.94 * sector_width_, 15);
    for (const byte_span& span : access_.example_use) {
      for (std::uint64_t from = span.begin, to = 0; from < span.end; from = to) {
        to = std::min(span.end, (from / hardware_.sector + 1) * hardware_.sector);
        text += box("used", place_of(from), 45, static_cast<double>(to - from) * byte_width(), 15);
      }
    }
    return text;
  }

  const access_report& access_;
  memory_model hardware_;
  std::vector<std::uint64_t> sectors_;
  std::vector<double> places_;  ///< In sectors from the left.
  double sector_width_ = 0;
};

std::string access_html(const access_report& access, memory_model hardware) {
  const std::string facts =
      concat(name_of(access.kind), ' ', element("code", "", escaped(target_of(access))), "<br>",
             element("b", grade(access),
                     concat(access.is_broadcast() ? "" : percent(access.efficiency()) + " used, ",
                            pattern_of(access))),
             "<br>",
             element("span", "dim",
                     concat(fixed(access.sectors_per_request(), 1), " sectors per request, ",
                            counted(access.sampled_requests, "request", "requests"))));
  return element("div", "access",
                 element("div", "facts", facts) + warp_picture(access, hardware).svg()) +
         '\n';
}

std::string line_html(const std::string& number, const std::string& text, bool has_access) {
  return element("div", has_access ? "line hot" : "line",
                 element("span", "", number) + element("pre", "", escaped(text))) +
         '\n';
}

/// The accesses are those of one file.
std::string listing(std::span<const access_report> accesses,
                    const source_lines::numbered_lines& lines, memory_model hardware) {
  constexpr std::size_t before = 4;
  constexpr std::size_t after = 1;
  std::set<std::size_t> shown;
  for (const access_report& each : accesses) {
    shown.insert(each.line);
    for (auto line = lines.lower_bound(each.line - std::min(each.line, before));
         line != lines.end() && line->first <= each.line + after; ++line)
      shown.insert(line->first);
  }
  std::string text;
  for (const std::size_t number : shown) {
    if (!text.empty() && !shown.contains(number - 1)) text += line_html("&#8942;", "", false);
    const auto line = lines.find(number);
    text += line_html(concat(number), line != lines.end() ? line->second : "",
                      !accesses.empty() && accesses[0].line == number);
    for (; !accesses.empty() && accesses[0].line == number; accesses = accesses.subspan(1))
      text += access_html(accesses[0], hardware);
  }
  return element("div", "listing", text);
}

std::string title_of(const kernel_report& kernel) {
  const std::optional<double> share = kernel.is_cut_off ? std::nullopt : kernel.efficiency();
  return escaped(kernel.name) + (share ? ' ' + element("span", "dim", percent(*share)) : "");
}

std::string kernel_html(const kernel_report& kernel, memory_model hardware) {
  std::string text =
      element("h2", "", "Kernel " + title_of(kernel)) + element("p", "dim", sampling_of(kernel));
  for (const std::string& note : kernel.notes) text += element("p", "note", escaped(note));
  for (auto first = kernel.accesses.begin(); first != kernel.accesses.end();) {
    const std::string& file = first->file;
    const auto last = std::find_if(first, kernel.accesses.end(),
                                   [&](const access_report& each) { return each.file != file; });
    text += element("h3", "", escaped(file)) +
            listing({first, last}, kernel.sources->lines(file), hardware);
    first = last;
  }
  return text;
}

std::string code_html(const std::string& code) {
  return code.empty() ? code : element("pre", "", escaped(code));
}

std::string costly_lines_html(const report& all) {
  std::string items;
  for (const costly_line& each : costliest_lines(all)) {
    const access_report& worst = *each.worst;
    items += element("li", "",
                     escaped(concat(worst.file, ':', worst.line, ": ", cost_of(each))) +
                         code_html(worst.source));
  }
  return items.empty() ? items
                       : element("h2", "", "Lines that cost most") + element("ol", "", items);
}

std::string table_html(const table_rows& rows) {
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string cells;
    for (const std::string& cell : row)
      cells += element(text.empty() ? "th" : "td", "", escaped(cell));
    text += element("tr", "", cells);
  }
  return text.empty() ? text : element("table", "", text);
}

std::string times_html(const run_times& times) {
  if (times.seconds == 0) return {};
  return concat(element("h2", "", "Time"), element("p", "", time_summary(times)),
                table_html(kernel_times(times)), table_html(transfer_times(times)));
}

std::string accesses_html(const report& all) {
  if (!all.has_accesses) return {};
  std::string links;
  std::string sections;
  for (std::size_t index = 0; index < all.kernels.size(); ++index) {
    const kernel_report& kernel = all.kernels[index];
    links += concat("<a href=\"#kernel-", index, "\">", title_of(kernel), "</a> ");
    sections += concat("<section id=\"kernel-", index, "\">", kernel_html(kernel, all.hardware),
                       "</section>\n");
  }
  return concat(
      element("h2", "", "Global memory accesses"),
      R"(<p class="dim">Each picture is one warp: <i class="key"></i> bytes used, <i class="key idle"></i> bytes moved for nothing.</p>)",
      element("nav", "", links), '\n', sections);
}

std::string notes_html(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += element("p", "note", escaped(note));
  return text;
}

/// A bar for each candidate, as long as its time.
std::string bars_html(const record_tuning& tuning) {
  std::string rows;
  for (const timed_layout& each : tuning.candidates) {
    const auto index = static_cast<std::size_t>(&each - tuning.candidates.data());
    const double longest =
        seconds_of(std::ranges::max(tuning.candidates, {}, &timed_layout::nanoseconds));
    rows += concat(element("code", "", escaped(each.layout)),
                   "<div class=", index == tuning.best ? R"("bar best")" : R"("bar")",
                   R"( style="width: )", percent(seconds_of(each) / longest), R"("></div>)",
                   element("span", "",
                           concat(in_milliseconds(seconds_of(each)), " ms, ",
                                  index == 0 ? "as it ran" : speed_text(tuning.speed_of(each)))),
                   '\n');
  }
  return element("div", "bars", rows);
}

std::string tuning_html(const report& all) {
  std::string items;
  for (const record_tuning& each : all.tuning) {
    items += element(
        "li", "",
        concat(element("b", "", escaped(verdict_of(each))), ' ', escaped(gain_of(each, all)),
               code_html(code_for(each)), bars_html(each), notes_html(each.notes)));
  }
  return concat(element("h2", "", "Measured gain"),
                items.empty() && all.tuning_notes.empty() ? element("p", "", nothing_to_tune)
                                                          : element("ol", "", items),
                notes_html(all.tuning_notes));
}

std::string advice_html(const std::vector<advice>& advised) {
  if (advised.empty()) return {};
  std::string items;
  for (const advice& each : advised) {
    items +=
        element("li", "",
                concat(element("b", "", escaped(concat(each.record, ": ", each.summary, '.'))), ' ',
                       escaped(each.detail), code_html(code_for(each.layout, each.traits))));
  }
  return element("h2", "", "Advice, by bytes saved") + element("ol", "", items);
}

}  // namespace

std::string as_html(const report& all) {
  return concat(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>clsoa-profile</title>
)",
      element("style", "", report_style), "\n<h1>clsoa-profile</h1>",
      element("p", "dim", escaped(setting_of(all))), notes_html(all.notes),
      all.is_tuned ? tuning_html(all) : advice_html(all.advised), costly_lines_html(all),
      times_html(all.times), '\n', accesses_html(all), "</html>\n");
}

}  // namespace clsoa::profiler
