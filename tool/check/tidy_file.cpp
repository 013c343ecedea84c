#include "tool/check/tidy_file.h"

#include "tool/output/sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace leakproof::tool {
namespace {

namespace yaml = llvm::yaml;

std::string textOf(yaml::Node* node) {
  llvm::SmallString<64> storage;
  if (auto* block = llvm::dyn_cast_or_null<yaml::BlockScalarNode>(node))
    return block->getValue().str();
  auto* scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(node);
  return scalar ? scalar->getValue(storage).str() : "";
}

std::vector<std::string> textsOf(yaml::Node* node) {
  std::vector<std::string> texts;
  if (auto* list = llvm::dyn_cast_or_null<yaml::SequenceNode>(node))
    for (yaml::Node& item : *list) texts.push_back(textOf(&item));
  else if (std::string text = textOf(node); !text.empty())
    texts.push_back(std::move(text));
  return texts;
}

void take(const std::string& key, yaml::Node* value, clang::tidy::ClangTidyOptions& options) {
  if (key == "Checks") options.Checks = llvm::join(textsOf(value), ",");
  if (key == "WarningsAsErrors") options.WarningsAsErrors = llvm::join(textsOf(value), ",");
  if (key == "ExtraArgs") options.ExtraArgs = textsOf(value);
  if (key == "ExtraArgsBefore") options.ExtraArgsBefore = textsOf(value);
  if (key == "InheritParentConfig") options.InheritParentConfig = yaml::parseBool(textOf(value));
}

} // namespace

llvm::Expected<clang::tidy::ClangTidyOptions> readTidyFile(llvm::StringRef bytes) {
  std::string mistake;
  llvm::SourceMgr sources;
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic& problem, void* kept) {
        if (auto& first = *static_cast<std::string*>(kept); first.empty())
          first = "line " + std::to_string(problem.getLineNo()) + ": " + problem.getMessage().str();
      },
      &mistake);
  // A comment may be in any encoding.
  const std::string text = output::asUtf8(bytes);
  yaml::Stream stream(text, sources, /*ShowColors=*/false);
  clang::tidy::ClangTidyOptions options;
  yaml::Node* root = stream.begin()->getRoot();
  if (auto* keys = llvm::dyn_cast_or_null<yaml::MappingNode>(root)) {
    for (yaml::KeyValueNode& pair : *keys) {
      const std::string key = textOf(pair.getKey());
      take(key, pair.getValue(), options);
    }
  } else if (root && !llvm::isa<yaml::NullNode>(root)) {
    stream.printError(root, "expected keys with values");
  }
  if (mistake.empty()) return options;
  return llvm::createStringError(mistake);
}

} // namespace leakproof::tool
