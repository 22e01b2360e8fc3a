#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <utility>

#include "util/error.hpp"
#include "util/pattern/neighbors.hpp"
#include "util/pattern/pairing.hpp"
#include "util/pattern/sharing.hpp"
#include "util/validate/host_content.hpp"
#include "util/validate/validator.hpp"

namespace fabmark {
namespace {

const std::vector all_patterns{&patterns::broadcast,
                               &patterns::gather,
                               &patterns::gather_to_all,
                               &patterns::scatter,
                               &patterns::all_to_all,
                               &patterns::reduce,
                               &patterns::reduce_to_all,
                               &patterns::reduce_and_scatter,
                               &patterns::reduce_and_scatter_evenly,
                               &patterns::gather_from_neighbors,
                               &patterns::exchange_with_neighbors};

std::vector<Layout> random_job(const Pattern& pattern, int ranks, std::mt19937& random) {
    const auto any_rank = [&] { return random() % static_cast<unsigned>(ranks); };
    PairFile edges;
    for (int i = 0; i < 2 * ranks; ++i) {
        edges.pairs.push_back({any_rank(), any_rank(), 0});
    }
    const auto root = static_cast<int>(any_rank());
    const std::uint64_t count = random() % 40;
    std::vector<Layout> layouts;
    for (int rank = 0; rank < ranks; ++rank) {
        layouts.push_back(pattern.layout({rank, ranks, root, graph_neighbors(rank, ranks, edges)}, count));
    }
    return layouts;
}

template <class Property>
void for_random_jobs(Property property) {
    std::mt19937 random(4);
    for (const Pattern* pattern : all_patterns) {
        for (int ranks = 1; ranks <= 9; ++ranks) {
            for (int i = 0; i < 10; ++i) {
                property(*pattern, random_job(*pattern, ranks, random));
            }
        }
    }
}

bool has(const std::vector<Block>& blocks, int source, const Block& like) {
    return std::any_of(blocks.begin(), blocks.end(),
                       [&](const Block& b) { return b.source == source && b.id == like.id && b.count == like.count; });
}

TEST(Patterns, EveryReceivedBlockIsSentAndEverySentBlockReceived) {
    for_random_jobs([](const Pattern& pattern, const std::vector<Layout>& job) {
        for (std::size_t rank = 0; rank < job.size(); ++rank) {
            for (const Block& block : job[rank].recv) {
                ASSERT_EQ(block.source == all_ranks, pattern.reduces);
                for (std::size_t source = 0; source < job.size(); ++source) {
                    const auto from = static_cast<int>(source);
                    ASSERT_TRUE((!pattern.reduces && from != block.source) || has(job[source].send, from, block));
                }
            }
            for (const Block& block : job[rank].send) {
                const bool is_received = std::any_of(job.begin(), job.end(), [&](const Layout& other) {
                    return has(other.recv, pattern.reduces ? all_ranks : block.source, block);
                });
                ASSERT_TRUE(is_received || &pattern == &patterns::gather_from_neighbors);
            }
        }
    });
}

TEST(Patterns, BlocksArePackedAndInPlaceABlockThatStaysDoesNotMove) {
    for_random_jobs([](const Pattern& pattern, const std::vector<Layout>& job) {
        for (const Layout& layout : job) {
            for (const auto* side : {&layout.send, &layout.recv}) {
                std::uint64_t offset = 0;
                for (const Block& block : *side) {
                    ASSERT_EQ(block.offset, std::exchange(offset, offset + block.count));
                }
            }
            const Sides sides = sides_of(layout, Sharing::one_buffer);
            for (const Block& sent : layout.send) {
                for (const Block& got : layout.recv) {
                    const bool stays = got.id == sent.id && (pattern.reduces || got.source == sent.source);
                    ASSERT_TRUE(!stays || pattern.among_neighbors ||
                                sides.send_offset + sent.offset == sides.recv_offset + got.offset);
                }
            }
        }
    });
}

TEST(Neighbors, OfAGridAreMutualAndInOrder) {
    EXPECT_EQ(grid_neighbors(0, {3, 3}, 1).sources, (std::vector{8, 6, 7, 2, 1, 5, 3, 4}));
    for (int rank = 0; rank < 30; ++rank) {
        const std::vector<int> neighbors = grid_neighbors(rank, {6, 5}, 2).destinations;
        EXPECT_EQ(std::set(neighbors.begin(), neighbors.end()).size(), 24U);
        for (const int other : neighbors) {
            const std::vector<int> back = grid_neighbors(other, {6, 5}, 2).sources;
            EXPECT_EQ(std::count(back.begin(), back.end(), rank), 1);
        }
    }
    EXPECT_THROW(grid_neighbors(0, {2}, 1), Error);
    EXPECT_THROW(graph_neighbors(0, 2, {"f", {{0, 2, 1}}}), Error);
}

TEST(Pairings, FollowTheHubAndNoticeCyclicPlacement) {
    const std::vector<std::string> hosts{"b", "a", "c", "b", "a", "c"};
    EXPECT_EQ(pair_with_hub(4, hosts, Fan::out).partners, (std::vector{3, 5}));
    EXPECT_TRUE(pair_with_hub(4, hosts, Fan::out).is_sender);
    EXPECT_EQ(pair_with_hub(2, hosts, Fan::in).partners, std::vector{1});
    EXPECT_EQ(pair_with_hub(2, hosts, Fan::in).links, 4U);
    EXPECT_THROW(pair_with_hub(0, {"a", "a"}, Fan::in), Error);
    EXPECT_THROW(pair_with_hub(0, {"a", "a", "b"}, Fan::in), Error);
    EXPECT_EQ(remark_on_pair_placement({"a", "a", "b", "b"}, 2), "");
    EXPECT_EQ(remark_on_pair_placement({"a", "a", "a", "a"}, 2), "");
    EXPECT_NE(remark_on_pair_placement({"a", "b", "a", "b"}, 2), "");
}

template <class Number>
void expect_exact_sums(DataType type) {
    std::mt19937 random(5);
    for (const int ranks : {1, 2, 3, 4, 5, 6, 7, 8, 9, 62, 63, 200, 5000}) {
        std::vector<int> order(static_cast<std::size_t>(ranks));
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), random);
        std::vector<Number> sum(67);
        std::vector<Number> input(sum.size());
        for (const int rank : order) {
            write_on_host(std::as_writable_bytes(std::span(input)), {type, Reduction::sum, ranks, rank, 3, 9});
            std::transform(sum.begin(), sum.end(), input.begin(), sum.begin(), std::plus<Number>{});
        }
        EXPECT_TRUE(holds_on_host(std::as_bytes(std::span(sum)), {type, Reduction::sum, ranks, all_ranks, 3, 9}))
            << ranks;
        EXPECT_GT(std::set(sum.begin(), sum.end()).size(), 1U) << ranks;
    }
}

