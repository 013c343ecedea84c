// What the sandbox is asked to run, and what it reports.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// Variables that are set on top of leakproof's own environment.
using Environment = std::map<std::string, std::string>;
using Seconds = std::chrono::duration<double>;

/// Names the file that holds `Job::input`.
inline constexpr const char* inputVariable = "LEAKPROOF_INPUT";
/// Names an existing, empty file that becomes `Outcome::records`. Open it with O_APPEND and write
/// each record in one call, so that threads and forked processes do not interleave.
inline constexpr const char* recordsVariable = "LEAKPROOF_RECORDS";
/// With `Job::listsReads`, names a file to which the paths that the job reads are appended, each
/// with a zero byte after it.
inline constexpr const char* readsVariable = "LEAKPROOF_READS";

/// Something runnable: the result of `build`, or just a command.
struct Program {
  /// The executable and its first arguments. A name without a slash is looked up in PATH.
  std::vector<std::string> command;
  Environment environment;
  /// Shared libraries for LD_PRELOAD. Unlike in that variable, any path will do.
  std::vector<std::string> preload;
  /// Files that a build made: the program sees `layer`/a/b in place of /a/b.
  std::string layer;
  /// Folders that get a private view besides the working folder, such as a build folder.
  std::vector<std::string> folders;
  /// Keeps the program's files on disk while any copy of this value lives.
  std::shared_ptr<void> lease;
};

/// A command line for the shell, to which a job's arguments are appended.
std::vector<std::string> shellCommand(const std::string& line);

/// Stops the jobs that refer to it, running or yet to start. It cannot be reset.
class Cancellation {
public:
  Cancellation();
  ~Cancellation();
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;

  /// May be called from any thread, and from a signal handler.
  void cancel() const;
  bool cancelled() const;
  /// Becomes readable on cancellation.
  int descriptor() const { return event_; }

private:
  int event_;
};

/// Sizes are in bytes. Zero means no limit on time, memory or disk.
struct Limits {
  Seconds time{0};
  /// Resident memory of all the job's processes together.
  std::uint64_t memory = 0;
  /// What the job may add to its private folders.
  std::uint64_t disk = std::uint64_t{4} << 30;
  std::uint64_t records = std::uint64_t{1} << 30;
  /// How much of the end of each output stream is kept. More is read and dropped.
  std::size_t outputTail = 16 << 10;
};

/// One run of a program: a trial, or a step of a build.
struct Job {
  /// Appended to `Program::command`.
  std::vector<std::string> arguments;
  /// Wins over `Program::environment`.
  Environment environment;
  /// A regular file for standard input, which is otherwise empty.
  std::string stdinFile;
  /// Bytes for the probes: see `inputVariable`.
  std::string input;
  /// What the job finds in these files, in place of the user's text. Each path is absolute, and no
  /// folder in it is a link.
  std::map<std::string, std::string> files;
  /// See `readsVariable`.
  bool listsReads = false;
  Limits limits;
  const Cancellation* cancellation = nullptr;

  /// For builds: start in this real folder. The job then has no view of the working folder.
  std::string directory;
  /// For builds: folders of leakproof's own in which the job's writes last.
  std::vector<std::string> outputFolders;
};

enum class Ending : std::uint8_t {
  Exited,
  Signalled,
  TimeLimit,
  MemoryLimit,
  DiskLimit,
  RecordLimit,
  Cancelled
};

struct Outcome {
  Ending ending = Ending::Exited;
  /// The exit status after `Exited`, the signal after `Signalled`.
  int code = 0;
  /// From the start of the program to its end, without the sandbox's set-up.
  Seconds wallTime{0};
  std::uint64_t peakMemory = 0;
  /// Measured only under a limit on it.
  std::uint64_t peakDisk = 0;
  /// What the probes wrote, however the job ended. The last record may be cut short.
  std::string records;
  std::string outputTail;
  std::string errorTail;
  /// The user's own paths of what was listed as read, in order, each once.
  std::vector<std::string> reads;
  /// The first path that the job was kept from changing. The program may have gone on to read a
  /// stale file, so nothing may be concluded from such a trial.
  std::optional<std::string> deniedWrite;
  /// The job asked for an Internet socket while the network was off.
  bool deniedNetwork = false;

  bool succeeded() const { return ending == Ending::Exited && code == 0; }
};

/// How the job ended, to follow "the program ": "exited with status 3", "ran out of time after
/// 2.0 s". Mentions a denied write or network access.
std::string describe(const Outcome& outcome);

} // namespace leakproof::sandbox
