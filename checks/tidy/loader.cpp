// The file that users give to -load. It needs no symbol of LLVM's, so any clang-tidy can load it,
// and it loads in turn the checks that were built for that clang-tidy's version.
#include "checks/tidy/host_version.h"

#include <filesystem>
#include <set>

namespace leakproof::tidy {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view stem = "checks-llvm";

std::string versionsIn(const fs::path& folder) {
  std::set<std::string> versions;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    if (const std::string name = entry.path().stem(); name.starts_with(stem))
      versions.insert(name.substr(stem.size()));
  std::string list;
  for (const std::string& version : versions) list += (list.empty() ? "" : ", ") + version;
  return list.empty() ? "none" : list;
}

[[gnu::constructor]] void loadChecks() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&loadChecks), &self);
  std::error_code error;
  const fs::path folder = fs::canonical(self.dli_fname, error).parent_path();
  const int version = hostVersion();
  if (version == 0) refuseHost("this clang-tidy does not export Clang's symbols to plugins");
  const fs::path checks = folder / (std::string(stem) + std::to_string(version) + ".so");
  if (!fs::exists(checks, error))
    refuseHost("this is clang-tidy " + std::to_string(version) +
               ", and the plugin was built for LLVM " + versionsIn(folder));
  if (!dlopen(checks.c_str(), RTLD_NOW)) refuseHost(dlerror());
}

} // namespace
} // namespace leakproof::tidy
