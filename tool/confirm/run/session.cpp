#include "tool/confirm/run/session.h"

#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace leakproof::sandbox {
namespace {

/// A pipe of which only the last bytes are kept.
class Tail {
public:
  explicit Tail(std::size_t size) : size_(size) {
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC), "cannot make a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  /// Reads once, and closes the pipe at its end.
  void drain() {
    char buffer[1 << 16];
    const ssize_t count = TEMP_FAILURE_RETRY(read(reader.get(), buffer, sizeof buffer));
    if (count <= 0)
      reader = {};
    else
      text_.append(buffer, count);
    if (text_.size() > 2 * size_) text_ = text();
  }

  std::string text() const { return text_.substr(text_.size() - std::min(size_, text_.size())); }

  Descriptor reader;
  Descriptor writer;

private:
  std::size_t size_;
  std::string text_;
};

Descriptor openInput(const std::string& file) {
  if (file.empty())
    return Descriptor(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null"));
  if (fs::exists(file) && !fs::is_regular_file(file))
    throw std::runtime_error("the standard input " + file + " is not a regular file; every " +
                             "trial reads it again, so save it to a file first");
  return Descriptor(checked(open(file.c_str(), O_RDONLY | O_CLOEXEC),
                            ("cannot open the standard input " + file).c_str()));
}

Descriptor inMemory(const std::string& bytes) {
  Descriptor file(checked(memfd_create("orders", MFD_CLOEXEC), "cannot make a memory file"));
  checked(pwrite(file.get(), bytes.data(), bytes.size(), 0), "cannot write a memory file");
  return file;
}

} // namespace

Session runWarden(const std::vector<std::string>& command, const Orders& orders, const Job& job,
                  const Cancellation& everything, int scratchLifeline) {
  Tail output(job.limits.outputTail);
  Tail errors(job.limits.outputTail);
  SocketPair control;
  static_assert(controlDescriptor == 3 && ordersDescriptor == 4 && scratchDescriptor == 5);
  const pid_t warden =
      spawn(command, {openInput(job.stdinFile).get(), output.writer.get(), errors.writer.get(),
                      control.theirs.get(), inMemory(orders.encode()).get(), scratchLifeline});
  output.writer = {};
  errors.writer = {};
  control.theirs = {};

  // The warden reports after the last process has gone, so by then the pipes hold all there is.
  Session session;
  bool cancelled = false;
  std::optional<bool> reported;
  for (;;) {
    const auto unlessCancelled = [&](const Cancellation* cancellation) {
      return pollfd{cancellation && !cancelled ? cancellation->descriptor() : -1, POLLIN, 0};
    };
    pollfd sources[] = {{output.reader.get(), POLLIN, 0},
                        {errors.reader.get(), POLLIN, 0},
                        {reported ? -1 : control.ours.get(), POLLIN, 0},
                        unlessCancelled(&everything),
                        unlessCancelled(job.cancellation)};
    if (TEMP_FAILURE_RETRY(poll(sources, std::size(sources), reported ? 0 : -1)) <= 0) break;
    if (sources[0].revents) output.drain();
    if (sources[1].revents) errors.drain();
    if (sources[2].revents)
      reported = recv(control.ours.get(), &session.report, sizeof(Report), 0) == sizeof(Report);
    if (sources[3].revents || sources[4].revents) {
      cancelled = true;
      shutdown(control.ours.get(), SHUT_WR);
    }
  }
  control.ours = {};
  waitFor(warden);

  session.outputTail = output.text();
  session.errorTail = errors.text();
  if (!reported.value_or(false)) {
    const llvm::StringRef said = llvm::StringRef(session.errorTail).trim();
    throw std::runtime_error(said.empty() ? "the process that supervises the job was killed"
                                          : said.str());
  }
  if (session.report.failure[0] != '\0') throw std::runtime_error(session.report.failure);
  return session;
}

} // namespace leakproof::sandbox
