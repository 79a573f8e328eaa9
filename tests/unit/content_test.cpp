#include "os/content.h"

#include <gtest/gtest.h>

#include "os/file_trees.h"
#include "random_text.h"
#include "scratch_directory.h"

namespace cliscript::os {
namespace {

TEST(Content, MatchesConcatenatedString) {
  const ScratchDirectory scratch;
  RandomText random(1);
  for (int round = 0; round < 100; ++round) {
    Content content;
    std::string expected;
    for (std::size_t parts = random.below(5); parts > 0; --parts) {
      const std::string bytes = random.bytes(6);
      const std::string path = scratch / std::to_string(parts);
      write_file(path, bytes);
      content.append(random.coin() ? Content::from_file(path) : Content::from_bytes(share_bytes(bytes)));
      expected += bytes;
    }
    ASSERT_EQ(content.size(), expected.size());
    ASSERT_EQ(content.load()->view(), expected);
    const std::size_t offset = random.below(expected.size() + 3);
    const std::size_t length = random.below(8);
    ASSERT_EQ(content.read_slice(offset, length).view(),
              expected.substr(std::min(offset, expected.size()), length));
    ASSERT_EQ(content.skip_prefix(offset).load()->view(), expected.substr(std::min(offset, expected.size())));
    const Content suffix = content.skip_prefix(offset).skip_prefix(length);
    const std::string expected_suffix = expected.substr(std::min(offset + length, expected.size()));
    ASSERT_EQ(suffix.size(), expected_suffix.size());
    ASSERT_EQ(suffix.load()->view(), expected_suffix);
  }
}

TEST(Content, MissingFileAndDirectoryAreRejectedImmediately) {
  const ScratchDirectory scratch;
  EXPECT_THROW(Content::from_file(scratch / "missing"), FileError);
  EXPECT_THROW(Content::from_file(scratch / "."), FileError);
}

TEST(Bytes, SnapshotIsUnaffectedByAppends) {
  const auto growing = std::make_shared<Bytes>("prefix");
  const SharedBytes snapshot = Bytes::take_snapshot(growing);
  growing->append(std::string(1U << 20U, 'x'));
  EXPECT_EQ(snapshot->view(), "prefix");
  EXPECT_EQ(Bytes::take_snapshot(snapshot)->view(), "prefix");
}

TEST(Bytes, JoinPreservesPartsLargerThanOneCopyStep) {
  const std::string large = std::string(5U << 20U, 'x') + "y" + std::string(4U << 20U, 'z');
  const auto growing = std::make_shared<Bytes>("prefix");
  const auto snapshot = Bytes::take_snapshot(growing);
  growing->append(large);
  const std::vector parts{std::make_shared<Bytes>("a"), std::make_shared<Bytes>(), growing, snapshot};
  const auto joined = Bytes::join(parts);
  const auto rejoined = Bytes::join(std::vector{std::make_shared<Bytes>("b"), joined, parts[0]});
  EXPECT_TRUE(joined->view() == "aprefix" + large + "prefix");
  EXPECT_TRUE(rejoined->view() == "baprefix" + large + "prefixa");
  EXPECT_TRUE(growing->view() == "prefix" + large);
  EXPECT_EQ(snapshot->view(), "prefix");
}

TEST(Bytes, OnlyCrBeforeLfIsRemoved) {
  EXPECT_EQ(convert_crlf_to_lf(share_bytes("a\r\n\r\r\nb\r"))->view(), "a\n\r\nb\r");
}

TEST(Bytes, AppendsSnapshotsAndJoinsMatchStrings) {
  struct Model {
    std::shared_ptr<Bytes> actual = std::make_shared<Bytes>();
    std::string expected{};
    bool is_slice = false;
  };
  RandomText random(2);
  for (int round = 0; round < 200; ++round) {
    std::vector<Model> models(4);
    for (int step = 0; step < 20; ++step) {
      Model& model = models[random.below(models.size())];
      if (!model.is_slice && random.below(4) != 0) {
        const std::string text = random.bytes(40);
        model.actual->append(text);
        model.expected += text;
      } else if (random.coin()) {
        models.push_back(
            {.actual = Bytes::take_snapshot(model.actual), .expected = model.expected, .is_slice = true});
      } else {
        // A part may repeat, and may be a slice or the result of an earlier join.
        std::vector<std::shared_ptr<Bytes>> parts(random.below(4));
        std::string expected;
        for (auto& part : parts) {
          Model& source = models[random.below(models.size())];
          part = source.actual;
          expected += source.expected;
          source.is_slice = true;
        }
        models.push_back({.actual = Bytes::join(parts), .expected = expected});
      }
      for (const Model& checked : models) ASSERT_EQ(checked.actual->view(), checked.expected);
    }
  }
}

TEST(Bytes, CrlfConversionMatchesBytewiseFilter) {
  RandomText random(3);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = random.text({"\r", "\n", "\r\n", "a", "é"}, 8);
    std::string expected;
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (text.substr(index, 2) != "\r\n") expected += text[index];
    }
    const SharedBytes input = share_bytes(text);
    const SharedBytes converted = convert_crlf_to_lf(input);
    ASSERT_EQ(converted->view(), expected);
    ASSERT_EQ(converted == input, expected == text);
    ASSERT_EQ(input->view(), text);
  }
}

TEST(WriteQueue, MatchesStringUnderPartialWrites) {
  const ScratchDirectory scratch;
  RandomText random(4);
  const std::vector<std::string> texts{"", "a", random.bytes(50), std::string(kChunkSize, 'x'),
                                       std::string(kChunkSize - 1, 'y') + "boundary"};
  for (std::size_t index = 0; index < texts.size(); ++index)
    write_file(scratch / std::to_string(index), texts[index]);
  WriteQueue queue;
  std::string expected;
  for (int step = 0; step < 1000 || !expected.empty(); ++step) {
    if (step < 1000 && random.below(5) == 0) {
      const std::size_t index = random.below(texts.size());
      queue.add(random.coin() ? Content::from_file(scratch / std::to_string(index))
                              : Content::from_bytes(share_bytes(texts[index])));
      expected += texts[index];
    }
    ASSERT_EQ(queue.get_pending_size(), expected.size());
    const std::string_view chunk = queue.peek_chunk();
    ASSERT_EQ(chunk.empty(), expected.empty());
    ASSERT_TRUE(expected.starts_with(chunk)) << "step " << step;
    const std::size_t count = random.coin() ? chunk.size() : random.below(chunk.size() + 1);
    queue.consume(count);
    expected.erase(0, count);
  }
  EXPECT_EQ(queue.peek_chunk(), "");
}

}  // namespace
}  // namespace cliscript::os
