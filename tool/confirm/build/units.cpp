#include "tool/confirm/build/units.h"

#include "tool/confirm/build/protocol.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/STLExtras.h"

namespace leakproof::sandbox {
namespace {

std::string absolute(const Trace::CompilerRun& run, const std::string& path) {
  return (fs::path(run.directory) / path).lexically_normal();
}

bool isProbeOfToolchain(llvm::StringRef source) {
  return source.contains("/CMakeScratch/") || source.contains("/CMakeTmp/") ||
         source.contains("/CompilerId") || source.contains("CompilerABI.c") ||
         source.contains("/meson-private/") || source.contains("/cmake_pch.");
}

bool hasHeaders(const std::string& folder) {
  bool found = false;
  walk(folder, [&](const std::string& path, const struct stat&) {
    found |= isSource(path) ||
             isOneOf(extensionOf(path), {".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".def"});
    return !found;
  });
  return found;
}

UnitCommand unitOf(const Trace::CompilerRun& run, const std::string& source,
                   const std::string& layer) {
  // What the build made is newer than what the user's tree holds, if it holds it at all.
  const auto newest = [&](const std::string& path) {
    return fs::exists(layer + path) ? layer + path : path;
  };
  // Relative paths start at the build's folder, which may exist in the layer alone.
  const bool hasFolder = fs::exists(run.directory);
  UnitCommand unit{hasFolder ? run.directory : "/", newest(source), {run.arguments.front()}};
  std::vector<std::string>& words = unit.arguments;
  const auto addGenerated = [&](const std::string& flag, const std::string& folder) {
    if (hasHeaders(layer + folder)) words.insert(words.end(), {flag, layer + folder});
  };
  const std::string beside = fs::path(source).parent_path();
  addGenerated("-iquote", beside);
  if (unit.file != source) words.insert(words.end(), {"-iquote", beside});

  for (std::size_t index = 1; index < run.arguments.size(); ++index) {
    const std::string& word = run.arguments[index];
    const bool hasNext = index + 1 < run.arguments.size();
    if (isOneOf(word, {"-I", "-isystem", "-iquote"}) && hasNext) {
      const std::string folder = absolute(run, run.arguments[++index]);
      addGenerated(word, folder);
      words.insert(words.end(), {word, folder});
    } else if (word.starts_with("-I")) {
      const std::string folder = absolute(run, word.substr(2));
      addGenerated("-I", folder);
      words.push_back("-I" + folder);
    } else if (word == "-include" && hasNext && run.arguments[index + 1] != "-Xclang") {
      const std::string header = newest(absolute(run, run.arguments[++index]));
      words.insert(words.end(), {word, fs::exists(header) ? header : run.arguments[index]});
    } else if (word == "-o") {
      ++index;
    } else if (!isSource(word) && word != "-c") {
      words.push_back(word);
    }
  }
  words.insert(words.end(), {"-c", unit.file});
  return unit;
}

} // namespace

std::vector<UnitCommand> unitsOf(const Trace& trace, const std::string& layer) {
  std::map<std::string, UnitCommand> units;
  for (const Trace::CompilerRun& run : trace.compilerRuns) {
    if (llvm::any_of(run.arguments,
                     [](const auto& word) { return isOneOf(word, {"-E", "-M", "-MM"}); }))
      continue;
    for (const std::string& word : llvm::make_filter_range(run.arguments, isSource)) {
      const std::string source = absolute(run, word);
      if (isProbeOfToolchain(source)) continue;
      // A configure script's test programs are gone by now.
      if (UnitCommand unit = unitOf(run, source, layer); fs::exists(unit.file))
        units.try_emplace(source, std::move(unit));
    }
  }
  std::vector<UnitCommand> sorted;
  llvm::append_range(sorted, llvm::make_second_range(units));
  return sorted;
}

std::string executableOf(const Trace& trace, const std::string& target) {
  // The target is linked last, after the libraries and generators that it needs. If its objects
  // have no folder of its name, as with a custom target, only the name of the file can tell.
  for (const Trace::CompilerRun& run : llvm::reverse(trace.compilerRuns)) {
    const auto output = llvm::find(run.arguments, "-o");
    if (llvm::any_of(run.arguments, stopsBeforeLink) || run.arguments.end() - output < 2 ||
        llvm::is_contained(run.arguments, "-shared"))
      continue;
    const bool isTarget = fs::path(output[1]).filename() == target ||
                          llvm::any_of(run.arguments, [&](llvm::StringRef word) {
                            return word.contains("CMakeFiles/" + target + ".dir/") ||
                                   word.ends_with("CMakeFiles/" + target + ".rsp");
                          });
    if (isTarget) return absolute(run, output[1]);
  }
  return {};
}

} // namespace leakproof::sandbox
