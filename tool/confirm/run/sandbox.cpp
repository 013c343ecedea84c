#include "tool/confirm/run/sandbox.h"

#include "tool/confirm/run/scratch.h"
#include "tool/confirm/run/session.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <atomic>

namespace leakproof::sandbox {
namespace {

Isolation isolationOf(Fence fence) {
  if (fence == Fence::Mounts) return Isolation::Bubblewrap;
  return fence == Fence::Landlock ? Isolation::Landlock : Isolation::None;
}

std::vector<Fence> candidates(const SandboxOptions& options, const std::string& workingFolder) {
  if (options.isolation == Isolation::None) return {Fence::CopyOnWrite, Fence::None};
  if (options.isolation)
    return {options.isolation == Isolation::Landlock ? Fence::Landlock : Fence::Mounts};
  if (suitsOverlay(workingFolder)) return {Fence::Mounts, Fence::Landlock};
  return {Fence::Landlock, Fence::Mounts};
}

std::vector<std::string> pathsIn(llvm::StringRef list) {
  llvm::SetVector<llvm::StringRef> paths;
  for (const llvm::StringRef path : llvm::split(list, '\0'))
    if (!path.empty()) paths.insert(after(copyMarker, path));
  return {paths.begin(), paths.end()};
}

/// Standard input is opened outside the view.
Job withInputReplaced(const Job& job, const std::string& channel) {
  Job result{.stdinFile = job.stdinFile, .limits = job.limits, .cancellation = job.cancellation};
  for (const auto& [path, text] : job.files)
    if (std::error_code absent; fs::equivalent(path, job.stdinFile, absent))
      writeFile(result.stdinFile = channel + "/stdin", text);
  return result;
}

void prepend(Environment& environment, const std::string& name, const std::string& item) {
  std::string& list = environment[name];
  list = list.empty() ? item : item + ":" + list;
}

/// LD_PRELOAD cannot hold a space or a colon, so it names links in the channel.
void addPreloads(const Program& program, Launch& launch) {
  if (program.preload.empty()) return;
  for (std::size_t index = program.preload.size(); index-- > 0;) {
    const std::string link = launch.orders.channel + "/preload-" + std::to_string(index) + ".so";
    fs::create_symlink(program.preload[index], link);
    prepend(launch.environment, "LD_PRELOAD", link);
  }
  // AddressSanitizer refuses to start unless it is the first library.
  prepend(launch.environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

} // namespace

struct Sandbox::State {
  std::string workingFolder;
  bool allowNetwork = false;
  Fence fence = Fence::None;
  std::string warden = helperFile(wardenName);
  ScratchFolder scratch;
  std::unique_ptr<Views> views;
  Cancellation cancellation;
  std::atomic<unsigned> jobs = 0;

  /// Throws the reason if `candidate` does not work here.
  void adopt(Fence candidate) {
    fence = candidate;
    views = fence == Fence::Mounts
                ? mountedViews(workingFolder)
                : copiedViews(workingFolder, scratch.path(), fence == Fence::None);
    const Outcome outcome = run({.command = {"/bin/sh", "-c", ": > /dev/null"}}, {});
    if (!outcome.succeeded()) throw std::runtime_error("a test program " + describe(outcome));
  }

  Launch prepare(const Program& program, const Job& job, const std::string& channel) {
    Launch launch;
    Orders& orders = launch.orders;
    orders.settings = {fence, allowNetwork || fence == Fence::CopyOnWrite, job.limits};
    orders.directory = job.directory.empty() ? workingFolder : job.directory;
    orders.channel = channel;
    orders.command = program.command;
    orders.command.insert(orders.command.end(), job.arguments.begin(), job.arguments.end());
    if (orders.command.empty()) throw std::runtime_error("there is no command to run");

    Environment& environment = launch.environment;
    for (auto& [name, value] : variables()) environment.emplace(std::move(name), std::move(value));
    views->enter(program, job, launch);
    environment["PWD"] = orders.directory;
    for (const Environment* overrides : {&program.environment, &job.environment})
      for (const auto& [name, value] : *overrides) environment[name] = value;
    writeFile(environment[inputVariable] = channel + "/input", job.input);
    writeFile(environment[recordsVariable] = orders.recordsFile(), "");
    if (job.listsReads) writeFile(environment[readsVariable] = channel + "/reads", "");
    addPreloads(program, launch);
    for (const auto& [name, value] : environment) orders.environment.push_back(name + "=" + value);
    return launch;
  }

  /// A folder that another program removes between its listing and its mount stops bubblewrap
  /// before the job has started. The next attempt lists the folders anew.
  Outcome run(const Program& program, const Job& job) {
    constexpr int mostAttempts = 4;
    for (int attempt = 1;; ++attempt) {
      try {
        return runOnce(program, job);
      } catch (const std::runtime_error& error) {
        if (attempt == mostAttempts || !std::string_view(error.what()).starts_with("bwrap: "))
          throw;
      }
    }
  }

  Outcome runOnce(const Program& program, const Job& job) {
    if (cancellation.cancelled() || (job.cancellation && job.cancellation->cancelled()))
      return {.ending = Ending::Cancelled};
    const std::string channel = scratch.path() + "/job-" + std::to_string(++jobs);
    const auto removeChannel = llvm::make_scope_exit([&] { removeTree(channel); });
    Launch launch = prepare(program, job, channel);
    launch.wrapper.push_back(warden);
    Session session = runWarden(launch.wrapper, launch.orders, withInputReplaced(job, channel),
                                cancellation, scratch.lifeline());
    const Report& report = session.report;
    if (launch.release) launch.release(report.wrote);

    Outcome outcome{.ending = report.ending,
                    .code = report.code,
                    .wallTime = report.wallTime,
                    .peakMemory = report.peakMemory,
                    .peakDisk = report.peakDisk,
                    .outputTail = std::move(session.outputTail),
                    .errorTail = std::move(session.errorTail),
                    .deniedNetwork = report.deniedNetwork};
    if (report.deniedWrite[0] != '\0') outcome.deniedWrite = after(copyMarker, report.deniedWrite);
    if (job.listsReads) outcome.reads = pathsIn(readFile(channel + "/reads"));
    const std::string records = launch.orders.recordsFile();
    if (fs::is_regular_file(fs::symlink_status(records))) {
      if (fs::file_size(records) > job.limits.records) fs::resize_file(records, job.limits.records);
      outcome.records = readFile(records);
    }
    return outcome;
  }
};

llvm::StringRef nameOf(Isolation isolation) {
  if (isolation == Isolation::Bubblewrap) return "bubblewrap";
  return isolation == Isolation::Landlock ? "landlock" : "none";
}

llvm::Expected<std::unique_ptr<Sandbox>> Sandbox::create(const SandboxOptions& options) {
  return asExpected([&] {
    const std::string folder = options.workingFolder.empty() ? "." : options.workingFolder;
    if (!fs::is_directory(folder))
      throw std::runtime_error("the working folder " + folder + " does not exist");
    auto state = std::make_unique<State>();
    state->workingFolder = fs::canonical(folder);
    state->allowNetwork = options.allowNetwork;

    std::string reasons;
    for (const Fence candidate : candidates(options, state->workingFolder)) {
      try {
        state->adopt(candidate);
        return std::unique_ptr<Sandbox>(new Sandbox(std::move(state)));
      } catch (const std::runtime_error& error) {
        reasons += "  " + nameOf(isolationOf(candidate)).str() + ": " + error.what() + "\n";
      }
    }
    const std::string refusal =
        "the program cannot be isolated here, so it was not run\n" + reasons;
    if (options.isolation == Isolation::None)
      throw std::runtime_error(llvm::StringRef(refusal).rtrim().str());
    throw std::runtime_error(
        refusal +
        "install bubblewrap 0.11 or later and allow user namespaces, or use Linux 5.13 or later "
        "with Landlock enabled; in a disposable container, pass --isolation none");
  });
}

Sandbox::Sandbox(std::unique_ptr<State> state) : state_(std::move(state)) {}
Sandbox::~Sandbox() = default;

llvm::Expected<Outcome> Sandbox::run(const Program& program, const Job& job) {
  return asExpected([&] { return state_->run(program, job); });
}

void Sandbox::cancel() const { state_->cancellation.cancel(); }
Isolation Sandbox::isolation() const { return isolationOf(state_->fence); }
bool Sandbox::copiesOnWrite() const { return state_->fence != Fence::None; }
const std::string& Sandbox::workingFolder() const { return state_->workingFolder; }

} // namespace leakproof::sandbox
