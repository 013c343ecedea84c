#include "test/tool/confirm/run/machine.h"

namespace leakproof::sandbox {
namespace {

std::string newFolder(const std::string& parent) {
  std::string path = fs::canonical(parent) / "sandbox-test-XXXXXX";
  if (!mkdtemp(path.data())) throw std::runtime_error("cannot make a folder in " + parent);
  return path;
}

} // namespace

Machine::Machine()
    : base(newFolder("/tmp")), home(base + "/home"), temporary(base + "/tmp"),
      project(base + "/my pro'ject, caf\xe9: $1"), elsewhere(newFolder("/var/tmp")) {
  for (const std::string& folder : {home, temporary}) fs::create_directory(folder);
  setVariable("HOME", home);
  setVariable("TMPDIR", temporary);
  for (const char* name : {"XDG_CACHE_HOME", "CXX", "MAKEFLAGS"}) unsetenv(name);
}

Machine::~Machine() {
  instance.reset();
  for (const std::string& left : childrenOf(temporary))
    EXPECT_FALSE(fs::path(left).filename().native().starts_with("leakproof-")) << left;
  for (const std::string& folder : {base, elsewhere}) removeTree(folder);
  clearenv();
  for (const auto& [name, value] : variables_) setVariable(name, value);
}

Sandbox& Machine::sandbox() {
  if (!instance) {
    fs::create_directories(project);
    options.isolation = GetParam();
    options.workingFolder = project;
    instance = orThrow(Sandbox::create(options));
  }
  return *instance;
}

Outcome Machine::run(std::vector<std::string> steps, Job job) {
  job.arguments = std::move(steps);
  return orThrow(sandbox().run(subject(), job));
}

Outcome Machine::runShell(const std::string& script) {
  return orThrow(sandbox().run({.command = {"sh", "-c", script}}, {}));
}

void Machine::put(const std::string& path, const std::string& text) const {
  writeFile(fs::path(project) / path, text);
}

std::map<std::string, std::string> Machine::snapshot() const {
  std::map<std::string, std::string> files;
  for (const std::string& folder : {base, elsewhere})
    walk(folder, [&](const std::string& path, const struct stat& status) {
      if (path.starts_with(temporary + "/leakproof-") || path == home + "/.cache") return false;
      files[path] = S_ISREG(status.st_mode) ? stampOf(status) + readFile(path)
                                            : std::to_string(status.st_mode);
      return true;
    });
  return files;
}

void Machine::setVariable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

Program subject() {
  return {.command = {fs::read_symlink("/proc/self/exe").replace_filename("sandbox_subject")}};
}

std::string isolationName(const testing::TestParamInfo<Isolation>& info) {
  return nameOf(info.param).str();
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != text.npos) << "the text is: " << text;
}

testing::AssertionResult succeeded(const Outcome& outcome) {
  return testing::AssertionResult(outcome.succeeded() && !outcome.deniedWrite)
         << describe(outcome) << "\n"
         << outcome.errorTail;
}

} // namespace leakproof::sandbox
