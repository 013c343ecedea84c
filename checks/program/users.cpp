#include "checks/program/users.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>

namespace leakproof::program {
namespace {

bool hasNearerBody(const std::string& name, const std::string& declarer, const std::string& definer,
                   Tree& tree) {
  const auto hasBody = [&](auto& file) {
    return llvm::is_contained(tree.outline(file).bodies, name);
  };
  return hasBody(declarer) ||
         llvm::any_of(tree.sourcesDefining(name), [&](const std::string& other) {
           return distanceBetween(declarer, other) < distanceBetween(declarer, definer) &&
                  hasBody(other) && !tree.outline(other).hasMain;
         });
}

} // namespace

std::set<std::string> likelyUsers(const std::vector<std::string>& files,
                                  const std::vector<std::string>& candidates, Tree& tree,
                                  Linker& linker) {
  // A source counts as including itself.
  std::map<std::string, std::vector<std::string>> includers, declarers;
  for (const std::string& source : candidates) {
    includers[source].push_back(source);
    for (const std::string& header : linker.likelyHeaders(source))
      includers[header].push_back(source);
  }
  for (const auto& [file, sources] : includers)
    for (const std::string& name : tree.outline(file).declared) declarers[name].push_back(file);

  std::set<std::string> users(files.begin(), files.end());
  std::vector<std::string> open = files;
  const auto addIncludersOf = [&](const std::string& file) {
    for (const std::string& user : std::exchange(includers[file], {}))
      if (users.insert(user).second && !tree.outline(user).alwaysHasMain) open.push_back(user);
  };
  while (!open.empty()) {
    const std::string file = std::move(open.back());
    open.pop_back();
    addIncludersOf(file);
    if (!isSourceName(file)) continue;
    const std::vector<std::string>& defined = tree.outline(file).defined;
    for (const std::string& header : linker.likelyHeaders(file)) {
      const auto isNamed = [&](const std::string& name) { return tree.outline(header).has(name); };
      if (defined.empty() || llvm::any_of(defined, isNamed)) addIncludersOf(header);
    }
    for (const std::string& name : defined)
      for (const std::string& declarer : declarers[name])
        if (!includers[declarer].empty() &&
            (!hasNearerBody(name, declarer, file, tree) ||
             (isSourceName(declarer) && linker.areInOneTarget(declarer, file))))
          addIncludersOf(declarer);
  }
  return users;
}

} // namespace leakproof::program
