// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/bag_writer.hpp"

#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <yaml-cpp/yaml.h>

#include <csignal>
#include <fstream>
#include <future>
#include <map>
#include <set>

#include "cipherlane/recording/definitions.hpp"
#include "cipherlane/test_support/bags.hpp"
#include "cipherlane/test_support/errors.hpp"
#include "cipherlane/test_support/files.hpp"

namespace cipherlane::recording {
namespace {

using test_support::read_topic;
using test_support::refuses;

const Bytes kPayload = {0, 1, 0, 0, 42};

class BagWriterTest : public testing::Test {
 protected:
  /// Commits one message to /plain.
  static void begin(BagWriter& writer) {
    writer.create_topic({"/latched", "pkg/msg/A", true}, "uint8 a");
    writer.create_topic({"/plain", "pkg/msg/B"}, "uint8 b");
    writer.append("/plain", time_from_ns(300), kPayload);
    writer.tick(time_from_ns(0));
  }

  YAML::Node metadata() const {
    return YAML::LoadFile(bag / "metadata.yaml")["rosbag2_bagfile_information"];
  }

  test_support::ScratchFolder scratch;
  std::filesystem::path bag = scratch / "bag";
};

TEST_F(BagWriterTest, AClosedBagIsOnePlainFileWithMetadataAndDefinitions) {
  BagWriter writer(bag / "");
  begin(writer);
  writer.close();

  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(bag)) {
    files.insert(entry.path().filename());
  }
  EXPECT_EQ(files, (std::set<std::string>{"bag_0.db3", "metadata.yaml", "msg"}));
  EXPECT_GT(std::filesystem::file_size(bag / "msg/ZoneResult.msg"), 0U);
  EXPECT_EQ(read_topic(bag, "/plain").at(0).cdr, kPayload);

  constexpr int kWriteVersionOffset = 18;  // in SQLite's header: 1 for a journal, 2 for a log
  EXPECT_EQ(std::ifstream(bag / "bag_0.db3").seekg(kWriteVersionOffset).get(), 1);
}

TEST_F(BagWriterTest, ClosingWaitsForAReaderThatSoonGoes) {
  BagWriter writer(bag);
  begin(writer);
  sqlite3* reader = nullptr;
  sqlite3_open_v2((bag / "bag_0.db3").c_str(), &reader, SQLITE_OPEN_READONLY, nullptr);
  ASSERT_EQ(sqlite3_exec(reader, "SELECT * FROM messages", nullptr, nullptr, nullptr), SQLITE_OK);
  const auto going = std::async(std::launch::async, [reader] {
    sqlite3_sleep(20);
    sqlite3_close(reader);
  });
  writer.close();
  going.wait();
  EXPECT_FALSE(std::filesystem::exists(bag / "bag_0.db3-wal"));
}

TEST_F(BagWriterTest, MetadataCountsMessagesAndSpansTimesThatCameOutOfOrder) {
  BagWriter writer(bag);
  begin(writer);
  writer.append("/plain", time_from_ns(100), {});
  writer.close();

  EXPECT_EQ(metadata()["version"].as<int>(), 5);
  EXPECT_EQ(metadata()["starting_time"]["nanoseconds_since_epoch"].as<int>(), 100);
  EXPECT_EQ(metadata()["duration"]["nanoseconds"].as<int>(), 200);
  for (const YAML::Node& entry : metadata()["topics_with_message_count"]) {
    const YAML::Node topic = entry["topic_metadata"];
    const bool latched = topic["name"].as<std::string>() == "/latched";
    const YAML::Node qos = YAML::Load(topic["offered_qos_profiles"].as<std::string>());
    EXPECT_EQ(qos[0]["durability"].as<int>(), latched ? 1 : 2);
    EXPECT_EQ(entry["message_count"].as<int>(), latched ? 0 : 2);
  }
  EXPECT_EQ(metadata()["topics_with_message_count"].size(), 2U);
}

TEST_F(BagWriterTest, CommitsEveryHalfSecondOfTheCallersClock) {
  BagWriter writer(bag);
  begin(writer);
  writer.append("/plain", time_from_ns(400), kPayload);
  writer.tick(Time(std::chrono::milliseconds(499)));
  EXPECT_EQ(read_topic(bag, "/plain").size(), 1U);
  writer.tick(Time(std::chrono::milliseconds(500)));
  EXPECT_EQ(read_topic(bag, "/plain").size(), 2U);
}

TEST_F(BagWriterTest, AKilledWriterLeavesWhatItCommitted) {
  const auto write_and_die = [&] {
    BagWriter writer(bag);
    begin(writer);
    writer.append("/plain", time_from_ns(400), kPayload);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(read_topic(bag, "/plain").size(), 1U);
}

TEST_F(BagWriterTest, AWriterThatIsUnwoundStillClosesTheBag) {
  {
    BagWriter writer(bag);
    begin(writer);
    writer.append("/plain", time_from_ns(400), kPayload);
  }
  EXPECT_EQ(metadata()["message_count"].as<int>(), 2);
}

TEST_F(BagWriterTest, NeverOverwritesAFolderOrAFile) {
  std::filesystem::create_directory(bag);
  std::ofstream(bag / "file") << "mine";
  EXPECT_TRUE(refuses("never overwritten", [&] { const BagWriter writer(bag); }));
  EXPECT_TRUE(refuses("never overwritten", [&] { const BagWriter writer(bag / "file"); }));
  EXPECT_EQ(std::filesystem::file_size(bag / "file"), 4U);
}

TEST_F(BagWriterTest, RunningOutOfRoomNamesTheFileAndKeepsWhatWasCommitted) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit one_megabyte{1 << 20, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &one_megabyte);
  const testing::AssertionResult refused =
      refuses<std::runtime_error>("cannot write " + (bag / "bag_0.db3").string(), [&] {
        BagWriter writer(bag);
        begin(writer);
        writer.append("/plain", time_from_ns(400), Bytes(2 << 20));
        writer.close();
      });
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(refused);
  EXPECT_EQ(read_topic(bag, "/plain").size(), 1U);
}

TEST(Definitions, EachTypeThatAMessageUsesFollowsItOnceAndCommentsNameNone) {
  const std::map<std::string, std::string> files = {
      {"a/Top",
       "# Not this\n#Nor/This\n  Inner[<=3] few  # Nor\nb/Far far\nstring<=9 s\nuint8 X=1"},
      {"a/Inner", "\nb/Far[] far\n"},
      {"b/Far", "Inner inner"},
      {"b/Inner", "bool b"}};
  std::string expected = files.at("a/Top");
  for (const char* type : {"a/Inner", "b/Far", "b/Inner"}) {
    expected += "\n" + std::string(80, '=') + "\nMSG: " + type + "\n" + files.at(type);
  }
  const auto read = [&](const std::string& package, const std::string& name) {
    return files.at(package + "/" + name);
  };
  EXPECT_EQ(full_definition("a/msg/Top", read), expected);
}

}  // namespace
}  // namespace cipherlane::recording
