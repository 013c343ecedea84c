#include "checks/models/effects.h"

#include "checks/ir/primitives.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace leakproof::models {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;

struct Infix {
  std::string_view spelling;
  Operator operation;
  int strength;
};

constexpr std::array<Infix, 13> infixes{{{"||", Operator::Or, 1},
                                         {"&&", Operator::And, 2},
                                         {"==", Operator::Equal, 3},
                                         {"!=", Operator::NotEqual, 3},
                                         {"<=", Operator::LessEqual, 3},
                                         {">=", Operator::GreaterEqual, 3},
                                         {"<", Operator::Less, 3},
                                         {">", Operator::Greater, 3},
                                         {"+", Operator::Add, 4},
                                         {"-", Operator::Subtract, 4},
                                         {"*", Operator::Multiply, 5},
                                         {"/", Operator::Divide, 5},
                                         {"%", Operator::Remainder, 5}}};

constexpr int deepestNesting = 64;

class Parser {
public:
  Parser(std::string_view text, ir::Function& function) : rest_(text), function_(function) {}

  Node effect() {
    Node node;
    if (const bool copies = take("let "); copies || take("ref ")) {
      const std::string name = word();
      expect("=");
      node = {.op = Op::Declare, .number = copies ? 0.0 : 1.0, .parts = {expression()}};
      node.index = function_.variables.size();
      function_.variables.push_back({name, 0});
    } else {
      node = expression();
    }
    if (!atEnd()) throw EffectError(fmt::format("unexpected '{}'", rest_));
    return node;
  }

private:
  bool atEnd() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  bool take(std::string_view token) {
    if (atEnd() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) throw EffectError(fmt::format("expected '{}' before '{}'", token, rest_));
  }

  std::string word() {
    atEnd();
    const auto* end = std::ranges::find_if_not(
        rest_, [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; });
    std::string name(rest_.begin(), end);
    if (name.empty()) throw EffectError(fmt::format("expected a name before '{}'", rest_));
    rest_.remove_prefix(name.size());
    return name;
  }

  Node expression() {
    Node condition = operation(1);
    if (take("+="))
      return {.op = Op::Assign, .operation = Operator::Add, .parts = {condition, expression()}};
    if (take("=")) return {.op = Op::Assign, .parts = {std::move(condition), expression()}};
    if (!take("?")) return condition;
    Node then = expression();
    expect(":");
    return {.op = Op::Choose, .parts = {std::move(condition), std::move(then), expression()}};
  }

  Node operation(int weakest) {
    Node left = operand();
    for (int length = 0;; ++length) {
      const auto* infix = std::ranges::find_if(infixes, [&](const Infix& each) {
        return !atEnd() && rest_.starts_with(each.spelling) && !rest_.starts_with("+=");
      });
      if (infix == infixes.end() || infix->strength < weakest) return left;
      if (length > deepestNesting) throw EffectError("the expression is too long");
      take(infix->spelling);
      left = {.op = Op::Binary,
              .operation = infix->operation,
              .parts = {std::move(left), operation(infix->strength + 1)}};
    }
  }

  Node operand() {
    if (++operands_ > deepestNesting * 4) throw EffectError("the expression is too long");
    if (take("-")) return {.op = Op::Unary, .operation = Operator::Negate, .parts = {operand()}};
    if (take("!")) return {.op = Op::Unary, .operation = Operator::Not, .parts = {operand()}};
    if (take("*")) return {.op = Op::Dereference, .parts = {operand()}};
    if (take("&")) return {.op = Op::Address, .parts = {operand()}};
    Node node = primary();
    for (int length = 0; length < deepestNesting; ++length) {
      if (take(".")) {
        node = {.op = Op::Field, .name = word(), .parts = {std::move(node)}};
      } else if (take("[")) {
        node = {.op = Op::Index, .parts = {std::move(node), expression()}};
        expect("]");
      } else {
        break;
      }
    }
    return node;
  }

  Node primary() {
    if (take("(")) {
      Node steps = sequence();
      return steps.parts.size() == 1 ? std::move(steps.parts[0]) : std::move(steps);
    }
    if (!atEnd() && std::isdigit(static_cast<unsigned char>(rest_[0]))) {
      Node number{.op = Op::Number};
      const char* end = std::from_chars(rest_.begin(), rest_.end(), number.number).ptr;
      rest_.remove_prefix(end - rest_.begin());
      return number;
    }
    if (take("'")) {
      Node text{.op = Op::Text, .name = word()};
      expect("'");
      return text;
    }
    const std::string name = word();
    if (take("(")) return name == "repeat" ? repeat() : call(name);
    const auto known = std::ranges::find(function_.variables, name, &ir::Variable::name);
    if (known == function_.variables.end())
      throw EffectError(fmt::format("'{}' is not an argument of this call", name));
    return {.op = Op::Local,
            .index = static_cast<std::uint32_t>(known - function_.variables.begin())};
  }

  /// Effects between commas, up to a closing parenthesis.
  Node sequence() {
    Node block{.op = Op::Block};
    do block.parts.push_back(expression());
    while (take(","));
    expect(")");
    return block;
  }

  /// `repeat(i, count, effects...)` is `for (i = 0; i < count; ++i)`.
  Node repeat() {
    const Node counter{.op = Op::Local,
                       .index = static_cast<std::uint32_t>(function_.variables.size())};
    const Node limit{.op = Op::Local, .index = counter.index + 1};
    function_.variables.push_back({word(), 0});
    function_.variables.push_back({"", 0});
    expect(",");
    const Node count = expression();
    expect(",");
    const Node one{.op = Op::Number, .number = 1};
    const Node loop{
        .op = Op::Loop,
        .parts = {{.op = Op::Binary, .operation = Operator::Less, .parts = {counter, limit}},
                  sequence(),
                  {.op = Op::Assign, .operation = Operator::Add, .parts = {counter, one}}}};
    function_.variables[counter.index].name.clear();
    return {.op = Op::Block,
            .parts = {{.op = Op::Declare, .index = counter.index, .parts = {{.op = Op::Number}}},
                      {.op = Op::Declare, .index = limit.index, .parts = {count}},
                      loop}};
  }

  Node call(const std::string& name) {
    const auto* known = std::ranges::find(ir::primitives, name, &ir::PrimitiveInfo::name);
    if (known == std::end(ir::primitives))
      throw EffectError(fmt::format("'{}' is not an effect", name));
    Node node{.op = Op::Primitive,
              .index = static_cast<std::uint32_t>(known - std::begin(ir::primitives)),
              .name = name};
    if (!take(")")) node.parts = sequence().parts;
    if (node.parts.size() < known->least || node.parts.size() > known->most)
      throw EffectError(fmt::format("'{}' takes {} to {} arguments, not {}", name, known->least,
                                    known->most, node.parts.size()));
    return node;
  }

  std::string_view rest_;
  ir::Function& function_;
  int operands_ = 0;
};

} // namespace

Node parseEffect(std::string_view text, ir::Function& function) {
  return Parser(text, function).effect();
}

} // namespace leakproof::models
