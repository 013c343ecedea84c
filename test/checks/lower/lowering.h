// Lowers a snippet, and shows its IR as text.
#pragma once

#include "test/checks/program/reading.h"

#include <gmock/gmock.h>

namespace leakproof::program {

class Lowering : public Reading {
protected:
  ir::Unit lowered(const std::string& text) {
    put("main.cpp", text);
    return *source().unit->unpack();
  }

  /// The declarations, calls and unread code of a function: `x = ?f(y)` has a Broken node.
  static std::string shown(const ir::Unit& unit, const std::string& name = "main") {
    const auto function = std::ranges::find(unit.functions, name, &ir::Function::name);
    return function == unit.functions.end() ? "" : shown(unit, *function, function->body);
  }

private:
  static std::string shown(const ir::Unit& unit, const ir::Function& function,
                           const ir::Node& node) {
    using ir::Op;
    std::string parts;
    for (const ir::Node& part : node.parts)
      if (const std::string text = shown(unit, function, part); !text.empty())
        parts += (parts.empty() ? "" : node.op == Op::Block ? "; " : ", ") + text;
    const auto callee = std::ranges::find(unit.functions, node.name, &ir::Function::key);
    const std::string name = callee == unit.functions.end() ? node.name : callee->name;
    switch (node.op) {
    case Op::Local: return function.variables[node.index].name;
    case Op::Declare:
      return (unit.types[node.type].reference ? "&" : "") + function.variables[node.index].name +
             " = " + parts;
    case Op::Field: return parts + "." + name;
    case Op::Broken: return "?" + name + "(" + parts + ")";
    case Op::Call:
    case Op::Function:
    case Op::Model: return name + "(" + parts + ")";
    case Op::Loop: return "loop(" + parts + ")";
    default: return parts;
    }
  }
};

} // namespace leakproof::program
