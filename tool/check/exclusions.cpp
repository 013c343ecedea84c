#include "tool/check/exclusions.h"

#include "checks/program/paths.h"

#include <llvm/ADT/StringRef.h>

#include <fnmatch.h>

namespace leakproof::tool {

bool matchesExclusion(const std::string& pattern, const std::string& file) {
  // An unset variable in a script must not switch the gate off.
  if (pattern.empty()) return false;
  if (program::isInside(file, program::canonicalPath(pattern))) return true;
  llvm::StringRef glob = llvm::StringRef(pattern).rtrim('/');
  const bool atAnyDepth = !glob.contains('/') || glob.consume_front("**/");
  glob.consume_front("./");
  const std::string path = glob.starts_with('/') ? file : program::displayPath(file);
  for (llvm::StringRef rest = path; !rest.empty(); rest = rest.split('/').second) {
    if (fnmatch(glob.str().c_str(), rest.data(), FNM_LEADING_DIR) == 0) return true;
    if (!atAnyDepth) break;
  }
  return false;
}

} // namespace leakproof::tool