TEST(Data, SumsAreExactInAnyOrderAtAnyRankCount) {
    expect_exact_sums<std::int8_t>(DataType::int8);
    expect_exact_sums<std::int32_t>(DataType::int32);
    expect_exact_sums<std::int64_t>(DataType::int64);
    expect_exact_sums<float>(DataType::float32);
    expect_exact_sums<double>(DataType::float64);
}

TEST(Data, AnyFlippedBitIsFoundAtItsOffset) {
    std::mt19937 random(6);
    for (int i = 0; i < 300; ++i) {
        std::vector<std::byte> sent(1 + random() % 20000);
        std::vector<std::byte> received(sent.size());
        Validator validator;
        validator.add_input({&host_memory(), sent.data()}, 0, sent.size(), {.source = 1});
        validator.add_output({&host_memory(), received.data()}, 0, sent.size(), {.source = 1});
        validator.prepare(random());
        ASSERT_EQ(validator.verify().value().elements.size(), sent.size()) << "poison must differ in every byte";
        std::copy(sent.begin(), sent.end(), received.begin());
        ASSERT_FALSE(validator.verify());
        const std::size_t offset = i % 3 == 0 ? sent.size() - 1 : random() % sent.size();
        received[offset] ^= std::byte{1} << (random() % 8);
        ASSERT_EQ(validator.verify().value().elements.at(0).offset, offset);
    }
}

TEST(Data, DiffersByRankBlockAndOperation) {
    std::set<std::uint64_t> seen;
    for (int i = 0; i < 1000; ++i) {
        std::uint64_t word = 0;
        write_on_host(std::as_writable_bytes(std::span(&word, 1)), {.source = i % 10,
                                                                    .block = static_cast<std::uint32_t>(i / 10 % 10),
                                                                    .seed = static_cast<std::uint64_t>(i / 100)});
        seen.insert(word);
    }
    EXPECT_EQ(seen.size(), 1000U);
}

}  // namespace
}  // namespace fabmark
