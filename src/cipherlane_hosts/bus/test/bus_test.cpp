// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <fstream>

#include "cipherlane/bus/hub.hpp"
#include "cipherlane/test_support/errors.hpp"
#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/sockets.hpp"

namespace cipherlane::bus {
namespace {

using test_support::refuses;

const Bytes kFrame = {14, 0, 0, 0, 2, 0, '/', 't', 1, 2, 0, 0, 0, 0, 0, 0, 'h', 'i'};

class FrameReaderTest : public testing::Test {
 protected:
  void SetUp() override {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    out = net::Descriptor(ends[0]);
    in = net::Descriptor(ends[1]);
  }

  std::optional<Frame> feed(const Bytes& bytes) {
    EXPECT_EQ(write(in.get(), bytes.data(), bytes.size()), static_cast<ssize_t>(bytes.size()));
    reader.read_from(out.get());
    return reader.next();
  }

  net::Descriptor in;
  net::Descriptor out;
  FrameReader reader;
};

TEST(Frame, IsLengthThenTopicThenTimeThenPayload) {
  Bytes bytes;
  append_frame(bytes, {"/t", time_from_ns(513), bytes_of("hi")});
  EXPECT_EQ(bytes, kFrame);
}

TEST_F(FrameReaderTest, JoinsAFrameThatArrivesByteByByte) {
  for (std::size_t i = 0; i + 1 < kFrame.size(); ++i) {
    EXPECT_FALSE(feed({kFrame[i]}));
  }
  const Frame frame = feed({kFrame.back()}).value();
  EXPECT_EQ(frame.topic, "/t");
  EXPECT_EQ(frame.time, time_from_ns(513));
  EXPECT_EQ(frame.payload.to_text(), "hi");
  EXPECT_FALSE(reader.mid_frame());
}

TEST_F(FrameReaderTest, ALengthAtTheLimitIsWaitedFor) {
  EXPECT_FALSE(feed({0, 0, 0, 4}));
  EXPECT_FALSE(reader.malformed());
}

TEST_F(FrameReaderTest, ALengthPastTheLimitIsRefusedAtOnce) {
  EXPECT_FALSE(feed({1, 0, 0, 4}));
  EXPECT_TRUE(reader.malformed());
}

TEST_F(FrameReaderTest, ATopicLongerThanItsFrameIsRefused) {
  Bytes bytes = kFrame;
  bytes[4] = 200;
  EXPECT_FALSE(feed(bytes));
  EXPECT_TRUE(reader.malformed());
}

class HubTest : public testing::Test {
 protected:
  void serve() {
    hub.serve([&](const Frame& frame) { served.emplace_back(frame.topic); });
  }

  Connection subscriber(std::string_view topic) {
    Connection connection = Connection::dial(path);
    connection.subscribe(topic);
    connection.flush();
    serve();
    return connection;
  }

  test_support::ScratchFolder scratch;
  std::filesystem::path path = scratch / "bus";
  Hub hub{path};
  std::vector<std::string> served;
};

TEST_F(HubTest, AFrameLargerThanAnyBufferReachesItsSubscribersOnly) {
  Connection wanted = subscriber("/a");
  Connection sender = subscriber("/b");
  const Bytes payload(3 << 20, 7);
  sender.send({"/a", Time(), payload});

  Bytes received;
  for (int turn = 0; turn < 10'000 && received.empty(); ++turn) {
    sender.flush();
    serve();
    wanted.receive([&](const Frame& frame) { received = frame.payload.to_bytes(); });
    sender.receive([](const Frame& frame) { ADD_FAILURE() << frame.topic; });
  }
  EXPECT_TRUE(received == payload);
  EXPECT_EQ(served, std::vector<std::string>{"/a"});
}

TEST_F(HubTest, ASubscriberThatNeverReadsLosesFramesBeyondTheBound) {
  const Connection stuck = subscriber("/a");
  const Bytes payload(Connection::kMaxQueuedBytes / 3);
  for (int i = 0; i < 5; ++i) {
    hub.publish({"/a", Time(), payload});
  }
  EXPECT_EQ(hub.drops()[BusDrop::kFull], 3U);
}

TEST_F(HubTest, AQueueTakesItsLimitAndNoByteMore) {
  Connection client = subscriber("/a");
  const Bytes payload((32 << 20) + 1);
  EXPECT_FALSE(client.send({"/a", Time(), payload}));
  EXPECT_TRUE(client.send({"/a", Time(), ByteView(payload).subview(1)}));
}

TEST_F(HubTest, SubscriptionsPastTheirLengthOrNumberAreCounted) {
  Connection client = subscriber(std::string(1024, 'x'));
  const auto refused_after = [&](const std::string& topic) {
    client.subscribe(topic);
    client.flush();
    serve();
    return hub.drops()[BusDrop::kFull];
  };
  EXPECT_EQ(refused_after(std::string(1025, 'x')), 1U);
  for (int i = 2; i <= 1024; ++i) {
    ASSERT_EQ(refused_after(std::to_string(i)), 1U);
  }
  EXPECT_EQ(refused_after("one more"), 2U);
}

TEST_F(HubTest, AClientThatSendsNonsenseIsClosedAndCounted) {
  Connection client = subscriber("/a");
  ASSERT_EQ(write(client.interest().fd, "nonsense", 8), 8);
  serve();
  EXPECT_EQ(hub.drops()[BusDrop::kMalformed], 1U);
  EXPECT_FALSE(hub.has_clients());
}

TEST_F(HubTest, ClientsSeeItClosingAndStillHaveTheirLastWord) {
  {
    Connection client = Connection::dial(path);
    hub.begin_closing();
    client.receive([](const Frame&) {});
    EXPECT_TRUE(client.ended());
    client.send({"/last", Time(), {}});
    client.flush();
  }
  while (hub.has_clients()) {
    test_support::await(hub.interests());
    serve();
  }
  EXPECT_EQ(served, std::vector<std::string>{"/last"});
}

TEST_F(HubTest, ItsSocketIsPrivateAndGoesWithIt) {
  using std::filesystem::perms;
  {
    const Hub other(scratch / "other");
    EXPECT_EQ(std::filesystem::status(scratch / "other").permissions(),
              perms::owner_read | perms::owner_write);
  }
  EXPECT_TRUE(refuses("start the recorder first", [&] { Connection::dial(scratch / "other"); }));
  EXPECT_FALSE(std::filesystem::exists(scratch / "other"));
}

TEST_F(HubTest, RefusesAPathThatIsTakenOrTooLong) {
  std::ofstream(scratch / "file") << "mine";
  EXPECT_TRUE(refuses("the path is taken", [&] { const Hub other(scratch / "file"); }));
  EXPECT_EQ(std::filesystem::file_size(scratch / "file"), 4U);
  EXPECT_TRUE(refuses("1 to 106", [&] { const Hub other(scratch / std::string(107, 'x')); }));
}

}  // namespace
}  // namespace cipherlane::bus
