// What leakproof and the warden, the small program that supervises one job, say to each other.
#pragma once

#include "tool/confirm/run/job.h"

#include <climits>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// The warden's end of a socket. It ends the job when the other end closes, as it does when
/// leakproof dies, and sends its `Report` there.
inline constexpr int controlDescriptor = 3;
/// Holds the `Orders`.
inline constexpr int ordersDescriptor = 4;
/// Keeps the scratch folder from being removed until the warden is done.
inline constexpr int scratchDescriptor = 5;

/// What keeps the job from writing: nothing, read-only mounts, or Landlock. `CopyOnWrite` forbids
/// nothing either, but a stand-in becomes a copy before it is written to.
enum class Fence : std::uint8_t { None, CopyOnWrite, Mounts, Landlock };

struct Orders {
  struct Settings {
    Fence fence = Fence::None;
    bool allowNetwork = false;
    Limits limits;
  } settings;
  std::string directory;
  /// The folder with the probes' input and records.
  std::string channel;
  std::vector<std::string> command;
  std::vector<std::string> environment;
  /// Where Landlock lets the job write, besides `channel`.
  std::vector<std::string> writable;
  /// What counts towards the disk limit: file systems behind `Fence::Mounts`, else folders.
  std::vector<std::string> measured;

  std::string recordsFile() const { return channel + "/records"; }
  std::string encode() const;
  static Orders decode(std::string_view bytes);
};

/// Sent as it lies in memory: both sides come from one build.
struct Report {
  Ending ending = Ending::Exited;
  int code = 0;
  Seconds wallTime{0};
  std::uint64_t peakMemory = 0;
  std::uint64_t peakDisk = 0;
  /// False only if it is known that the job left its private folders alone.
  bool wrote = true;
  bool deniedNetwork = false;
  char deniedWrite[PATH_MAX] = {};
  /// Why the program could not be started.
  char failure[PATH_MAX] = {};
};

/// The GPU devices that exist here, which a job may use.
std::vector<std::string> gpuDevices();

/// The form that `exec` takes. It points into `strings`.
std::vector<char*> nullTerminated(const std::vector<std::string>& strings);

} // namespace leakproof::sandbox
