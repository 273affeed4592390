// Built with _GLIBCXX_DEBUG, which changes std::vector, against the library as it is usually built.

#include "expect.hpp"

#include <clsoa/clsoa.hpp>
#include <clsoa/profile.hpp>

#include <algorithm>
#include <vector>

struct Score {
  int team, points;
  friend bool operator==(const Score&, const Score&) = default;
};

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<Score> scores{{1, 5}, {2, 9}, {1, 7}};
  clsoa::struct_of_arrays<Score> columns(scores.size());
  columns.upload(scores, {&Score::team, &Score::points});
  clsoa::for_each(columns, "r.points = r.points * times + bonus;", clsoa::arg("times", 2),
                  clsoa::arg("bonus", 1));
  clsoa::sort(columns, &Score::team, clsoa::computed<int>("r.points * way", clsoa::arg("way", -1)));
  columns.download(scores);
  expect(scores == std::vector<Score>{{1, 15}, {1, 11}, {2, 19}}, "algorithms get their values");

  const clsoa::profile_report report = clsoa::profile();
  expect(report.devices == std::vector{clsoa::default_queue().device_name()},
         "the profile names the device");
  expect(report.containers.size() == 1 && report.containers[0].record == "Score" &&
             std::ranges::any_of(report.containers[0].transfers, &clsoa::transfer_profile::upload),
         "the profile has the upload");
  const std::string text = to_string(report);
  expect(text.find("(Score)") != std::string::npos &&
             text.find(report.kernels.at(0).name) != std::string::npos,
         "the tables name the record and the kernels");
}
