#include "tool/check/tidy_config.h"

#include "checks/program/paths.h"
#include "tool/check/tidy_file.h"

#include <clang-tidy/GlobList.h>
#include <clang-tidy/NoLintDirectiveHandler.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Tooling/Core/Diagnostic.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace leakproof::tool {
namespace {

namespace tidy = clang::tidy;

/// Asks clang-tidy's handler about a place, which it takes only as a diagnostic.
class NoLint final : public clang::DiagnosticConsumer {
public:
  bool suppresses(const Finding& finding, std::vector<Gap>& gaps) {
    const auto file = files_.getOptionalFileRef(finding.where.file);
    if (!file) return false;
    const clang::FileID id = sources_.getOrCreateFileID(*file, clang::SrcMgr::C_User);
    check_ = program::fullName(finding);
    mistakes_.clear();
    engine_.Report(sources_.translateLineCol(id, finding.where.line, finding.where.column),
                   engine_.getCustomDiagID(clang::DiagnosticsEngine::Warning, "finding"));
    for (const clang::tooling::Diagnostic& mistake : mistakes_) {
      const unsigned offset = mistake.Message.FileOffset;
      gaps.push_back({{finding.where.file, sources_.getLineNumber(id, offset),
                       sources_.getColumnNumber(id, offset), offset, offset},
                      mistake.Message.Message,
                      /*mayHidePipeline=*/true});
    }
    return suppressed_;
  }

private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    suppressed_ = handler_.shouldSuppress(level, diagnostic, check_, mistakes_, /*AllowIO=*/true,
                                          /*EnableNoLintBlocks=*/true);
  }

  clang::FileManager files_{{}};
  clang::DiagnosticsEngine engine_{new clang::DiagnosticIDs(), new clang::DiagnosticOptions(), this,
                                   /*ShouldOwnClient=*/false};
  clang::SourceManager sources_{engine_, files_};
  tidy::NoLintDirectiveHandler handler_;
  std::string check_;
  llvm::SmallVector<clang::tooling::Diagnostic, 0> mistakes_;
  bool suppressed_ = false;
};

/// clang-tidy's search for files and its inheritance, around our reader.
class Provider final : public tidy::FileOptionsProvider {
public:
  // The constructor that takes handlers leaves the file system null.
  Provider() : FileOptionsProvider({}, {}, {}) {
    ConfigHandlers = {{".clang-tidy", [this](llvm::MemoryBufferRef file) { return read(file); }}};
  }

  std::vector<Gap> unreadable;

private:
  tidy::ClangTidyOptions read(llvm::MemoryBufferRef file) {
    llvm::Expected<tidy::ClangTidyOptions> options = readTidyFile(file.getBuffer());
    if (options) return std::move(*options);
    // Without its flags other code is checked. Without its other keys no finding is lost.
    unreadable.push_back(
        {{file.getBufferIdentifier().str(), 1, 1},
         "this file is ignored until it is mended; " + llvm::toString(options.takeError()),
         /*mayHidePipeline=*/file.getBuffer().contains("ExtraArgs")});
    return {};
  }
};

} // namespace

bool isEnabledBy(const std::string& checks, const std::string& name) {
  llvm::SmallVector<llvm::StringRef> globs;
  llvm::SplitString(checks, globs, ", \t\r\n");
  std::string ours = "*";
  for (const llvm::StringRef glob : globs) {
    if (glob.starts_with("leakproof")) return tidy::GlobList(checks).contains(name);
    if (glob.starts_with("-leakproof")) ours += "," + glob.str();
  }
  return tidy::GlobList(ours).contains(name);
}

struct TidyConfig::State {
  const tidy::ClangTidyOptions& optionsFor(const std::string& file) {
    const auto [entry, isNew] = byFolder.try_emplace(program::folderOf(file));
    if (isNew) entry->second = provider.getOptions(file);
    return entry->second;
  }
  // As in clang-tidy, a header is under the options of the source that includes it.
  const tidy::ClangTidyOptions& optionsFor(const program::Program& program,
                                           const Finding& finding) {
    return optionsFor(program.sourceOf(finding.where.file).command.file);
  }

  Provider provider;
  std::map<std::string, tidy::ClangTidyOptions> byFolder;
  NoLint noLint;
};

TidyConfig::TidyConfig() : state_(std::make_unique<State>()) {}
TidyConfig::~TidyConfig() = default;

void TidyConfig::addExtraArguments(program::CompileCommand& command) {
  const tidy::ClangTidyOptions& options = state_->optionsFor(command.file);
  program::addArguments(command, options.ExtraArgsBefore.value_or(program::Flags()),
                        options.ExtraArgs.value_or(program::Flags()));
}

void TidyConfig::dropSuppressed(program::Program& program) {
  std::erase_if(program.analysis.findings, [&](const Finding& finding) {
    const std::string checks = state_->optionsFor(program, finding).Checks.value_or("");
    return !isEnabledBy(checks, program::fullName(finding)) ||
           state_->noLint.suppresses(finding, program.analysis.gaps);
  });
  llvm::append_range(program.analysis.gaps, state_->provider.unreadable);
}

bool TidyConfig::isError(const program::Program& program, const Finding& finding) {
  const std::string errors = state_->optionsFor(program, finding).WarningsAsErrors.value_or("");
  return tidy::GlobList(errors).contains(program::fullName(finding));
}

} // namespace leakproof::tool
