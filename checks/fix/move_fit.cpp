// The repair of a fit before a split: fit on the training side, and transform each side.
#include "checks/fix/reach.h"
#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

constexpr std::string_view otherUse =
    "the table has another use than to be fitted, transformed and split";

/// A statement that moves behind the split.
struct Moved {
  const Node* node = nullptr;
  Range range;
  /// The table that it reads.
  Variable input = 0;
  /// The table that it writes. A fit writes none.
  std::optional<Variable> output;
};

bool mayJumpOut(const Node& statement) {
  const auto isFree = [](const Path& jump) {
    return !std::ranges::count(jump, Op::Loop, &Node::op);
  };
  return !find(statement, Op::Return).empty() || !find(statement, Op::Stop).empty() ||
         std::ranges::any_of(find(statement, Op::Break), isFree) ||
         std::ranges::any_of(find(statement, Op::Continue), isFree);
}

class Mover {
public:
  explicit Mover(const Scene& scene) : scene_(scene), code_(scene.code) {}

  Repair repair() {
    const std::vector<Node>& statements = scene_.block.parts;
    std::size_t at = scene_.first;
    for (const Variable each : outerVariables(statements[at]))
      if (code_.holdAlike(each, each) && !code_.writtenBy(statements[at]).contains(each))
        table_ = each;
    if (table_ == UINT32_MAX || !takeFit(statements[at]))
      return declined(
          "the fit is not one statement that reads nothing but a table and only learns from it");
    for (++at; at < statements.size(); ++at)
      if (isInvolved(statements[at]) && !takeTransform(statements[at]) && !takeFit(statements[at]))
        break;
    if (!moved_.back().output)
      return declined("no statement of the same block does nothing but apply the fit to the table");
    if (!findSplit(at) || !canMove() || !areSidesFit() || !isSelfContained() || !suitsAnyLength())
      return declined(obstacle_);
    return write();
  }

private:
  bool refuse(std::string_view obstacle) {
    obstacle_ = obstacle;
    return false;
  }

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
    return find(statement, Op::Function).empty() &&
           std::ranges::all_of(outerVariables(statement), [&](Variable each) {
             return each == table_ || fits_.contains(each) || written.contains(each);
           });
  }

  void take(const Node& statement, std::optional<Variable> output) {
    moved_.push_back(
        {&statement, scene_.text.statementAt(statement.where).value_or(Range{}), table_, output});
  }

  /// Something that is learned from the table, or worked out from fits alone.
  bool takeFit(const Node& statement) {
    const Variables written = code_.writtenBy(statement);
    if (written.size() != 1 || written.contains(table_) || statement.op == Op::Block ||
        statement.op == Op::Loop || statement.op == Op::If || !isClosed(statement, written) ||
        (!code_.touches(statement, table_) && !usesFit(statement)) ||
        code_.typeOf(*written.begin()).kind == ir::TypeKind::View)
      return false;
    if (code_.touches(statement, table_) && dealingOf(code_, statement, table_)) return false;
    take(statement, std::nullopt);
    fits_.insert(*written.begin());
    return true;
  }

  bool takeTransform(const Node& statement) {
    Variables written = code_.writtenBy(statement);
    std::erase_if(written, [&](Variable each) { return fits_.contains(each); });
    if (written.empty() && changesThroughReference(statement)) written.insert(table_);
    if (written.size() != 1 || !usesFit(statement) || !code_.touches(statement, table_) ||
        !isClosed(statement, written))
      return false;
    const Variable output = *written.begin();
    // Only a library is known to allow one table as both input and output.
    const bool isWhole = statement.op == Op::Declare || statement.op == Op::Model ||
                         (statement.op == Op::Assign && statement.operation == ir::Operator::None &&
                          statement.parts[0].op == Op::Local);
    if (output != table_ &&
        (!isWhole || !code_.holdAlike(table_, output) || isStatistic(statement)))
      return false;
    take(statement, output);
    table_ = output;
    changed_.insert(output);
    return true;
  }

  /// A matrix of means may have the type of the table.
  bool isStatistic(const Node& statement) const {
    return code_.typeOf(table_).kind == ir::TypeKind::Matrix &&
           std::ranges::any_of(find(statement, Op::Model), [&](const Path& path) {
             return code_.touches(*path.back(), table_) &&
                    code_.effectsAmong(*path.back(), {"reduce", "extreme"}) > 0;
           });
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
      if (touchesChanged(statement, true)) return refuse(otherUse);
      if (!code_.touches(statement, table_)) {
        isOver |= usesFit(statement) || std::ranges::any_of(split_.sides, [&](const Side& side) {
                    return code_.touches(statement, side.variable);
                  });
        continue;
      }
      std::optional<Dealing> dealing = dealingOf(code_, statement, table_);
      const std::optional<Range> range = scene_.text.statementAt(statement.where);
      if (!dealing)
        return refuse(
            split_.sides.size() < 2
                ? "the table goes into something other than a split that copies whole rows"
                : otherUse);
      if (!range) return refuse(hiddenByPreprocessor);
      if (isOver || usesFit(statement) || !find(statement, Op::Return).empty())
        return refuse("the fit or a side is used before the split is complete");
      if (split_.sides.empty()) splitBegin_ = range->begin;
      split_.merge(std::move(*dealing));
      splitEnd_ = *range;
      last_ = at;
    }
    if (split_.axes.size() > 1) return refuse("the split also cuts columns");
    return split_.sides.size() >= 2 || refuse("the split is not in the same block as the fit");
  }

  /// Whether the statements mean the same behind those that they pass.
  bool canMove() {
    if (std::ranges::any_of(moved_, [](const Moved& step) { return step.range.end == 0; }) ||
        scene_.text.hasDirective({moved_.front().range.begin, splitEnd_.end}))
      return refuse(hiddenByPreprocessor);
    Variables applied;
    for (auto step = moved_.rbegin(); step != moved_.rend(); ++step) {
      if (!step->output && !applied.contains(*code_.writtenBy(*step->node).begin()))
        return refuse(otherUse);
      applied.merge(outerVariables(*step->node));
    }
    const bool fitsOutlive =
        std::ranges::any_of(fits_, [&](Variable fit) { return !declarationIn(scene_.block, fit); });
    for (std::size_t i = scene_.first; i <= last_; ++i) {
      const Node& passed = scene_.block.parts[i];
      if (std::ranges::count(moved_, &passed, &Moved::node)) continue;
      if (fitsOutlive && mayJumpOut(passed))
        return refuse("the block may be left between the fit and the split");
      for (const Path& own : find(passed, Op::Declare))
        for (const Moved& step : moved_)
          if (!isNested(own) && step.range.begin < passed.where.begin &&
              !scene_.text.mentions(code_.nameOf(own.back()->index), step.range).empty() &&
              !declarationNames(*step.node, code_.nameOf(own.back()->index)))
            return refuse("a later variable hides a name that the fit or the transform uses");
    }
    return true;
  }

  static bool isNested(const Path& path) {
    return std::ranges::any_of(path, [](const Node* node) {
      return node->op == Op::Loop || node->op == Op::If ||
             (node->op == Op::Block &&
              (node->index == ir::Braced || node->parts.back().op == Op::Loop));
    });
  }

  bool declarationNames(const Node& statement, const std::string& name) const {
    return std::ranges::any_of(find(statement, Op::Declare), [&](const Path& own) {
      return code_.nameOf(own.back()->index) == name;
    });
  }

  /// Each side must be a table like the whole, with only its share of the rows, and one must train.
  bool areSidesFit() {
    std::vector<Candidate> candidates;
    for (const Side& side : split_.sides) {
      const ir::Type* type = typeOf(code_, side);
      const Variable owner = holderOf(code_, side.variable);
      const ir::Type& holder = code_.typeOf(owner);
      const bool isParameter = side.variable < code_.definition.function->parameters;
      if (!type || !code_.holdAlike(code_.typeOf(table_), *type) ||
          (holder.reference && !isParameter) || (type->constant && !holder.constant) ||
          (type != &holder && hasReferences(holder)))
        return refuse("a side is a view, or of another type than the table");
      if ((holder.constant && !constOf(owner)) || isDeclaredInside(side.variable) ||
          nameOf(side).empty())
        return refuse("a side cannot be changed where the split ends");
      if (!startsEmpty(code_, side, splitBegin_, split_.adds) || isResizedLater(side.variable))
        return refuse("a side may hold other rows than those of the split");
      candidates.push_back({&scene_.block.parts[last_], side});
    }
    const std::optional<std::size_t> training = trainedOn(code_, scene_.pipeline, candidates);
    if (!training) return refuse(trainingUnknown);
    training_ = *candidates[*training].side;
    return true;
  }

  bool hasReferences(const ir::Type& record) const {
    return std::ranges::any_of(record.fields, [&](const ir::Field& field) {
      return code_.definition.unit->types[field.type].reference;
    });
  }

  /// As a buffer is, that was made too long for its rows.
  bool isResizedLater(Variable side) const {
    return std::ranges::any_of(usesOf(scene_.block, side), [&](const Path& use) {
      const Node& user = *use[use.size() - 2];
      return use.back()->where.begin >= splitEnd_.end && code_.effectsAmong(user, {"resize"}) > 0;
    });
  }

  /// Empty if it has none that is certain.
  std::string nameOf(const Side& side) const {
    const std::string& name = code_.nameOf(side.variable);
    if (side.field.empty()) return name;
    const ir::Type& holder = code_.typeOf(side.variable);
    if (name.empty() || name == "this") return "";
    if (holder.name.ends_with("::pair")) return name + (side.field == "0" ? ".first" : ".second");
    if (holder.name.ends_with("::tuple")) return "std::get<" + side.field + ">(" + name + ")";
    return name + "." + side.field;
  }

  /// Where the block declares the variable, if that starts with `const`.
  std::optional<Range> constOf(Variable variable) const {
    constexpr std::string_view word = "const ";
    const Node* own = declarationIn(scene_.block, variable);
    if (!own) return std::nullopt;
    const Range start{own->where.begin, own->where.begin + static_cast<std::uint32_t>(word.size())};
    return scene_.text.between(start) == word ? std::optional(start) : std::nullopt;
  }

  bool isDeclaredInside(Variable variable) const {
    return std::ranges::any_of(find(scene_.block, Op::Declare), [&](const Path& path) {
      return path.back()->index == variable && isNested({path.begin() + 1, path.end()});
    });
  }

  /// Nothing else may see the tables that are no longer transformed: no caller, alias or handler.
  bool isSelfContained() {
    const std::uint32_t begin = moved_.front().range.begin;
    for (const Variable table : changed_) {
      const Node* own = declarationIn(scene_.block, table);
      if (!own || code_.typeOf(table).reference || scene_.hasAlias(table, begin) ||
          !scene_.seesEveryUse(table, std::max(begin, own->where.end)))
        return refuse("other code may see the table, which would no longer be transformed");
    }
    return std::ranges::none_of(fits_, [&](Variable fit) { return scene_.hasAlias(fit, begin); }) ||
           refuse("other code may see the fit before it is made");
  }

  bool suitsAnyLength() {
    Variables statistics;
    for (const Moved& step : moved_) {
      Subject subject{.table = step.input,
                      .output = step.output,
                      .axis = split_.axes.empty() ? 0 : *split_.axes.begin()};
      if (!step.output) subject.statistics = statistics;
      obstacle_ = doubtAbout(code_, *step.node, step.output ? Duty::Transform : Duty::Fit, subject);
      if (!obstacle_.empty()) return false;
      if (!step.output && step.node->op == Op::Declare) statistics.insert(step.node->index);
    }
    return true;
  }

  /// The statement as it applies to one side.
  std::optional<std::string> forSide(const Moved& step, const Side& side) const {
    const std::string name = nameOf(side);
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

  Repair write() const {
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

      std::vector<Side> sides{training_};
      if (step.output) std::ranges::remove_copy(split_.sides, std::back_inserter(sides), training_);
      for (const Side& side : sides) {
        const std::optional<std::string> text = forSide(step, side);
        if (!text) return declined("a macro or another variable is in the way of a side's name");
        added.push_back(
            *text + (side == training_ && !copies ? scene_.text.trailingComment(step.range) : ""));
      }
    }
    std::set<std::uint32_t> unlocked;
    for (const Side& side : split_.sides)
      if (const auto word = constOf(holderOf(code_, side.variable));
          word && unlocked.insert(word->begin).second)
        edits.push_back(scene_.text.replacement(*word, ""));
    edits.push_back(scene_.text.insertionAfter(splitEnd_, added));
    return {edits};
  }

  const Scene& scene_;
  const Code& code_;
  /// The variable that holds the rows as far as they have been transformed.
  Variable table_ = UINT32_MAX;
  Variables fits_;
  /// The tables that hold transformed rows now, and will not after the repair.
  Variables changed_;
  std::vector<Moved> moved_;
  Dealing split_;
  Side training_;
  std::uint32_t splitBegin_ = 0;
  /// The last statement of the split, and its place in the block.
  Range splitEnd_;
  std::size_t last_ = 0;
  std::string obstacle_;
};

} // namespace

Repair moveFit(const Scene& scene) { return Mover(scene).repair(); }

} // namespace leakproof::fix
