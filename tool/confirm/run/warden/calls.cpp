#include "tool/confirm/run/warden/calls.h"

#include "tool/confirm/run/descriptor.h"
#include "tool/confirm/run/tree.h"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/socket.h>

#include <algorithm>

namespace leakproof::sandbox {
namespace {

enum class Effect : std::uint8_t { Open, Overwrite, Create, Change, ChangeLink, Replace };
constexpr int none = -1;

/// Which arguments of a call name a target. Without a path, the descriptor is the target.
struct Signature {
  int number;
  Effect effect;
  int descriptor;
  int path;
  int flags = none;
};

// Calls that libseccomp may be too old to name. They have one number on every architecture.
constexpr int fchmodat2Call = 452;
constexpr int setxattratCall = 463;
constexpr int removexattratCall = 466;

constexpr Signature signatures[] = {
    {SCMP_SYS(open), Effect::Open, none, 0, 1},
    {SCMP_SYS(openat), Effect::Open, 0, 1, 2},
    {SCMP_SYS(creat), Effect::Overwrite, none, 0},
    {SCMP_SYS(mkdir), Effect::Create, none, 0},
    {SCMP_SYS(mkdirat), Effect::Create, 0, 1},
    {SCMP_SYS(mknod), Effect::Create, none, 0},
    {SCMP_SYS(mknodat), Effect::Create, 0, 1},
    {SCMP_SYS(link), Effect::Create, none, 1},
    {SCMP_SYS(linkat), Effect::Create, 2, 3},
    {SCMP_SYS(symlink), Effect::Create, none, 1},
    {SCMP_SYS(symlinkat), Effect::Create, 1, 2},
    {SCMP_SYS(unlink), Effect::ChangeLink, none, 0},
    {SCMP_SYS(unlinkat), Effect::ChangeLink, 0, 1},
    {SCMP_SYS(rmdir), Effect::ChangeLink, none, 0},
    {SCMP_SYS(rename), Effect::Change, none, 0},
    {SCMP_SYS(rename), Effect::Replace, none, 1},
    {SCMP_SYS(renameat), Effect::Change, 0, 1},
    {SCMP_SYS(renameat), Effect::Replace, 2, 3},
    {SCMP_SYS(renameat2), Effect::Change, 0, 1},
    {SCMP_SYS(renameat2), Effect::Replace, 2, 3},
    {SCMP_SYS(truncate), Effect::Change, none, 0},
    // Landlock does not cover modes, owners, times and extended attributes.
    {SCMP_SYS(chmod), Effect::Change, none, 0},
    {SCMP_SYS(fchmod), Effect::Change, 0, none},
    {SCMP_SYS(fchmodat), Effect::Change, 0, 1},
    {SCMP_SYS(chown), Effect::Change, none, 0},
    {SCMP_SYS(lchown), Effect::ChangeLink, none, 0},
    {SCMP_SYS(fchown), Effect::Change, 0, none},
    {SCMP_SYS(fchownat), Effect::Change, 0, 1, 4},
    {SCMP_SYS(utime), Effect::Change, none, 0},
    {SCMP_SYS(utimes), Effect::Change, none, 0},
    {SCMP_SYS(futimesat), Effect::Change, 0, 1},
    {SCMP_SYS(utimensat), Effect::Change, 0, 1, 3},
    {SCMP_SYS(setxattr), Effect::Change, none, 0},
    {SCMP_SYS(lsetxattr), Effect::ChangeLink, none, 0},
    {SCMP_SYS(fsetxattr), Effect::Change, 0, none},
    {SCMP_SYS(removexattr), Effect::Change, none, 0},
    {SCMP_SYS(lremovexattr), Effect::ChangeLink, none, 0},
    {SCMP_SYS(fremovexattr), Effect::Change, 0, none},
};

/// Newer ways to do the same. Libraries fall back on the old ones when these seem to be missing.
constexpr int withheld[] = {SCMP_SYS(openat2), SCMP_SYS(io_uring_setup), fchmodat2Call,
                            setxattratCall, removexattratCall};

scmp_arg_cmp hasBits(int argument, scmp_datum_t mask, scmp_datum_t bits) {
  return {static_cast<unsigned>(argument), SCMP_CMP_MASKED_EQ, mask, bits};
}

std::optional<std::string> readPath(const std::string& process, std::uint64_t address) {
  const Descriptor memory(open((process + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
  char text[PATH_MAX + 1] = {};
  if (pread(memory.get(), text, PATH_MAX, static_cast<off_t>(address)) <= 0) return std::nullopt;
  return text;
}

Target targetAt(std::string path, Effect effect, std::uint64_t flags) {
  switch (effect) {
  case Effect::Open: {
    const bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    const bool writes = (flags & (O_WRONLY | O_RDWR | O_TRUNC)) != 0;
    return {std::move(path), !exclusive && !(flags & O_NOFOLLOW), (flags & O_CREAT) != 0,
            writes && !exclusive, (flags & O_TMPFILE) == O_TMPFILE};
  }
  case Effect::Overwrite: return {std::move(path), true, true, true};
  case Effect::Create: return {std::move(path), false, true, false};
  case Effect::Change: return {std::move(path), !(flags & AT_SYMLINK_NOFOLLOW), false, true};
  case Effect::ChangeLink: return {std::move(path), false, false, true};
  case Effect::Replace: break;
  }
  return {std::move(path), false, true, true};
}

} // namespace

int installFilter(const Orders::Settings& settings) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                 seccomp_release);
  const auto check = [](int result) {
    if (result < 0)
      throw std::system_error(-result, std::generic_category(), "cannot install a seccomp filter");
  };
  const auto add = [&](std::uint32_t action, int call, std::vector<scmp_arg_cmp> when = {}) {
    // A negative number stands for a call that this architecture lacks.
    if (call >= 0)
      check(seccomp_rule_add_array(filter.get(), action, call, when.size(), when.data()));
  };
  check(seccomp_attr_set(filter.get(), SCMP_FLTATR_API_SYSRAWRC, 1));
  // Some kernels would otherwise slow the program down with speculation barriers.
  check(seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_SSB, 1));

