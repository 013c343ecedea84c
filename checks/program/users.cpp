#include "checks/program/users.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>

namespace leakproof::program {
namespace {

bool hasNearerBody(const std::string& name, const std::string& user, const std::string& definer,
                   Tree& tree) {
  return llvm::any_of(tree.sourcesDefining(name), [&](const std::string& other) {
    const Outline& outline = tree.outline(other);
    return other != definer && llvm::is_contained(outline.bodies, name) &&
           (other == user ||
            (!outline.hasMain && distanceBetween(user, other) < distanceBetween(user, definer)));
  });
}

} // namespace

std::set<std::string> likelyUsers(const std::vector<std::string>& files,
                                  const std::vector<std::string>& candidates, Tree& tree,
                                  Linker& linker) {
  std::map<std::string, std::vector<std::string>> includers, declarers;
  for (const std::string& source : candidates) {
    std::set<std::string> parts = linker.likelyHeaders(source);
    parts.insert(source);
    for (const std::string& part : parts) {
      includers[part].push_back(source);
      for (const std::string& name : tree.outline(part).declared) declarers[name].push_back(source);
    }
  }

  std::set<std::string> users(files.begin(), files.end());
  std::vector<std::string> open = files;
  const auto add = [&](const std::string& user) {
    if (users.insert(user).second && !tree.outline(user).alwaysHasMain) open.push_back(user);
  };
  while (!open.empty()) {
    const std::string file = std::move(open.back());
    open.pop_back();
    llvm::for_each(std::exchange(includers[file], {}), add);
    if (!isSourceName(file)) continue;
    for (const std::string& header : linker.likelyHeaders(file))
      llvm::for_each(std::exchange(includers[header], {}), add);
    for (const std::string& name : tree.outline(file).defined)
      for (const std::string& user : declarers[name])
        if (!users.contains(user) &&
            (linker.areInOneTarget(user, file) || !hasNearerBody(name, user, file, tree)))
          add(user);
  }
  return users;
}

} // namespace leakproof::program
