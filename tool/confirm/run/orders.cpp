#include "tool/confirm/run/orders.h"

#include "tool/confirm/run/fields.h"
#include "tool/confirm/run/tree.h"

#include <array>
#include <cstring>

namespace leakproof::sandbox {
namespace {

constexpr std::array lists = {&Orders::command, &Orders::environment, &Orders::writable,
                              &Orders::measured};

} // namespace

std::string Orders::encode() const {
  std::string bytes(reinterpret_cast<const char*>(&settings), sizeof settings);
  putField(bytes, directory);
  putField(bytes, channel);
  for (const auto list : lists) putList(bytes, this->*list);
  return bytes;
}

Orders Orders::decode(std::string_view bytes) {
  Orders orders;
  FieldReader reader(bytes.substr(sizeof(Settings)));
  std::memcpy(&orders.settings, bytes.data(), sizeof(Settings));
  orders.directory = reader.field();
  orders.channel = reader.field();
  for (const auto list : lists) orders.*list = reader.list();
  return orders;
}

std::vector<std::string> gpuDevices() {
  std::vector<std::string> devices = childrenOf("/dev");
  std::erase_if(devices, [](const std::string& path) {
    return !path.starts_with("/dev/nvidia") && path != "/dev/dri" && path != "/dev/kfd";
  });
  return devices;
}

std::vector<char*> nullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace leakproof::sandbox
