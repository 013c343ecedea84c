#include "tool/confirm/printed/mentions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

namespace leakproof::confirm {
namespace {

using llvm::StringRef;

constexpr std::size_t longestLine = 2000;

/// Lists of words. One that ends in `*` also stands for those that go on from it.
namespace words {
constexpr StringRef accuracy =
    "acc accu accur* acur* acurácia exactitud* exatidão precisión precisão précision genauigkeit "
    "akurasi dokładność doğruluk точность Точность 准确率* 正确率* 精度* 정확도*";
constexpr StringRef hits = "correct correctly right success* hit hits acierto* acerto*";
constexpr StringRef error = "error errors err erro erreur fehler* misclassif*";
constexpr StringRef other = "loss logloss cost f1 precision recall mape perplexity kappa mcc";
constexpr StringRef test = "test tests testing tested teste testset testdata* heldout held holdout "
                           "unseen prueba* тест* Тест* 测试*";
constexpr StringRef validation = "val valid validat* validac* validaç* dev eval 验证*";
constexpr StringRef folds = "cv cross crossval* kfold fold folds loo loocv cruzada";
constexpr StringRef average = "mean average avg promedio media média";
constexpr StringRef training = "train training trainset entrenamiento treino treinamento "
                               "entraînement обуч* 训练*";
constexpr StringRef pastTraining = "after complete* done finished time took";
constexpr StringRef heading = "set data dataset result* metric* evaluat* performance score* "
                              "conjunto";
constexpr StringRef prompt = "enter type choose select";
constexpr StringRef step = "epoch epoca época iter iteration step round batch fold generation";
constexpr StringRef partial = "class clase classe digit top* baseline majority chance std* "
                              "deviation variance";
} // namespace words

bool isAmong(StringRef word, StringRef list) {
  return llvm::any_of(llvm::split(list, ' '), [&](StringRef each) {
    return each.consume_back("*") ? word.starts_with(each) : word == each;
  });
}

/// A word in lower case, or else a number.
struct Token {
  std::string word;
  Figure figure;
  bool isInBrackets = false;
  /// The nearest characters on either side that are not blank.
  char before = 0, after = 0;
};
using Tokens = std::span<const Token>;

bool isLetter(char each) { return llvm::isAlpha(each) || static_cast<unsigned char>(each) > 127; }

/// `testAccuracy` is two words, and `f1` is one.
std::string takeWord(StringRef& rest) {
  std::size_t size = 1;
  while (size < rest.size() && (isLetter(rest[size]) || llvm::isDigit(rest[size])) &&
         !(llvm::isUpper(rest[size]) && llvm::isLower(rest[size - 1])))
    ++size;
  std::string word = rest.take_front(size).lower();
  rest = rest.drop_front(size);
  if (word == "r")
    for (const StringRef power :
         {"^2", "-squared", " squared", "_squared", "-square", " square", "_square"})
      if (rest.consume_front_insensitive(power)) return "r2";
  return word == "r²" ? "r2" : word;
}

Figure takeFigure(StringRef& rest) {
  Figure figure;
  const StringRef digits =
      rest.take_front(std::from_chars(rest.begin(), rest.end(), figure.value).ptr - rest.begin());
  rest = rest.drop_front(std::max<std::size_t>(digits.size(), 1));
  const auto [mantissa, exponent] = digits.split(digits.contains('E') ? 'E' : 'e');
  const auto places = static_cast<double>(mantissa.split('.').second.size());
  figure.slack = std::pow(10, std::atoi(exponent.str().c_str()) - places);
  figure.isPercent = rest.ltrim(' ').starts_with("%");
  figure.isFraction = figure.isPercent || places > 0 || !exponent.empty();
  StringRef ahead = rest.ltrim(' ');
  std::uint64_t total = 0;
  if (!figure.isFraction &&
      (ahead.consume_front("/") || ahead.consume_front("out of") || ahead.consume_front("of ")) &&
      !(ahead = ahead.ltrim(' ')).consumeInteger(10, total) && total > 0 &&
      figure.value <= static_cast<double>(total)) {
    rest = ahead;
    return {figure.value / static_cast<double>(total), 1e-9, false, true};
  }
  return figure;
}

std::vector<Token> tokensOf(StringRef line) {
  std::vector<Token> tokens;
  int depth = 0;
  for (StringRef rest = line; !rest.empty();) {
    const StringRef passed = line.drop_back(rest.size());
    const bool isSign = rest[0] == '-' && (passed.empty() || !llvm::isAlnum(passed.back()));
    const bool isNumber =
        llvm::isDigit(rest[0]) || (isSign && rest.size() > 1 && llvm::isDigit(rest[1]));
    if (!isNumber && !isLetter(rest[0])) {
      depth += (rest[0] == '(') - (rest[0] == ')');
      rest = rest.drop_front();
      continue;
    }
    Token token{.isInBrackets = depth > 0};
    if (isNumber)
      token.figure = takeFigure(rest);
    else
      token.word = takeWord(rest);
    token.figure.begin = passed.size();
    token.before = passed.rtrim().empty() ? '\0' : passed.rtrim().back();
    token.after = rest.ltrim().empty() ? '\0' : rest.ltrim().front();
    tokens.push_back(std::move(token));
  }
  return tokens;
}

bool says(Tokens tokens, StringRef list) {
  return llvm::any_of(tokens, [&](const Token& each) { return isAmong(each.word, list); });
}

bool isNumber(const Token& token) { return token.word.empty(); }

/// As in "epoch 3", and not in "5 fold".
bool countsSteps(Tokens tokens) {
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i)
    if (isAmong(tokens[i].word, words::step) && isNumber(tokens[i + 1])) return true;
  return false;
}

Role roleIn(Tokens tokens) {
  if (says(tokens, words::test)) return Role::Test;
  if (says(tokens, words::training) && !says(tokens, words::pastTraining)) return Role::Training;
  if (says(tokens, words::folds)) return Role::Folds;
  return says(tokens, words::validation) ? Role::Validation : Role::Unnamed;
}

bool namesMetric(const Token& token) {
  return llvm::any_of(std::array<StringRef, 5>{words::accuracy, words::hits, words::error,
                                               words::other, "auc auroc r2 rmse mse mae"},
                      [&](StringRef list) { return isAmong(token.word, list); });
}

/// `phrase` has the words from the last score to this one. Nothing for a mere count.
std::optional<Mention> measureOf(Tokens phrase, const std::string& name, const Figure& figure) {
  const auto as = [&](Metric metric, bool isTurned = false) {
    return Mention{.metric = metric, .name = name, .isTurned = isTurned, .figure = figure};
  };
  const auto asShare = [&](bool isTurned) {
    return figure.value >= 0 && figure.value <= 100 ? std::optional(as(Metric::Accuracy, isTurned))
                                                    : std::nullopt;
  };
  if (isAmong(name, words::accuracy)) return asShare(false);
  if (isAmong(name, words::hits)) return figure.isFraction ? asShare(false) : std::nullopt;
  if (says(phrase, "auc auroc")) return as(says(phrase, "pr") ? Metric::Other : Metric::Auc);
  if (name == "r2") return as(Metric::R2);
  if (says(phrase, "percentage relative") && says(phrase, words::average)) return as(Metric::Other);
  if (says(phrase, "rmse root rms")) return as(Metric::Rmse);
  if (says(phrase, "mse squar* cuadr* quadr*")) return as(Metric::Rmse, true);
  if (says(phrase, "mae absolut*")) return as(Metric::Mae);
  if (!isAmong(name, words::error)) return as(Metric::Other);
  if (says(phrase, "rate") || figure.isPercent ||
      (figure.isFraction && says(phrase, "misclassif* classif*")))
    return asShare(true);
  return figure.isFraction ? std::optional(as(Metric::Other)) : std::nullopt;
}

/// Of the tokens between a metric's name and the next, the first that is its value, or none.
const Token* valueAmong(Tokens tokens) {
  const Token* best = nullptr;
  int bestRank = 0;
  for (const Token& token : tokens) {
    // A setting may stand in brackets or before the colon, and a count among the words.
    if (!isNumber(token) || token.after == ':') continue;
    const bool isGiven = token.before == ':' || &token == tokens.data() ||
                         (token.before == '=' && token.after == '\0');
    const int rank = token.isInBrackets        ? token.figure.isFraction
                     : token.figure.isFraction ? 3
                                               : 2 * isGiven;
    if (rank > bestRank) std::tie(best, bestRank) = std::pair(&token, rank);
  }
  return best;
}

/// The role that a line without a score gives to those under it.
Role roleUnder(Tokens line, Role current) {
  if (llvm::any_of(line, isNumber) || roleIn(line) == Role::Unnamed) return current;
  // As in "Enter the file to test:".
  if (isAmong(line[0].word, words::prompt)) return current;
  const bool isClear =
      says(line, words::training) ? says(line, words::heading) && !says(line, words::test) : true;
  return isClear ? roleIn(line) : Role::Unnamed;
}

void readLine(const std::string& text, Tokens line, Role role, std::vector<Mention>& mentions) {
  const Token* const end = line.data() + line.size();
  const Token* start = line.data();
  const auto add = [&](const Token* name, const Token* value, const Token* next) {
    const Tokens phrase(start, std::max(value, name) + 1);
    start = phrase.data() + phrase.size();
    Role own = roleIn(phrase);
    if (own == Role::Unnamed && next == end) own = roleIn({start, end});
    if (own != Role::Unnamed) role = own;
    std::optional<Mention> mention = measureOf(phrase, name->word, value->figure);
    if (!mention || says(phrase, words::partial)) return;
    // As in "correct range: low = 0.5", where the word is not of predictions.
    if (isAmong(name->word, words::hits) && value > name && value->before == '=' &&
        std::any_of(name + 1, value, [](const Token& each) { return each.before == ':'; }))
      return;
    const bool isAverage = mention->metric < Metric::Rmse && says(phrase, words::average);
    mention->role = role == Role::Unnamed && isAverage ? Role::Folds : role;
    mention->isInterim = countsSteps({line.data(), value}) && !says(line, "best final");
    mention->line = text;
    mentions.push_back(std::move(*mention));
  };
  for (const Token* name = std::find_if(start, end, namesMetric); name != end;) {
    const Token* next = std::find_if(name + 1, end, namesMetric);
    // A score that is no number must not lend its name to the next.
    if (name + 1 != next && isAmong(name[1].word, "nan inf infinity")) {
      start = name + 2;
      name = next;
      continue;
    }
    const Token* value = valueAmong({name + 1, next});
    const bool isAfterValue = name > start && isNumber(name[-1]) && name[-1].figure.isFraction &&
                              name->before != ',' && !countsSteps({start, name});
    if (isAfterValue && (!value || !value->figure.isFraction)) value = name - 1;
    if (value) add(name, value, next);
    // As in "accuracy: train 0.99, test 0.93".
    while (value && (value = valueAmong({start, next})) && roleIn({start, value}) != Role::Unnamed)
      add(name, value, next);
    name = next;
  }
}

/// Some programs put a percent sign after a fraction. Then no accuracy of theirs passes 1%.
void dropStrayPercents(std::vector<Mention>& mentions) {
  auto accuracies = llvm::make_filter_range(mentions, [](const Mention& each) {
    return each.metric == Metric::Accuracy && !each.isTurned;
  });
  if (llvm::all_of(accuracies, [](const Mention& each) { return each.figure.value <= 1; }))
    for (Mention& each : accuracies) each.figure.isPercent = false;
}

} // namespace

