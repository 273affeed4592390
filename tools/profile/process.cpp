#include "process.hpp"

#include "runtime/environment.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clsoa::profiler {
namespace {

using namespace detail;
namespace fs = std::filesystem;

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (std::string& each : strings) result.push_back(each.data());
  result.push_back(nullptr);
  return result;
}

std::vector<std::string> environment_for(const command& what) {
  std::vector<std::string> result;
  for (char** each = environ; *each != nullptr; ++each) result.emplace_back(*each);
  for (const auto& [name, value] : what.variables) {
    const std::string start = name + '=';
    std::erase_if(result, [&](const std::string& each) { return each.starts_with(start); });
    result.push_back(start + value);
  }
  return result;
}

}  // namespace

std::optional<std::string> run(const command& what) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const scope_exit destroying([&] { posix_spawn_file_actions_destroy(&actions); });
  if (!what.error_file.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, what.error_file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  // Ctrl-C ends the child alone, so that what it did is still reported, and its files are removed.
  const auto previous = std::signal(SIGINT, [](int /*signal*/) {});
  const scope_exit restoring([&] { (void)std::signal(SIGINT, previous); });

  std::vector<std::string> words = what.words;
  std::vector<std::string> variables = environment_for(what);
  (void)std::fflush(nullptr);
  pid_t child = 0;
  if (const int failure = posix_spawnp(&child, words[0].c_str(), &actions, nullptr,
                                       c_strings(words).data(), c_strings(variables).data())) {
    throw error(
        concat("cannot run ", in_quotes(words[0]), ": ", std::generic_category().message(failure)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status))
    return concat("was ended by signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ')');
  if (WEXITSTATUS(status) != 0) return concat("exited with status ", WEXITSTATUS(status));
  return std::nullopt;
}

std::optional<fs::path> find_program(const std::string& word) {
  const auto can_run = [](const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
  };
  if (word.find('/') != std::string::npos)
    return can_run(word) ? std::optional<fs::path>(word) : std::nullopt;
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (can_run(fs::path(folder) / word)) return fs::path(folder) / word;
  }
  return std::nullopt;
}

scratch_folder::scratch_folder() {
  const std::string chosen = environment("TMPDIR");
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  std::string pattern = parent / "clsoa-profile-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    const std::string reason = std::generic_category().message(errno);
    throw error(concat("cannot make a folder in ", in_quotes(parent.string()), ": ", reason,
                       "; TMPDIR chooses the place"));
  }
  path_ = pattern;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<std::string> scratch_folder::files() const {
  std::vector<std::string> result;
  for (const fs::directory_entry& each : fs::directory_iterator(path_))
    result.push_back(each.path());
  std::ranges::sort(result);
  return result;
}

}  // namespace clsoa::profiler
