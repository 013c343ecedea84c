// The repair of a fit before a split: fit on the training side, and transform each side.
#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

/// A statement that moves behind the split.
struct Moved {
  const Node* node = nullptr;
  Range range;
  /// The table that it reads.
  Variable input = 0;
  /// The table that it writes. A fit writes none.
  std::optional<Variable> output;
};

/// Whether the statement could depend on the number of rows in a way that its variables do not
/// show.
bool hasHiddenInputs(const Node& statement) {
  const bool hasLoop = !find(statement, Op::Loop).empty();
  for (const Path& number : find(statement, Op::Number)) {
    const bool isForUsers = number.size() > 1 && number[number.size() - 2]->op == Op::Call;
    const double value = number.back()->number;
    if (value > 1 && (hasLoop || isForUsers || value == static_cast<std::int64_t>(value)) &&
        (number.size() < 2 || number[number.size() - 2]->op != Op::Model || hasLoop))
      return true;
  }
  return !find(statement, Op::Global).empty() || !find(statement, Op::Function).empty() ||
         !find(statement, Op::Break).empty() || !find(statement, Op::Return).empty();
}

class Mover {
public:
  explicit Mover(const Scene& scene) : scene_(scene), code_(scene.code) {}

  std::vector<Edit> edits() {
    const std::vector<Node>& statements = scene_.block.parts;
    std::size_t at = scene_.first;
    for (const Variable each : outerVariables(statements[at]))
      if (code_.holdAlike(each, each) && !code_.writtenBy(statements[at]).contains(each))
        table_ = each;
    if (!takeFit(statements[at])) return {};
    for (++at; at < statements.size(); ++at)
      if (isInvolved(statements[at]) && !takeFit(statements[at]) && !takeTransform(statements[at]))
        break;
    if (!moved_.back().output || !findSplit(at) || !areSidesFit() || !isSelfContained()) return {};
    return write();
  }

private:
  bool usesFit(const Node& statement) const {
    return std::ranges::any_of(outerVariables(statement),
                               [&](Variable each) { return fits_.contains(each); });
  }

  bool touchesChanged(const Node& statement, bool butTable) const {
    return std::ranges::any_of(changed_, [&](Variable each) {
      return (!butTable || each != table_) && code_.touches(statement, each);
    });
  }

  bool isInvolved(const Node& statement) const {
    return usesFit(statement) || code_.touches(statement, table_) ||
           touchesChanged(statement, false);
  }

  /// Whether it mentions nothing but the table, the fits and `written`.
  bool isClosed(const Node& statement, const Variables& written) const {
    return !hasHiddenInputs(statement) &&
           std::ranges::all_of(outerVariables(statement), [&](Variable each) {
             return each == table_ || fits_.contains(each) || written.contains(each);
           });
  }

  bool take(const Node& statement, std::optional<Variable> output) {
    const std::optional<Range> range = scene_.text.statementAt(statement.where);
    if (range) moved_.push_back({&statement, *range, table_, output});
    return range.has_value();
  }

  /// A blamed fit, or a value that is worked out from fits alone.
  bool takeFit(const Node& statement) {
    const Variables written = code_.writtenBy(statement);
    if (written.size() != 1 || written.contains(table_) || statement.op == Op::Block ||
        statement.op == Op::Loop || statement.op == Op::If || !isClosed(statement, written))
      return false;
    const Variable fit = *written.begin();
    if (code_.touches(statement, table_) ? !scene_.holdsFault(statement) : !usesFit(statement))
      return false;
    if (code_.typeOf(fit).kind == ir::TypeKind::View || !take(statement, std::nullopt))
      return false;
    fits_.insert(fit);
    return true;
  }

