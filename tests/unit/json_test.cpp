#include "text/json.h"

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/errors.h"
#include "random_text.h"

namespace cliscript::text {
namespace {

using Strings = std::vector<std::string>;

Strings find_differences(std::string_view actual, std::string_view expected) {
  return Json::parse(actual).find_differences(Json::parse(expected));
}

TEST(Json, DifferencesArePointers) {
  EXPECT_EQ(find_differences(R"({"b":1.0,"a":[]})", R"({"a":[],"b":1})"), Strings{});
  EXPECT_EQ(find_differences(R"({"a/b":[1,2],"new":null})", R"({"a/b":["1"]})"),
            (Strings{R"(/a~1b/0: expected "1", found 1)", "/a~1b/1: expected nothing, found 2",
                     "/new: expected nothing, found null"}));
  EXPECT_EQ(find_differences("-1", "18446744073709551615").size(), 1U);
}

TEST(Json, IntegersAreExact) {
  const std::string huge = "1" + std::string(400, '0');
  EXPECT_EQ(find_differences("[1e2,-0,120e-1,0.1]", "[100,0.0,12,0.10000000000000001]"), Strings{});
  EXPECT_EQ(find_differences("18446744073709551616", "18446744073709551617"),
            Strings{"the top level: expected 18446744073709551617, found 18446744073709551616"});
  EXPECT_EQ(find_differences("9007199254740993", "9007199254740992.0").size(), 1U);
  EXPECT_EQ(find_differences(huge + "1", huge + "2").size(), 1U);
  EXPECT_EQ(Json::parse("[ " + huge + " ]").format_text(), "[" + huge + "]");
}

TEST(Json, ADuplicateKeyIsRejectedWhereItIsRead) {
  const Json json = Json::parse(R"({"bad":{"a":1,"\u0061":2},"good":1})");
  EXPECT_TRUE(json.find("/good"));
  EXPECT_THROW(std::ignore = json.find("/bad/a"), JsonDuplicateKeyError);
  EXPECT_THROW(std::ignore = json.format_text(), JsonDuplicateKeyError);
  EXPECT_THROW(find_differences(R"({"a":1,"a":2})", R"({"a":2})"), JsonDuplicateKeyError);
}

TEST(Json, Pointers) {
  const Json json = Json::parse(R"({"":0,"~1":1,"list":["x"]})");
  EXPECT_EQ(json.find("/").value_or(json).format_text(), "0");
  EXPECT_EQ(json.find("/~01").value_or(json).format_text(), "1");
  for (const char* absent : {"/list/00", "/list/-", "/list/1", "/list/0/0"})
    EXPECT_FALSE(json.find(absent)) << absent;
  EXPECT_THROW(Json::validate_pointer("list"), InputError);
  EXPECT_THROW(Json::validate_pointer("/~2"), InputError);
}

// A random value in its compact serialization, and in one with blanks, escapes, and keys that are out of
// order.
struct Serializations {
  std::string compact;
  std::string loose;
};

class RandomJson {
 public:
  explicit RandomJson(unsigned seed) : random_(seed) {}

  Serializations value(const std::string& pointer, int depth) {
    const std::size_t kind = random_.below(depth == 0 ? 2 : 4);
    Serializations result = kind < 2 ? scalar(kind == 0) : container(pointer, depth, kind == 2);
    values[pointer] = result.compact;
    result.loose = blanks() + result.loose + blanks();
    return result;
  }

  std::map<std::string, std::string> values;  // Each pointer has its value's compact serialization.

 private:
  std::string blanks() { return random_.text({" ", "\n", "\t", "\r"}, 2); }

  Serializations scalar(bool is_string) {
    const std::string text =
        is_string ? '"' + random_.text({"a", "]", "{", ",", ":", " ", R"(\")", R"(\\)"}, 4) + '"'
                  : random_.pick({"0", "-12", "2.5", "true", "false", "null"});
    return {text, text};
  }

  Serializations container(const std::string& pointer, int depth, bool is_array) {
    Serializations result;
    for (std::size_t index = 0, count = random_.below(4); index < count; ++index) {
      const std::string name = std::to_string(index);
      const auto [compact, loose] = value((pointer + "/").append(name), depth - 1);
      const std::string comma = index == 0 ? "" : ",";
      result.compact.append(comma).append(is_array ? "" : '"' + name + "\":").append(compact);
      if (is_array) {
        result.loose += comma + loose;
      } else {
        const std::string key = (random_.coin() ? "\"" : "\"\\u003") + name + '"';
        result.loose.insert(0, (key + blanks()).append(":").append(loose).append(comma));
      }
    }
    const std::string open = is_array ? "[" : "{";
    const std::string close = is_array ? "]" : "}";
    return {open + result.compact + close, open + blanks() + result.loose + close};
  }

  RandomText random_;
};

TEST(Json, EverySerializationAgreesWithTheLibraryTree) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomJson random(seed);
    const auto [compact, loose] = random.value("", 4);
    const Json json = Json::parse((seed % 2 == 0 ? "\xEF\xBB\xBF" : "") + loose);
    ASSERT_EQ(json.find_differences(Json::parse(compact)), Strings{}) << loose;
    const auto tree = nlohmann::json::parse(loose);
    for (const auto& [pointer, value] : random.values) {
      ASSERT_EQ(json.find(pointer).value_or(Json::parse("1")).format_text(), Json::parse(value).format_text())
          << loose << pointer;
      const nlohmann::json& node = tree.at(nlohmann::json::json_pointer(pointer));
      ASSERT_EQ(json.find(pointer).value_or(Json::parse("1")).format_text(),
                node.is_string() ? node.get<std::string>() : node.dump())
          << loose << pointer;
      ASSERT_FALSE(json.find(pointer + "/4")) << loose << pointer;
    }
    const std::string other = RandomJson(seed + 1).value("", 4).compact;
    ASSERT_EQ(json.find_differences(Json::parse(other)).empty(), other == compact) << loose << other;
  }
}

TEST(Json, AValueThatIsJsonSyntaxErrorIsAString) {
  EXPECT_EQ(Json::parse_or_string("a \"b\" \\").format_text(), "a \"b\" \\");
  EXPECT_EQ(Json::parse(R"("\u00e9")").find_differences(Json::parse_or_string("\xC3\xA9")), Strings{});
  EXPECT_THROW(Json::parse_or_string("\xFF"), InputError);
}

TEST(Json, RejectsTextThatIsNotOneValue) {
  for (const std::string& text : Strings{"", "{} {}", "[1,]", std::string("1\0x", 3), "1e999"}) {
    EXPECT_THROW(Json::parse(text), JsonSyntaxError) << text;
  }
  EXPECT_THROW(Json::parse(std::string(100000, '[') + std::string(100000, ']')), ResourceLimitError);
  EXPECT_NO_THROW(Json::parse("\"\\\"" + std::string(1000, '[') + "\""));
}

}  // namespace
}  // namespace cliscript::text
