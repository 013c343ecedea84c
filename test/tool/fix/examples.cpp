#include "test/tool/fix/examples.h"

#include <cmath>

namespace leakproof::testing {

void Examples::SetUp() {
  Workspace::SetUp();
  put("examples.h", contents(LEAKPROOF_DOCS "/checks/examples.h"));
  std::string rows;
  std::string series;
  for (int i = 0; i < 60; ++i) {
    const double a = 1 + (i % 7) * 0.25;
    const double b = std::sin(i);
    rows += std::to_string(a) + " " + std::to_string(b) + " " + std::to_string(a - b) + "\n";
    series += std::to_string(b) + "\n";
  }
  put("rows.txt", rows);
  put("series.txt", series);
}

std::string Examples::programOf(const std::string& statements) {
  return "#include \"examples.h\"\nint main() {\n" + statements + "}\n";
}

Strings Examples::blocksOf(const std::string& page, const std::string& language) {
  Strings blocks;
  const std::string fence = "```" + language + "\n";
  for (std::size_t at = 0; (at = page.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

void Examples::expectToRun(const Strings& programs, const std::string& flags) const {
  std::string text;
  std::string calls;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const std::string name = "program" + std::to_string(i) + "()";
    std::string program = programs[i];
    text += program.replace(program.find("int main()"), 10, "void " + name);
    calls += name + "; std::cout << \"done\\n\";\n";
  }
  put("all/all.cpp", text + "int main() {\n" + calls + "}\n");
  const Output output =
      run(LEAKPROOF_CXX " -std=c++17 -I. all/all.cpp " + flags + " -o all/all && all/all");
  ASSERT_EQ(output.status, 0) << output.err;
  std::size_t scored = 0;
  for (std::size_t at = 0; (at = output.out.find("\ndone\n", at)) != std::string::npos; ++at)
    scored += std::isdigit(static_cast<unsigned char>(output.out[at - 1])) ? 1 : 0;
  EXPECT_EQ(scored, programs.size()) << output.out;
}

} // namespace leakproof::testing
