#include "checks/program/linker.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <tuple>

namespace leakproof::program {
namespace {

/// The class whose member has this key, or empty.
std::string classInKey(std::string_view key) {
  static const llvm::Regex member("@S@([A-Za-z0-9_]+)@(F@|[A-Za-z0-9_]+$)");
  llvm::SmallVector<llvm::StringRef, 3> parts;
  return member.match(key.substr(0, key.find('#')), &parts) ? parts[1].str() : "";
}

/// The program so far.
class Image {
public:
  void add(const SourcePointer& source) {
    if (!files_.insert(source->command.file).second) return;
    sources.push_back(source);
    if (!source->unit) return;
    files_.insert(source->headers.begin(), source->headers.end());
    const PackedUnit::Contents& unit = source->unit->contents();
    defined_.insert(unit.defined.begin(), unit.defined.end());
    exclusive_.insert(unit.exclusive.begin(), unit.exclusive.end());
  }
  bool defines(std::string_view key) const { return defined_.contains(wordId(key)); }
  bool clashesWith(const Source& source) const { return definesAnyOf(source, exclusive_); }

  std::vector<SourcePointer> sources;

private:
  std::set<std::string> files_;
  Symbols defined_;
  Symbols exclusive_;
};

struct Need {
  std::string key;
  /// The best last.
  std::vector<CompileCommand> candidates;
  /// It defines the key but clashes with the program, or it could not be parsed.
  SourcePointer lastResort;
};

/// Tries one candidate. True when the need is settled, one way or the other.
bool settle(Need& need, const SourcePointer& candidate, Image& image) {
  need.candidates.pop_back();
  if (image.defines(need.key)) return true;
  const bool fits =
      candidate->unit && !definesMain(*candidate) && candidate->unit->defines(need.key);
  if (fits && !image.clashesWith(*candidate)) {
    image.add(candidate);
    return true;
  }
  if (!need.lastResort && (fits || !candidate->unit)) need.lastResort = candidate;
  if (need.candidates.empty() && need.lastResort) image.add(need.lastResort);
  return need.candidates.empty();
}

} // namespace

bool isWholeProgram(const Source& source) {
  return definesMain(source) && source.unit->contents().needs.empty();
}

bool definesAnyOf(const Source& source, const Symbols& taken) {
  return source.unit && llvm::any_of(source.unit->contents().exclusive,
                                     [&](Symbol symbol) { return taken.contains(symbol); });
}

// A key is a USR, such as c:@N@io@S@Table@F@load#I# or c:@N@io@limit.
std::string nameInKey(std::string_view key) {
  static const llvm::Regex function("@F@~?([A-Za-z0-9_]+)");
  llvm::SmallVector<llvm::StringRef, 2> parts;
  if (function.match(key, &parts)) return parts[1].str();
  return std::string(key.substr(key.rfind('@') + 1));
}

const std::set<std::string>& Linker::likelyHeaders(const std::string& file) {
  return likelyHeaders_.get(file, [&] {
    std::set<std::string> headers;
    for (const CompileCommand& way : commandsFor_(file)) headers.merge(reader_.likelyHeaders(way));
    return headers;
  });
}

bool Linker::areInOneTarget(const std::string& file, const std::string& other) const {
  for (const CompileCommand& way : commandsFor_(file))
    if (!way.target.empty() &&
        std::ranges::count(commandsFor_(other), way.target, &CompileCommand::target) > 0)
      return true;
  return false;
}

bool Linker::belongsToAnotherMain(const std::string& file, const Source& root) {
  const std::string& main = root.command.file;
  return llvm::any_of(tree_.sourcesDefining("main"), [&](const std::string& other) {
    return distanceBetween(file, other) < distanceBetween(file, main);
  });
}

std::vector<CompileCommand> Linker::candidates(const std::string& key, const Source& user,
                                               const Source& root) {
  const std::string owner = classInKey(key);
  std::map<std::string, CompileCommand> commands;
  for (const std::string& file : tree_.sourcesDefining(nameInKey(key))) {
    const Outline& outline = tree_.outline(file);
    if (outline.alwaysHasMain || file == user.command.file) continue;
    if (!owner.empty() && !outline.defined.empty() && !outline.has(owner) &&
        llvm::is_contained(outline.defined, nameInKey(key)))
      continue;
    const std::vector<CompileCommand> ways = commandsFor_(file);
    const auto same = llvm::find_if(
        ways, [&](const CompileCommand& way) { return way.target == root.command.target; });
    commands.emplace(file, same == ways.end() ? ways.front() : *same);
  }
  if (commands.size() == 1) return {commands.begin()->second};

  // Lower is better.
  std::map<std::tuple<bool, bool, bool, bool, std::size_t, std::string>, CompileCommand> ranked;
  for (const auto& [file, command] : commands) {
    const auto& headers = likelyHeaders(file);
    const bool sharesHeader =
        llvm::any_of(user.headers, [&](const std::string& own) { return headers.contains(own); });
    const bool isChosen = named_.contains(file) && !belongsToAnotherMain(file, root);
    ranked.emplace(std::tuple{command.target != root.command.target, !command.fromBuild,
                              !sharesHeader, !isChosen, distanceBetween(user.command.file, file),
                              file},
                   command);
  }
  std::vector<CompileCommand> bestLast;
  for (const auto& [rank, command] : llvm::reverse(ranked)) bestLast.push_back(command);
  return bestLast;
}

std::vector<SourcePointer> Linker::link(const SourcePointer& root) {
  Image image;
  image.add(root);
  std::set<std::string> seen;
  std::vector<Need> open;
  for (std::size_t next = 0; next < image.sources.size() || !open.empty();) {
    for (; next < image.sources.size(); ++next) {
      const Source& user = *image.sources[next];
      if (!user.unit) continue;
      for (const std::string& key : user.unit->contents().needs)
        if (!image.defines(key) && seen.insert(key).second)
          if (auto found = candidates(key, user, *root); !found.empty())
            open.push_back({key, std::move(found)});
    }
    std::vector<CompileCommand> wave;
    for (const Need& need : open) wave.push_back(need.candidates.back());
    const std::vector<SourcePointer> read = reader_.read(wave);
    std::vector<Need> unsettled;
    for (std::size_t index = 0; index < open.size(); ++index)
      if (!settle(open[index], read[index], image)) unsettled.push_back(std::move(open[index]));
    std::erase_if(unsettled, [&](const Need& need) { return image.defines(need.key); });
    open = std::move(unsettled);
  }
  return std::move(image.sources);
}

} // namespace leakproof::program
