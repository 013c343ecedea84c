#include "tool/confirm/build/libraries.h"
#include "tool/confirm/build/protocol.h"
#include "tool/confirm/build/recipes.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ThreadPool.h"

namespace leakproof::sandbox {
namespace {

/// Drops the flags that choose what the compiler writes, and where.
Command withoutOutputs(const Command& flags) {
  Command kept;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    if (isOneOf(flag, {"-o", "-MF", "-MT", "-MQ", "-MJ"}))
      ++index;
    else if (!stopsBeforeLink(flag) && !isOneOf(flag, {"-MD", "-MMD", "-MP"}) &&
             !flag.starts_with("-Wp,-M") && !flag.starts_with("-save-temps"))
      kept.push_back(flag);
  }
  return kept;
}

/// Whether a unit that was compiled with this flag must be linked with it too.
bool mattersToLink(llvm::StringRef flag) {
  return llvm::any_of(std::array{"-fopenmp", "-fsanitize", "-flto", "-fprofile", "--coverage",
                                 "-pthread", "-stdlib=", "-m32",
                                 "--target=", "--sysroot=", "--gcc-toolchain="},
                      [&](const char* start) { return flag.starts_with(start); });
}

class FilesBuild {
public:
  FilesBuild(const FilesRecipe& recipe, Workshop& workshop)
      : workshop_(workshop), compiler_(chosenCompiler()) {
    Command sources = recipe.sources;
    for (const std::string& flag : withoutOutputs(recipe.flags)) {
      const bool isValue = !flags_.empty() && isOneOf(flags_.back(), {"-include", "-I", "-D"});
      (isSource(flag) && !isValue ? sources : flags_).push_back(flag);
    }
    for (const UnitCommand& unit : recipe.units) addUnit(unit);
    if (compiler_.empty()) compiler_ = defaultCompiler();
    for (const std::string& source : sources)
      addStep(source, workshop.workingFolder(), compiler_,
              {source.starts_with('-') ? "./" + source : source});
    if (steps_.empty()) throw std::runtime_error("there is no source file to build; name one");
  }

  Built run() {
    Command withLibrary = compiler_;
    llvm::copy_if(llvm::concat<std::string>(unitLinkFlags_, flags_),
                  std::back_inserter(withLibrary),
                  [](const std::string& flag) { return flag.starts_with("-stdlib="); });
    workshop_.prepareProbes(withLibrary);
    compile();
    const std::string executable = workshop_.folder() + "/program";
    link(executable);
    return {.program = {.command = {executable}}};
  }

private:
  void addUnit(const UnitCommand& unit) {
    llvm::ArrayRef<std::string> words = unit.arguments;
    words = words.drop_while([](const std::string& word) {
      return isOneOf(fs::path(word).filename().native(), {"ccache", "sccache", "distcc"});
    });
    if (words.empty()) throw std::runtime_error("the command for " + unit.file + " is empty");
    const bool isC = unit.file.ends_with(".c");
    if (compiler_.empty() && !isC) compiler_ = {words.front()};
    const Command flags = withoutOutputs(words.drop_front().vec());
    llvm::copy_if(flags, std::back_inserter(unitLinkFlags_), mattersToLink);
    addStep(unit.file, unit.directory,
            isC || chosenCompiler().empty() ? Command{words.front()} : compiler_, flags);
  }

  void addStep(const std::string& file, const std::string& directory, Command command,
               Command arguments) {
    if (!fs::exists(fs::path(directory) / file))
      throw std::runtime_error("the source file " + file + " does not exist; check its path");
    if (!seen_.insert(fs::canonical(fs::path(directory) / file)).second) return;
    objects_.push_back(workshop_.temporary() + "/" + std::to_string(objects_.size()) + ".o");
    // "--" before the file would make a file of every flag that follows.
    std::erase(arguments, "--");
    llvm::append_range(command, llvm::concat<std::string>(arguments, flags_));
    llvm::append_range(command, Command{"-c", "-o", objects_.back()});
    steps_.push_back({.name = "compiling " + fs::path(file).filename().string(),
                      .command = std::move(command),
                      .directory = directory,
                      .cancellation = &failed_});
  }

  void compile() {
    std::exception_ptr firstFailure;
    std::once_flag once;
    llvm::DefaultThreadPool pool(llvm::hardware_concurrency(workshop_.jobs()));
    for (const Workshop::Step& step : steps_)
      pool.async([&] {
        try {
          if (!failed_.cancelled()) workshop_.perform(step);
        } catch (const std::runtime_error&) {
          std::call_once(once, [&] { firstFailure = std::current_exception(); });
          failed_.cancel();
        }
      });
    pool.wait();
    if (firstFailure) std::rethrow_exception(firstFailure);
  }

  Command headers() const {
    Command found;
    for (const auto& [path, use] : workshop_.trace().inputs)
      if (std::error_code absent; use == Use::Content && fs::is_regular_file(path, absent))
        found.push_back(path);
    return found;
  }

  void link(const std::string& executable) {
    Workshop::Step step{.name = "linking"};
    const auto attempt = [&](Command libraries) {
      step.command = compiler_;
      llvm::append_range(step.command,
                         llvm::concat<std::string>(objects_, unitLinkFlags_, flags_, libraries));
      llvm::append_range(step.command, Command{"-o", executable});
      return workshop_.attempt(step);
    };
    Outcome outcome = attempt({});
    if (outcome.succeeded()) return;
    if (llvm::StringRef(outcome.errorTail).contains("undefined")) {
      step.name = "linking with the libraries that the includes imply";
      // A header does not prove that its library is installed, or needed.
      for (Command libraries = impliedLibraries(headers()); !libraries.empty();) {
        outcome = attempt(libraries);
        if (outcome.succeeded()) return;
        const llvm::StringRef said = outcome.errorTail;
        const auto isMissing = [&](const std::string& flag) {
          return said.contains(" " + flag + ":") || said.contains(" " + flag + "\n");
        };
        if (std::erase_if(libraries, isMissing) == 0) break;
      }
    }
    workshop_.fail(step, outcome);
  }

  Workshop& workshop_;
  Command compiler_;
  Command flags_;
  Command unitLinkFlags_;
  Command objects_;
  std::set<fs::path> seen_;
  std::vector<Workshop::Step> steps_;
  Cancellation failed_;
};

} // namespace

Built follow(const FilesRecipe& recipe, Workshop& workshop) {
  return FilesBuild(recipe, workshop).run();
}

} // namespace leakproof::sandbox