  bool takeTransform(const Node& statement) {
    Variables written = code_.writtenBy(statement);
    const bool isLoop = !find(statement, Op::Loop).empty();
    // A call may be free to change the fit that it applies, but a loop that does so is fitting.
    if (isLoop && std::ranges::any_of(find(statement, Op::Assign), [&](const Path& path) {
          return usesFit(path.back()->parts[0]);
        }))
      return false;
    std::erase_if(written, [&](Variable each) { return fits_.contains(each); });
    if (isLoop && written.empty() && !find(statement, Op::Assign).empty() &&
        find(statement, Op::Dereference).size() == 1 && changesThroughReference(statement))
      written.insert(table_);
    if (written.size() != 1 || !usesFit(statement) || !code_.touches(statement, table_) ||
        !isClosed(statement, written) || scene_.holdsFault(statement))
      return false;
    const Variable output = *written.begin();
    // Only a library is known to allow one table as both input and output.
    const bool isWhole = statement.op == Op::Declare || statement.op == Op::Model ||
                         (statement.op == Op::Assign && statement.operation == ir::Operator::None &&
                          statement.parts[0].op == Op::Local);
    if (output != table_ && (!isWhole || !code_.holdAlike(table_, output))) return false;
    if (!take(statement, output)) return false;
    table_ = output;
    changed_.insert(output);
    return true;
  }

  /// A range loop that assigns to its element.
  bool changesThroughReference(const Node& loop) const {
    return std::ranges::any_of(find(loop, Op::Assign), [&](const Path& path) {
      const Node& target = path.back()->parts[0];
      return target.op == Op::Local && code_.typeOf(target.index).reference;
    });
  }

  /// From `at` on, the table may only be shuffled and dealt out, and the sides must rest till then.
  bool findSplit(std::size_t at) {
    const std::vector<Node>& statements = scene_.block.parts;
    bool isOver = false;
    for (; at < statements.size(); ++at) {
      const Node& statement = statements[at];
      if (touchesChanged(statement, true)) return false;
      if (!code_.touches(statement, table_)) {
        isOver |= usesFit(statement) || std::ranges::any_of(sides_, [&](Variable side) {
                    return code_.touches(statement, side);
                  });
        continue;
      }
      std::optional<Variables> sides = code_.dealtTo(statement, table_);
      const std::optional<Range> range = scene_.text.statementAt(statement.where);
      if (isOver || !sides || !range || usesFit(statement) || !find(statement, Op::Return).empty())
        return false;
      if (sides_.empty()) splitBegin_ = range->begin;
      sides_.merge(*sides);
      split_ = *range;
    }
    return sides_.size() >= 2;
  }

  /// One side must be the training rows, and the others must lie apart from them.
  bool areSidesFit() {
    const flow::Deps training = scene_.evaluation.trainingRows;
    std::size_t apart = 0;
    std::size_t trained = 0;
    for (const Variable side : sides_) {
      if (!code_.holdAlike(table_, side) || (code_.typeOf(side).constant && !constOf(side)) ||
          (code_.typeOf(side).reference && side >= code_.definition.function->parameters) ||
          isDeclaredInside(side))
        return false;
      if (scene_.holdsOnly(side, scene_.evaluation.heldOut) ||
          scene_.facts.rows->compare(scene_.rowsOf(side), training).isApart()) {
        ++apart;
      } else if (scene_.holdsOnly(side, training)) {
        ++trained;
        training_ = side;
      }
    }
    return trained == 1 && apart + 1 == sides_.size();
  }

  /// Where the block declares the variable, if that starts with `const`.
  std::optional<Range> constOf(Variable variable) const {
    constexpr std::string_view word = "const ";
    const Node* own = declarationOf(variable);
    if (!own) return std::nullopt;
    const Range start{own->where.begin, own->where.begin + static_cast<std::uint32_t>(word.size())};
    return scene_.text.between(start) == word ? std::optional(start) : std::nullopt;
  }

  bool isDeclaredInside(Variable variable) const {
    return std::ranges::any_of(find(scene_.block, Op::Declare), [&](const Path& path) {
      return path.back()->index == variable &&
             std::any_of(path.begin() + 1, path.end(), [](const Node* node) {
               return node->op == Op::Loop || node->op == Op::If ||
                      (node->op == Op::Block && node->index == ir::Braced);
             });
    });
  }

  /// Nothing else may see the tables that are no longer transformed: no caller, alias or handler.
  bool isSelfContained() const {
    const std::uint32_t begin = moved_.front().range.begin;
    if (scene_.text.hasDirective({begin, split_.end})) return false;
    for (const Variable table : changed_) {
      const Node* own = declarationOf(table);
      if (!own || code_.typeOf(table).reference || hasAlias(table) ||
          !scene_.seesEveryUse(table, std::max(begin, own->where.end)))
        return false;
    }
    return std::ranges::none_of(fits_, [&](Variable fit) { return hasAlias(fit); }) &&
           std::ranges::all_of(sides_, [&](Variable side) { return startsEmpty(side); });
  }

