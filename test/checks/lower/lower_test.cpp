#include "test/checks/lower/lowering.h"

namespace leakproof::program {
namespace {

using ::testing::HasSubstr;

Strings rolesOf(const ir::Unit& unit) {
  static const Strings words{"train", "test", "validation", "label", "not-data"};
  Strings lines;
  for (const ir::RoleComment& each : unit.roles)
    lines.push_back(displayPath(unit.files[each.where.file]) + ":" + std::to_string(each.line) +
                    " " + words[static_cast<std::size_t>(each.role)] + " " + each.variable);
  return lines;
}

TEST_F(Lowering, StructuredBindingsAreNamedReferences) {
  const std::string text = shown(lowered(R"(#include <utility>
    struct Sides { int first, second; };
    void use(int) {}
    int main() {
      auto [train, test] = Sides{};
      const auto& [x, y] = std::pair(train, test);
      use(y);
    })"));
  EXPECT_THAT(text, HasSubstr("&train = .first; &test = .second"));
  EXPECT_THAT(text, HasSubstr("&x = .0; &y = .1; use(y)"));
}

TEST_F(Lowering, ARoleSpeaksOfItsOwnLineOrOfTheNextWithCode) {
  const ir::Unit unit = lowered(R"(int main() {
      int a; // leakproof: train
      // leakproof: test b, label y
      // The rest.

      int b, y;
      /* leakproof: not-data */ int c;
      const char* text = "// leakproof: test";
      // leakproof::Dataset is a class, and this is no role.
      int d; /** leakproof: validation */
    })");
  EXPECT_EQ(rolesOf(unit), (Strings{"main.cpp:2 train ", "main.cpp:6 test b", "main.cpp:6 label y",
                                    "main.cpp:7 not-data ", "main.cpp:10 validation "}));
  EXPECT_TRUE(unit.problems.empty());
}

TEST_F(Lowering, RolesInAHeaderAreReadWithAndWithoutAPreamble) {
  put("sides.h", "#include <vector>\nstruct Sides {\n  std::vector<int> a; // leakproof: test\n};");
  for (const std::string value : {"0", "1", "2"})
    EXPECT_EQ(
        rolesOf(lowered("#include \"sides.h\"\nint main() { Sides s; return " + value + ";}")),
        Strings{"sides.h:3 test "});
}

TEST_F(Lowering, AMisspeltRoleIsAFaultOfItsOwn) {
  for (const std::string words : {"tset", "", "train a b", "train,", "test a.b"}) {
    const ir::Unit unit = lowered("int main() {\n  int a; // leakproof: " + words + "\n}");
    ASSERT_EQ(unit.problems.size(), 1U) << words;
    EXPECT_TRUE(unit.problems[0].isFaultOfItsOwn);
    EXPECT_EQ(unit.problems[0].where.line, 2U);
    EXPECT_THAT(unit.problems[0].message, HasSubstr("train, test, validation, label or not-data"));
    EXPECT_FALSE(unit.functions[0].hasErrors);
  }
}

TEST_F(Lowering, CodeWithErrorsKeepsItsData) {
  const std::pair<const char*, const char*> kept[] = {
      {"Frame a = load(v);", "?load(v)"},
      {"Frame a(v, w);", "(v, w)"},
      {"lib::Frame a = lib::load(v);", "?load(v)"},
      {"Frame a; a.fit(v, a);", "?fit(a, v, a)"},
      {"auto a = load(v); v.absent(a, w);", "?absent(v, a, w)"},
      {"auto [a, b] = cut(v); go(b);", "?go(b)"},
      {"lib::plot(v); lib::plot(w);", "?plot(v); ?plot(w)"},
      {"Frame a; for (auto& row : a) { v.add(row); }", "(a, v)"},
      {"each(v, [&] { return w; });", "?each(v, a lambda(w.w))"},
  };
  for (const auto& [code, ir] : kept)
    EXPECT_THAT(
        shown(lowered("struct Rows {};\nint main() { Rows v, w; " + std::string(code) + "}")),
        HasSubstr(ir));
}

} // namespace
} // namespace leakproof::program
