#include "checks/lower/roles.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace leakproof::lower {
namespace {

using namespace clang;

constexpr llvm::StringLiteral marker = "leakproof:";
constexpr llvm::StringLiteral decoration = "/*!< \t\r\n";

/// What follows the marker, if the comment starts with it and not with the namespace `leakproof::`.
std::optional<StringRef> addressedText(StringRef comment) {
  comment = comment.trim(decoration);
  if (!comment.consume_front(marker) || comment.consume_front(":")) return std::nullopt;
  return comment;
}

std::optional<ir::RoleComment> roleIn(StringRef item) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(item, words);
  if (words.empty() || words.size() > 2) return std::nullopt;
  const auto role = llvm::StringSwitch<std::optional<ir::Role>>(words[0])
                        .Case("train", ir::Role::Train)
                        .Case("test", ir::Role::Test)
                        .Case("validation", ir::Role::Validation)
                        .Case("label", ir::Role::Label)
                        .Case("not-data", ir::Role::NotData)
                        .Default(std::nullopt);
  const StringRef variable = words.size() == 2 ? words[1] : "";
  const auto isOfName = [](char letter) {
    return !llvm::isASCII(letter) || isAsciiIdentifierContinue(letter, /*AllowDollar=*/true);
  };
  if (!role || !llvm::all_of(variable, isOfName)) return std::nullopt;
  return ir::RoleComment{.role = *role, .variable = variable.str()};
}

void addRoles(StringRef text, const ir::Location& where, std::uint32_t line, ir::Unit& unit) {
  llvm::SmallVector<StringRef> items;
  text.split(items, ',');
  for (const StringRef item : items) {
    if (std::optional<ir::RoleComment> comment = roleIn(item)) {
      comment->where = where;
      comment->line = line;
      unit.roles.push_back(std::move(*comment));
      continue;
    }
    unit.problems.push_back({.where = where,
                             .message = "'" + item.trim().str() +
                                        "' is not a role; write train, test, validation, label or "
                                        "not-data, and after it at most a variable's name",
                             .isFaultOfItsOwn = true});
  }
}

void readFile(FileID file, Context& context) {
  const SourceManager& sources = context.ast.getSourceManager();
  const StringRef text = sources.getBufferData(file);
  if (!text.contains(marker)) return;
  Lexer lexer(sources.getLocForStartOfFile(file), context.ast.getLangOpts(), text.begin(),
              text.begin(), text.end());
  lexer.SetCommentRetentionState(true);
  std::vector<std::pair<StringRef, ir::Location>> waiting;
  unsigned lastLineOfCode = 0;
  Token token;
  do {
    lexer.LexFromRawLexer(token);
    const unsigned offset = sources.getFileOffset(token.getLocation());
    if (token.isNot(tok::comment)) {
      for (const auto& [words, where] : std::exchange(waiting, {}))
        addRoles(words, where, sources.getLineNumber(file, offset), context.unit);
      lastLineOfCode = sources.getLineNumber(file, offset + token.getLength());
    } else if (const auto words = addressedText(text.substr(offset, token.getLength()))) {
      ir::Location where = context.locate(token.getLocation());
      where.end = offset + token.getLength();
      if (where.line == lastLineOfCode)
        addRoles(*words, where, where.line, context.unit);
      else
        waiting.emplace_back(*words, where);
    }
  } while (token.isNot(tok::eof));
}

} // namespace

void readRoles(Context& context) {
  for (const FileID file : context.usersFiles()) readFile(file, context);
}

} // namespace leakproof::lower