  const Node* declarationOf(Variable variable) const {
    for (const Path& path : find(scene_.block, Op::Declare))
      if (path.back()->index == variable) return path.back();
    return nullptr;
  }

  bool hasAlias(Variable variable) const {
    return std::ranges::any_of(
        usesOf(code_.definition.function->body, variable), [&](const Path& use) {
          return use.back()->where.begin < moved_.front().range.begin && code_.makesAlias(use);
        });
  }

  /// Rows that a side held before the split would be transformed too.
  bool startsEmpty(Variable side) const {
    const Node* own = declarationOf(side);
    if (own && !code_.touches(*own, table_) &&
        (!find(*own, Op::Call).empty() ||
         std::ranges::any_of(outerVariables(*own), [&](Variable each) {
           return code_.holdAlike(each, side) && code_.touches(*own, each);
         })))
      return false;
    return std::ranges::all_of(usesOf(code_.definition.function->body, side), [&](const Path& use) {
      return use.back()->where.begin >= splitBegin_ || code_.onlySizes(use);
    });
  }

  /// The statement as it applies to one side.
  std::optional<std::string> forSide(const Moved& step, Variable side) const {
    const std::string& name = code_.nameOf(side);
    const Variables tables{step.input, step.output.value_or(step.input)};
    if (!step.output || step.node->op != Op::Declare)
      return scene_.renamed(*step.node, step.range, tables, name);
    const auto value = scene_.renamed(*step.node, valueOf(step), tables, name);
    return value ? std::optional(name + " = " + *value + ";") : std::nullopt;
  }

  /// What follows the `=` of a declaration. Empty if it is written another way.
  Range valueOf(const Moved& step) const {
    const std::size_t sign = scene_.text.between(step.range).find('=');
    if (sign == std::string::npos) return {};
    const std::size_t start =
        scene_.text.between(step.range).find_first_not_of(" \t\r\n", sign + 1);
    return {static_cast<std::uint32_t>(step.range.begin + start), step.node->where.end};
  }

  std::vector<Edit> write() const {
    std::vector<Edit> edits;
    std::vector<std::string> added;
    for (const Moved& step : moved_) {
      const bool copies = step.output && *step.output != step.input;
      const std::string& input = code_.nameOf(step.input);
      if (!copies)
        edits.push_back(scene_.text.removal(step.range));
      else if (step.node->op == Op::Declare)
        edits.push_back(scene_.text.replacement(valueOf(step), input));
      else
        edits.push_back(scene_.text.replacement(step.range, code_.nameOf(step.output.value_or(0)) +
                                                                " = " + input + ";"));

      std::vector<Variable> sides{training_};
      if (step.output) std::ranges::remove_copy(sides_, std::back_inserter(sides), training_);
      for (const Variable side : sides) {
        const std::optional<std::string> text = forSide(step, side);
        if (!text) return {};
        added.push_back(
            *text + (side == training_ && !copies ? scene_.text.trailingComment(step.range) : ""));
      }
    }
    std::set<std::uint32_t> unlocked;
    for (const Variable side : sides_)
      if (const auto word = constOf(side); word && unlocked.insert(word->begin).second)
        edits.push_back(scene_.text.replacement(*word, ""));
    edits.push_back(scene_.text.insertionAfter(split_, added));
    return edits;
  }

  const Scene& scene_;
  const Code& code_;
  /// The variable that holds the rows as far as they have been transformed.
  Variable table_ = UINT32_MAX;
  Variables fits_;
  /// The tables that hold transformed rows now, and will not after the repair.
  Variables changed_;
  std::vector<Moved> moved_;
  Variables sides_;
  Variable training_ = 0;
  std::uint32_t splitBegin_ = 0;
  /// The last statement of the split.
  Range split_;
};

} // namespace

std::vector<Edit> moveFit(const Scene& scene) { return Mover(scene).edits(); }

} // namespace leakproof::fix