  for (const Signature& call : signatures) {
    if (call.effect != Effect::Open) {
      add(SCMP_ACT_NOTIFY, call.number);
      continue;
    }
    for (const scmp_datum_t flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC})
      add(SCMP_ACT_NOTIFY, call.number, {hasBits(call.flags, flag, flag)});
  }
  for (const int call : withheld) add(SCMP_ACT_ERRNO(ENOSYS), call);
  if (!settings.allowNetwork) {
    add(SCMP_ACT_NOTIFY, SCMP_SYS(socket));
    // One of a datagram pair can be pointed at any other socket.
    constexpr scmp_datum_t typeBits = 0xf;
    for (const scmp_datum_t type : {SOCK_DGRAM, SOCK_RAW})
      add(SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socketpair), {hasBits(1, typeBits, type)});
  }
  check(seccomp_load(filter.get()));
  return seccomp_notify_fd(filter.get());
}

std::optional<std::vector<Target>> targetsOf(const seccomp_notif& call) {
  const std::string process = "/proc/" + std::to_string(call.pid);
  const auto argument = [&](int index) { return index == none ? 0 : call.data.args[index]; };
  std::vector<Target> targets;
  for (const Signature& signature : signatures) {
    if (signature.number != call.data.nr) continue;
    std::optional<std::string> path = "";
    if (argument(signature.path) != 0) path = readPath(process, argument(signature.path));
    if (!path) return std::nullopt;
    if (!path->starts_with('/')) {
      const int base = signature.descriptor == none
                           ? AT_FDCWD
                           : static_cast<int>(argument(signature.descriptor));
      std::error_code closed;
      const std::string start = fs::read_symlink(
          process + (base == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(base)), closed);
      // A pipe, a socket or a bad descriptor is no file.
      if (!start.starts_with('/')) continue;
      path = path->empty() ? start : start + "/" + *path;
    }
    targets.push_back(targetAt(std::move(*path), signature.effect, argument(signature.flags)));
  }
  // A rename moves a link, not what it points to.
  if (targets.size() == 2) targets.front().followsLink = false;
  return targets;
}

bool isSocketCall(const seccomp_notif& call) { return call.data.nr == SCMP_SYS(socket); }

} // namespace leakproof::sandbox
