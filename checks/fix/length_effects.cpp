#include "checks/fix/length_walk.h"

#include <algorithm>
#include <array>

namespace leakproof::fix::lengths {
namespace {

enum class Kind : std::uint8_t {
  Blank,
  Unrelated,
  Copy,
  CellByCell,
  OtherLayout,
  Size,
  Cells,
  IsVector,
  Filled,
  Repeated,
  Resize,
  Begin,
  End,
  Range,
  Inserter,
  Append,
  Reorder,
  Swap,
  Best,
  Key,
  Find,
  At,
  Slice,
  Along,
  Reduce,
  Apply,
  Invoke,
  Each,
  Print,
};

/// The effects that are followed. Those for input, output and chance are left out on purpose.
std::optional<Kind> kindOf(std::string_view name) {
  using enum Kind;
  static const std::map<std::string_view, Kind> kinds{{"nothing", Blank},
                                                      {"blank", Blank},
                                                      {"unknown", Unrelated},
                                                      {"succeeded", Unrelated},
                                                      {"storage_order", Unrelated},
                                                      {"long_axis", Unrelated},
                                                      {"rank", Unrelated},
                                                      {"is_array", Unrelated},
                                                      {"same", Unrelated},
                                                      {"copy", Copy},
                                                      {"converted", Copy},
                                                      {"as_vector", Copy},
                                                      {"as_text", Copy},
                                                      {"noise_if_asked", Copy},
                                                      {"floor", Copy},
                                                      {"mix", CellByCell},
                                                      {"least", CellByCell},
                                                      {"most", CellByCell},
                                                      {"fill_where", CellByCell},
                                                      {"transpose", OtherLayout},
                                                      {"flatten", OtherLayout},
                                                      {"column", OtherLayout},
                                                      {"diagonal", OtherLayout},
                                                      {"product", OtherLayout},
                                                      {"join", OtherLayout},
                                                      {"contains", OtherLayout},
                                                      {"iota", OtherLayout},
                                                      {"size", Size},
                                                      {"cells", Cells},
                                                      {"is_vector", IsVector},
                                                      {"filled", Filled},
                                                      {"repeated", Repeated},
                                                      {"resize", Resize},
                                                      {"begin", Begin},
                                                      {"end", End},
                                                      {"range", Range},
                                                      {"inserter", Inserter},
                                                      {"append", Append},
                                                      {"sort", Reorder},
                                                      {"swap", Swap},
                                                      {"best", Best},
                                                      {"entry", Key},
                                                      {"find", Find},
                                                      {"at", At},
                                                      {"slice", Slice},
                                                      {"select", Slice},
                                                      {"along", Along},
                                                      {"reduce", Reduce},
                                                      {"extreme", Reduce},
                                                      {"arg_extreme", Reduce},
                                                      {"fit", Reduce},
                                                      {"apply", Apply},
                                                      {"invoke", Invoke},
                                                      {"compare_by", Invoke},
                                                      {"each", Each},
                                                      {"print", Print}};
  const auto known = kinds.find(name);
  return known == kinds.end() ? std::nullopt : std::optional(known->second);
}

} // namespace

Value Walk::effect(const std::string& name, Values arguments) {
  const std::optional<Kind> kind = kindOf(name);
  if (!kind) return unfollowed();
  const Value first = arguments.empty() ? Value{} : arguments[0];
  const Values rest = arguments.subspan(!arguments.empty());
  const auto anyElement = [&](const Value& all) {
    return hasRows(all.sort) ? Value{Sort::Data, all.object} : partOf(all, {});
  };
  switch (*kind) {
  case Kind::Blank: return {Sort::Unset};
  case Kind::Unrelated: return {.isScalar = true};
  case Kind::Copy: return read(*create(first, nullptr));
  case Kind::CellByCell: return cellByCell(arguments);
  case Kind::OtherLayout: {
    Value result = partOf(first, {});
    for (const Value& each : arguments) result.sort = join(result.sort, plain(each));
    return result;
  }
  case Kind::Size: return size(arguments);
  case Kind::Cells: return first.sort == Sort::Table ? Value{Sort::Share} : size(arguments);
  case Kind::IsVector:
    return hasRows(first.sort) ? Value{.number = first.sort == Sort::Column} : Value{};
  case Kind::Filled: return filled(arguments);
  case Kind::Repeated:
    if (rest[subject_.axis].sort == Sort::Count && rest[1 - subject_.axis].number == 1)
      return plain(first), Value{Sort::Table};
    return effect("join", arguments);
  case Kind::Resize: {
    if (hasRows(first.sort) || arguments.size() > 3) return unfollowed();
    const Value sized = filled(std::array{rest[1], rest[0]});
    write(hasRows(sized.sort) ? first : partOf(first, {}), sized);
    return {};
  }
  case Kind::Begin:
    return rest.empty() || !hasRows(first.sort) ? iterator(first, Sort::First) : unfollowed();
  case Kind::End: return iterator(first, Sort::Last);
  case Kind::Range: return range(first, rest[0]);
  case Kind::Inserter: return pointerTo(first, Sort::Appender);
  case Kind::Append: return append(first, rest[0]), Value{};
  case Kind::Reorder:
  case Kind::Best: {
    const Value all = *kind == Kind::Best ? range(first, rest[0]) : first;
    if (hasRows(all.sort) && transforms())
      return doubt("depends on other rows than the one at hand");
    if (!arguments.back().function.empty())
      invoke(arguments.back(), std::array{anyElement(all), anyElement(all)});
    if (*kind == Kind::Best) return pointerTo(anyElement(all), plain(anyElement(all)));
    return write(all, all), Value{};
  }
  case Kind::Swap: {
    const Value old = effect("copy", {&first, 1});
    write(first, rest[0]);
    return write(rest[0], old), Value{};
  }
  case Kind::Key: return plain(first), partOf(first, rest);
  case Kind::Find: return plain(first), pointerTo(partOf(first, rest));
  case Kind::At: {
    if (!hasRows(first.sort)) return partOf(first, rest);
    if (rest.size() == 1) return element(first, rest[0]);
    if (rest.size() > 2) return unfollowed();
    return partOf(rowAt(first, rest[subject_.axis]), rest.subspan(1 - subject_.axis, 1));
  }
  case Kind::Slice: return slice(arguments);
  case Kind::Along: {
    Value result = first;
    if (!rest[0].number) return unfollowed();
    result.along = static_cast<int>(*rest[0].number);
    return result;
  }
  case Kind::Reduce:
    return name == "fit" && !rest.empty() ? effect("join", arguments) : reduce(arguments);
  case Kind::Apply: {
    const Sort learned = plain(first);
    return {hasRows(rest[0].sort) ? rest[0].sort : join(learned, plain(rest[0]))};
  }
  case Kind::Invoke:
    return name == "compare_by" && first.function.empty() ? cellByCell(rest) : invoke(first, rest);
  case Kind::Each: {
    if (rest.size() > 1) return unfollowed();
    // The function runs once for each cell, so it may keep nothing from one to the next.
    passes_.emplace_back();
    const Sort sort = plain(invoke(rest[0], std::array{Value{anyElement(first).sort}}));
    if (!passes_.back().written.empty() || !passes_.back().grown.empty()) unfollowed();
    passes_.pop_back();
    return {hasRows(first.sort) ? first.sort : sort};
  }
  case Kind::Print:
    if (!rest.empty()) write(first, {});
    return {};
  }
  return unfollowed();
}

Value Walk::size(Values arguments) {
  const Value& all = arguments[0];
  const auto result = [](Sort sort) { return Value{.sort = sort, .isScalar = true}; };
  if (all.sort == Sort::Stale) return result(Sort::Stale);
  if (!hasRows(all.sort))
    return result(all.sort == Sort::Data || all.sort == Sort::Sample ? Sort::Width : Sort::Given);
  if (arguments.size() == 1 || arguments[1].number == subject_.axis) return result(Sort::Count);
  if (arguments[1].number != 1 - subject_.axis) return unfollowed();
  return result(all.sort == Sort::Table ? Sort::Width : Sort::Given);
}

/// The arguments are a value and the sizes.
Value Walk::filled(Values arguments) {
  const Values sizes = arguments.subspan(1);
  const Sort value = arguments[0].sort == Sort::Unset ? Sort::Given : plain(arguments[0]);
  if (sizes.size() == 1 && sizes[0].sort == Sort::Count)
    return {isMatrix_ ? Sort::Column : Sort::Table};
  if (sizes.size() == 2 && sizes[subject_.axis].sort == Sort::Count) {
    const Value& width = sizes[1 - subject_.axis];
    partOf({}, {&width, 1});
    return {width.sort == Sort::Width ? Sort::Table : Sort::Column};
  }
  partOf({}, sizes);
  return {sizes[0].number == 0 ? Sort::Unset : value};
}

/// The arguments are a matrix, an axis, a first position and perhaps a count.
Value Walk::slice(Values arguments) {
  const Value& all = arguments[0];
  if (!hasRows(all.sort)) return partOf(all, arguments.subspan(2));
  if (arguments[1].number == 1 - subject_.axis)
    return partOf({Sort::Column, all.object}, arguments.subspan(2));
  if (arguments[1].number != subject_.axis || (arguments.size() > 3 && arguments[3].number != 1))
    return doubt("works on a range of the rows");
  return rowAt(all, arguments[2]);
}

Value Walk::reduce(Values arguments) {
  const Value& all = arguments[0];
  if (!hasRows(all.sort)) return {plain(all)};
  if (arguments.size() > 1 && !arguments[1].number) return unfollowed();
  const double axis =
      arguments.size() > 1 ? arguments[1].number.value_or(0) : all.along.value_or(subject_.axis);
  if (axis == 1 - subject_.axis) return {Sort::Column};
  if (axis != subject_.axis) return unfollowed();
  return transforms() ? doubt("depends on other rows than the one at hand") : Value{Sort::Data};
}

Value Walk::iterator(const Value& container, Sort overRows) {
  if (!hasRows(container.sort)) return pointerTo(partOf(container, {}));
  return container.sort == Sort::Table && isMatrix_ ? unfollowed() : pointerTo(container, overRows);
}

Value Walk::range(const Value& first, const Value& last) {
  if (first.sort == Sort::First && (last.sort == Sort::Last || last.sort == Sort::Count))
    return {first.pointee->sort, first.pointee->object};
  if (walksRows(first.sort)) return doubt("works on a range of the rows");
  plain(last);
  return partOf(dereference(first), {});
}

} // namespace leakproof::fix::lengths
