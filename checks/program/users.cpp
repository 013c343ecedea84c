#include "checks/program/users.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>

namespace leakproof::program {
namespace {

class Users {
public:
  Users(Tree& tree, Linker& linker) : tree_(tree), linker_(linker) {}

  std::set<std::string> of(const std::vector<std::string>& files) && {
    users_ = {files.begin(), files.end()};
    for (open_ = files; !open_.empty();) {
      const std::string file = std::move(open_.back());
      open_.pop_back();
      addIncludersOf(file);
      if (isSourceName(file)) addCallersOf(file);
    }
    return std::move(users_);
  }

private:
  /// A source counts as including itself. Names lead to the sources, and their plans decide.
  void addIncludersOf(const std::string& file) {
    if (!done_.insert(file).second) return;
    std::set<std::string> seen{file};
    for (std::vector<std::string> above{file}; !above.empty();) {
      const std::string next = std::move(above.back());
      above.pop_back();
      if (isSourceName(next) && (next == file || linker_.likelyHeaders(next).contains(file)) &&
          users_.insert(next).second && !tree_.outline(next).alwaysHasMain)
        open_.push_back(next);
      for (std::string& includer : tree_.includersOf(next, tree_.all()))
        if (seen.insert(includer).second) above.push_back(std::move(includer));
    }
  }

  void addCallersOf(const std::string& source) {
    const std::vector<std::string>& defined = tree_.outline(source).defined;
    for (const std::string& header : linker_.likelyHeaders(source)) {
      const auto isNamed = [&](const std::string& name) { return tree_.outline(header).has(name); };
      if (defined.empty() || llvm::any_of(defined, isNamed)) addIncludersOf(header);
    }
    for (const std::string& name : defined)
      for (const std::string& declarer : declarersOf(name))
        if (!done_.contains(declarer) &&
            (!hasNearerBody(name, declarer, source) ||
             (isSourceName(declarer) && linker_.areInOneTarget(declarer, source))))
          addIncludersOf(declarer);
  }

  const std::vector<std::string>& declarersOf(const std::string& name) {
    return declarers_.get(name, [&] {
      std::vector<std::string> files = tree_.mentioning(name, "", tree_.all());
      std::erase_if(files, [&](const std::string& file) {
        return !llvm::is_contained(tree_.outline(file).declared, name);
      });
      return files;
    });
  }

  bool hasNearerBody(const std::string& name, const std::string& declarer,
                     const std::string& definer) {
    const auto hasBody = [&](auto& file) {
      return llvm::is_contained(tree_.outline(file).bodies, name);
    };
    const auto& others =
        definers_.get(name, [&] { return tree_.sourcesDefining(name, "", tree_.all()); });
    return hasBody(declarer) || llvm::any_of(others, [&](const std::string& other) {
             return distanceBetween(declarer, other) < distanceBetween(declarer, definer) &&
                    hasBody(other) && !tree_.outline(other).hasMain;
           });
  }

  Tree& tree_;
  Linker& linker_;
  std::set<std::string> users_, done_;
  std::vector<std::string> open_;
  Memo<std::string, std::vector<std::string>> declarers_, definers_;
};

} // namespace

std::set<std::string> likelyUsers(const std::vector<std::string>& files, Tree& tree,
                                  Linker& linker) {
  return Users(tree, linker).of(files);
}

} // namespace leakproof::program
