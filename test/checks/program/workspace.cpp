#include "test/checks/program/workspace.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace leakproof::testing {

namespace fs = std::filesystem;

Strings Output::findings() const {
  Strings found;
  std::istringstream lines(out);
  const std::string here = fs::current_path().string() + "/";
  for (std::string line; std::getline(lines, line);) {
    const std::string mark = " [leakproof-";
    const std::size_t name = line.rfind(mark);
    if (name == std::string::npos) continue;
    const std::size_t first = line.starts_with(here) ? here.size() : 0;
    const std::size_t column = line.find(':', line.find(':') + 1);
    const std::string check = line.substr(name + mark.size());
    found.push_back(line.substr(first, column - first) + " " +
                    check.substr(0, check.find_first_of(",]")));
  }
  std::sort(found.begin(), found.end());
  return found;
}

void Workspace::SetUp() {
  std::string pattern = fs::temp_directory_path() / "leakproof test XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  home_ = fs::canonical(pattern);
  root = home_ / "project";
  cache = home_ / "cache";
  fs::create_directories(root + "/.git");
  previous_ = fs::current_path();
  fs::current_path(root);
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
}

void Workspace::TearDown() {
  fs::current_path(previous_);
  fs::remove_all(home_);
}

void Workspace::put(const std::string& path, const std::string& text) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

std::string Workspace::contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void Workspace::edit(const std::string& path, const std::string& from, const std::string& to) {
  std::string text = contents(path);
  const std::size_t at = text.find(from);
  ASSERT_NE(at, std::string::npos) << from;
  put(path, text.replace(at, from.size(), to));
}

void Workspace::putDatabase(const std::string& path, const Strings& entries) const {
  std::string text;
  for (const std::string& entry : entries)
    text += std::string(text.empty() ? "[" : ",") + R"({"directory": ")" + root +
            R"(", "file": ")" + entry.substr(0, entry.find(' ')) + R"(", "command": "g++ -c )" +
            entry + "\"}";
  put(path, text + "]");
}

std::vector<fs::path> Workspace::cacheEntries() const {
  std::vector<fs::path> files;
  if (fs::exists(cache))
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache))
      if (entry.is_regular_file()) files.push_back(entry);
  std::sort(files.begin(), files.end());
  return files;
}

Output Workspace::run(const std::string& command) const {
  const std::string out = home_ / "out";
  const std::string err = home_ / "err";
  const std::string line = "PATH='" LEAKPROOF_BIN "':$PATH; (" + command + "\n) </dev/null >'" +
                           out + "' 2>'" + err + "'";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), contents(out), contents(err)};
}

void Workspace::putProgram(const std::string& folder) {
  fs::create_directories(folder);
  fs::copy(LEAKPROOF_SCALED, folder, fs::copy_options::recursive);
}

std::string Workspace::wholeProgram() {
  std::string text;
  for (const char* file : {"/include/table.h", "/src/load.cpp", "/src/prepare.cpp", "/main.cpp"}) {
    const std::string part = contents(LEAKPROOF_SCALED + std::string(file));
    text += part.substr(part.find('\n') + 1);
  }
  return text;
}

} // namespace leakproof::testing
