#include "util/options/values.hpp"

#include <gtest/gtest.h>

#include <random>

namespace fabmark {
namespace {

constexpr std::uint64_t any = 1ULL << 50;

TEST(Numbers, MeanWhatTheySay) {
    EXPECT_EQ(parse_number("1K", 0, any), 1024U);
    EXPECT_EQ(parse_number("4m", 0, any), 4U << 20);
    EXPECT_EQ(parse_number("2GiB", 0, any), 2ULL << 30);
    EXPECT_EQ(parse_number("1.5KB", 0, any), 1536U);
    EXPECT_EQ(parse_number("1e6", 0, any), 1000000U);
    EXPECT_EQ(parse_number(" 010 ", 0, any), 10U);
}

TEST(Numbers, RefuseAllElse) {
    for (const char* text : {"", "abc", "-1", "1.5", "1X", "1KK", "0x10", "inf", "nan", "1e999", "1,000", "1 2", "K"}) {
        EXPECT_THROW(parse_number(text, 0, any), Error) << text;
    }
    EXPECT_THROW(parse_number("0", 1, 9), Error);
    EXPECT_THROW(parse_number("10", 1, 9), Error);
}

TEST(Numbers, RoundTripWithEverySuffix) {
    std::mt19937_64 random(1);
    const std::vector<std::string> suffixes{"", "K", "MiB", "g"};
    for (int i = 0; i < 2000; ++i) {
        const std::uint64_t value = random() % (1U << 20);
        const std::size_t power = random() % suffixes.size();
        EXPECT_EQ(parse_number(std::to_string(value) + suffixes[power], 0, any), value << (10 * power));
    }
}

TEST(Words, SuggestOnlyWhatIsNear) {
    const std::vector<std::string> names{"iterations", "warmup"};
    EXPECT_EQ(nearest_word("iteratons", names), "iterations");
    EXPECT_EQ(nearest_word("colour", names), "");
}

}  // namespace
}  // namespace fabmark
