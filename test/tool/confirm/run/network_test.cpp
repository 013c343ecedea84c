// Mock servers on loopback and on Unix sockets: a trial reaches them only with --allow-network.
#include "test/tool/confirm/run/machine.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace leakproof::sandbox {
namespace {

struct Server {
  Descriptor socket;
  /// The subject's steps that reach it.
  std::vector<std::string> steps;

  bool wasReached(int milliseconds) const {
    pollfd waiting{socket.get(), POLLIN, 0};
    return poll(&waiting, 1, milliseconds) > 0;
  }
};

template <typename Address>
Descriptor serve(int family, int type, Address& address) {
  Descriptor server(checked(socket(family, type | SOCK_CLOEXEC, 0), "socket"));
  socklen_t size = sizeof address;
  checked(bind(server.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(getsockname(server.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  if (type == SOCK_STREAM) checked(listen(server.get(), 1), "listen");
  return server;
}

Server onLoopback(const std::string& step, int type) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return {serve(AF_INET, type, address), {step, std::to_string(ntohs(address.sin_port))}};
}

/// A name that starts with @ is abstract.
Server onUnixSocket(const std::string& step, int type, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  if (name.starts_with('@')) address.sun_path[0] = '\0';
  return {serve(AF_UNIX, type, address), {step, name}};
}

class Network : public Machine {
protected:
  std::array<Server, 5> servers = {onLoopback("tcp", SOCK_STREAM), onLoopback("udp", SOCK_DGRAM),
                                   onUnixSocket("unix", SOCK_STREAM, elsewhere + "/stream"),
                                   onUnixSocket("unix", SOCK_STREAM, "@" + elsewhere),
                                   onUnixSocket("unix-pair", SOCK_DGRAM, elsewhere + "/datagram")};
};

TEST_P(Network, IsOutOfReach) {
  for (const Server& server : servers) {
    const Outcome outcome = run(server.steps);
    EXPECT_EQ(outcome.ending, Ending::Exited);
    EXPECT_FALSE(server.wasReached(0)) << server.steps[0] << " " << server.steps[1];
  }
  EXPECT_TRUE(contains(describe(run(servers[0].steps)), "--allow-network"));
}

TEST_P(Network, IsOpenOnRequest) {
  options.allowNetwork = true;
  for (const Server& server : servers) {
    EXPECT_TRUE(succeeded(run(server.steps)));
    EXPECT_TRUE(server.wasReached(5000)) << server.steps[0] << " " << server.steps[1];
  }
  EXPECT_TRUE(run({"save", elsewhere + "/model.bin"}).deniedWrite);
}

INSTANTIATE_TEST_SUITE_P(Under, Network,
                         testing::Values(Isolation::Bubblewrap, Isolation::Landlock),
                         isolationName);

} // namespace
} // namespace leakproof::sandbox
