#include "tool/confirm/run/warden/landlock.h"

#include "tool/confirm/run/descriptor.h"
#include "tool/confirm/run/tree.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

namespace leakproof::sandbox {
namespace {

// From versions 2, 3 and 6 of the kernel's interface, which the system's headers may predate.
constexpr std::uint64_t accessRefer = 1U << 13;
constexpr std::uint64_t accessTruncate = 1U << 14;
constexpr std::uint64_t scopeSignal = 1U << 1;
struct Ruleset {
  std::uint64_t handledFiles = 0;
  std::uint64_t handledNetwork = 0;
  std::uint64_t scoped = 0;
};

constexpr std::uint64_t accessFolder =
    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
    LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM;

} // namespace

void restrictWithLandlock(const Orders& orders) {
  const long version =
      checked(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION),
              "the kernel does not offer Landlock");
  const std::uint64_t accessFile =
      LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? accessTruncate : 0);
  const Ruleset handled{.handledFiles =
                            accessFile | accessFolder | (version >= 2 ? accessRefer : 0),
                        .scoped = version >= 6 ? scopeSignal : 0};
  const Descriptor ruleset(
      static_cast<int>(checked(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                               "cannot set up Landlock")));

  const auto allow = [&](const std::string& path, std::uint64_t access) {
    const Descriptor opened(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!opened) return;
    const landlock_path_beneath_attr rule{.allowed_access = access, .parent_fd = opened.get()};
    checked(syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
            "cannot add a Landlock rule");
  };
  for (const std::string& folder : orders.writable) allow(folder, handled.handledFiles);
  allow(orders.channel, handled.handledFiles);
  // The guard narrows this to the files that the job itself creates.
  allow("/dev/shm", handled.handledFiles);
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full"}) allow(device, accessFile);
  for (const std::string& device : gpuDevices()) allow(device, accessFile);
  checked(syscall(SYS_landlock_restrict_self, ruleset.get(), 0), "cannot enter Landlock");
}

} // namespace leakproof::sandbox