double Mention::scoreFor(double printed) const {
  if (metric == Metric::Rmse && isTurned) return std::sqrt(printed);
  if (metric <= Metric::R2 && (figure.isPercent || figure.value > 1)) printed /= 100;
  return isTurned ? 1 - printed : printed;
}

std::vector<std::string> linesOf(std::string_view output) {
  std::vector<std::string> lines(1);
  for (std::size_t at = 0; at < output.size(); ++at) {
    if (output.substr(at).starts_with("\x1b["))
      at = std::min(output.find_first_not_of("0123456789;?", at + 2), output.size());
    else if (output[at] == '\n' || output[at] == '\r')
      lines.emplace_back();
    else if (lines.back().size() < longestLine)
      lines.back() += output[at];
  }
  for (std::string& line : lines) line = StringRef(line).trim().str();
  std::erase(lines, "");
  return lines;
}

std::vector<Figure> figuresIn(std::string_view line) {
  std::vector<Figure> figures;
  for (const Token& token : tokensOf(line))
    if (isNumber(token)) figures.push_back(token.figure);
  return figures;
}

std::vector<Mention> mentionsIn(std::string_view output) {
  std::vector<std::string> lines = linesOf(output);
  std::vector<Mention> mentions;
  Role role = Role::Unnamed;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    // The value may have a line of its own.
    if (i + 1 < lines.size() && lines[i].ends_with(':') && tokensOf(lines[i + 1]).size() == 1)
      lines[i] += " " + lines[i + 1];
    const std::vector<Token> tokens = tokensOf(lines[i]);
    readLine(lines[i], tokens, role, mentions);
    role = roleUnder(tokens, role);
  }
  dropStrayPercents(mentions);
  return mentions;
}

const char* nameOf(Metric metric) {
  return std::array{"accuracy", "auc", "r2", "rmse", "mae", ""}[static_cast<std::size_t>(metric)];
}

const char* nameOf(Role role) {
  return std::array{"held-out", "test", "validation", "folds",
                    "training"}[static_cast<std::size_t>(role)];
}

} // namespace leakproof::confirm
