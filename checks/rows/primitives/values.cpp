// Effects on single values, and the table of all effects.
#include "checks/ir/primitives.h"
#include "checks/rows/primitives/primitives.h"

#include <algorithm>
#include <stdexcept>

namespace leakproof::rows {
namespace {

using ir::Operator;

/// A cell-by-cell function of the arguments, of which no more is known.
ValuePtr mix(const Use& use) {
  ValuePtr result = scalar();
  for (std::size_t i = 0; i < use.arguments.size(); ++i)
    result = zip(result, use.value(i), [&](ValuePtr a, ValuePtr b) {
      return scalar({}, meet(depsOf(a), use.in.reach(b, SummaryKind::Statistic), Contact::Sum),
                    true);
    });
  return result;
}

ValuePtr blank(const Use& use) {
  const ir::Node& call = *use.in.frame().modelCall;
  const ir::Type& own = use.in.typeOf({.op = ir::Op::Local});
  const ir::Type& container = own.element ? own : use.in.typeAt(call.type);
  return use.in.blank(use.in.typeAt(container.element), true, 1);
}

ValuePtr invokeWith(const Use& use) {
  Values arguments;
  const ValuePtr rest = use.value(1);
  for (std::size_t i = 0; isRecord(rest) && i < rest->fields.size(); ++i)
    arguments.push_back(fieldOf(rest, intern(std::to_string(i))));
  return use.in.invoke(use.arguments[0], arguments);
}

/// Calls a function of two values. One that the library supplies is taken to compare them.
ValuePtr compareBy(const Use& use) {
  const ValuePtr function = use.value(0);
  if (isRecord(function) && function->name)
    return use.in.invoke(use.arguments[0], {use.arguments[1], use.arguments[2]});
  const bool equates = use.type(0).name.find("equal") != std::string::npos;
  return use.in.combine(equates ? Operator::Equal : Operator::Subtract, use.arguments[1],
                        use.arguments[2]);
}

ValuePtr each(const Use& use) {
  const SiteId site = store().site;
  return zip(use.value(0), use.has(2) ? use.value(2) : scalar(),
             [&](ValuePtr cell, ValuePtr other) {
               store().site = site;
               const ValuePtr result =
                   use.in.invoke(use.arguments[1], use.has(2) ? Values{cell, other} : Values{cell});
               return use.in.load(result);
             });
}

/// The block that a pointer has, or for a null one a block that lasts from one call to the next.
ValuePtr regrown(const Use& use) {
  if (isPointer(use.value(0))) return use.value(0);
  const ValuePtr block = use.in.slotFor(hashOf(store().site, 2));
  use.in.modify(block, [](ValuePtr old) {
    return old ? old : filled(symbolFor(store().site, SymbolKind::Count), nullptr);
  });
  return use.in.firstElement(block);
}

/// A record that may be of several classes has a field "?".
ValuePtr isA(const Use& use) {
  const ValuePtr object = use.value(0);
  if (!isRecord(object) || !object->name ||
      std::ranges::count(object->fields, intern("?"), &std::pair<Name, ValuePtr>::first))
    return scalar();
  return scalar(object->name == use.value(1)->name);
}

/// An empty optional is a text, which a join with anything but a number forgets.
ValuePtr isSet(const Use& use) {
  const ValuePtr content = use.value(0);
  const Formula empty = textValue("nullopt")->formula;
  if (numberOf(content) == empty) return scalar(0);
  const bool isPlain =
      numberOf(content).known() && !content->hasDeps &&
      !anyAtom(content->formula, [](const Atom* atom) { return atom->kind == AtomKind::Choose; });
  return scalar(isPlain || isRecord(content) || isArray(content) ? Formula(1) : likely());
}

ValuePtr enclosing(const Use& use) {
  if (!isPointer(use.value(0))) return use.value(0);
  return changed(use.value(0), [&](Value& copy) {
    for (Place& place : copy.places)
      if (!place.path.empty() && place.path.back().name == use.value(1)->name)
        place.path.pop_back();
  });
}

constexpr Primitive all[] = {
    {"enclosing", enclosing},
    {"is_a", isA},
    {"is_set", isSet},
    {"regrown", regrown},
    {"many", [](const Use&) { return scalar(symbolFor(store().site, SymbolKind::Count)); }},
    {"as_text", [](const Use& use) { return use.in.asText(use.arguments[0]); }},
    {"compare_by", compareBy},
    {"each", each},
    {"nothing", [](const Use&) -> ValuePtr { return nullptr; }},
    {"start", invokeWith},
    {"wait", [](const Use&) -> ValuePtr { return nullptr; }},
    {"wake", [](const Use&) -> ValuePtr { return nullptr; }},
    {"drop_key", [](const Use&) -> ValuePtr { return nullptr; }},
    {"addressed", [](const Use&) { return scalar(); }},
    {"unknown", [](const Use&) { return scalar(symbolFor(store().site, SymbolKind::Small)); }},
    {"succeeded", [](const Use&) { return scalar(likely()); }},
    {"blank", blank},
    {"copy", [](const Use& use) { return settle(use.value(0)); }},
    {"mix", mix},
    {"floor",
     [](const Use& use) {
       return mapLeaves(use.value(0), [](ValuePtr cell) {
         return scalar(truncate(numberOf(cell)), depsOf(cell));
       });
     }},
    {"least",
     [](const Use& use) { return use.in.combine(Operator::Minimum, use.value(0), use.value(1)); }},
    {"most",
     [](const Use& use) { return use.in.combine(Operator::Maximum, use.value(0), use.value(1)); }},
    {"swap",
     [](const Use& use) -> ValuePtr {
       use.in.swapPlaces(use.arguments[0], use.arguments[1]);
       return nullptr;
     }},
    {"invoke",
     [](const Use& use) {
       return use.in.invoke(use.arguments[0], {use.arguments.begin() + 1, use.arguments.end()});
     }},
    {"invoke_with", invokeWith},
    {"allocate", [](const Use& use) { return use.in.addressOf(use.in.allocate(use.value(0))); }},
    {"is_array", [](const Use& use) { return scalar(isArray(use.value(0))); }},
};

} // namespace

std::span<const Primitive> valuePrimitives() { return all; }

int Use::axis(std::size_t i, ValuePtr array) const {
  const double given = numberOf(value(i)).constant().value_or(0);
  const auto rank = static_cast<double>(shapeOf(array).size());
  return static_cast<int>(std::clamp(given < 0 ? given + rank : given, 0.0, 8.0));
}

ValuePtr runPrimitive(const Use& use) {
  static const auto table = [] {
    std::vector<ValuePtr (*)(const Use&)> functions(std::size(ir::primitives));
    for (const auto group :
         {valuePrimitives(), containerPrimitives(), matrixPrimitives(), inputPrimitives(),
          learningPrimitives(), tensorPrimitives(), objectPrimitives()})
      for (const Primitive& each : group)
        functions.at(std::ranges::find(ir::primitives, each.name, &ir::PrimitiveInfo::name) -
                     std::begin(ir::primitives)) = each.run;
    if (std::ranges::count(functions, nullptr)) throw std::logic_error("an effect has no code");
    return functions;
  }();
  return table[use.node.index](use);
}

} // namespace leakproof::rows
