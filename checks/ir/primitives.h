#pragma once
#include <string_view>
namespace leakproof::ir {
struct PrimitiveInfo { std::string_view name; unsigned least; unsigned most; };
inline constexpr PrimitiveInfo primitives[] = {{"size", 1, 2}};
}
