// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/bag_writer.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <string>

#include "cipherlane/base/error.hpp"
#include "cipherlane/recording/definitions.hpp"
#include "database.hpp"
#include "files.hpp"

namespace cipherlane::recording {
namespace {

constexpr int kMetadataVersion = 5;
constexpr std::string_view kSerialization = "cdr";

// Version 4 of rosbag2's schema, the first with definitions. Humble reads it as its own version 3.
// Like Humble, we leave the metadata table empty. A type's hash may be empty too.
constexpr const char* kSetUp = R"(
  PRAGMA page_size = 16384;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  BEGIN;
  CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
  INSERT INTO schema VALUES (4, 'humble');
  CREATE TABLE metadata(
    id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL, metadata TEXT NOT NULL);
  CREATE TABLE topics(
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL,
    type_description_hash TEXT NOT NULL);
  CREATE TABLE message_definitions(
    id INTEGER PRIMARY KEY, topic_type TEXT NOT NULL, encoding TEXT NOT NULL,
    encoded_message_definition TEXT NOT NULL, type_description_hash TEXT NOT NULL);
  CREATE TABLE messages(
    id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
    data BLOB NOT NULL);
  CREATE INDEX timestamp_idx ON messages (timestamp ASC);
  COMMIT;
  BEGIN;
)";

/// What `ros2 bag play` is to offer, in the numbers of rmw's enums.
std::string qos_profiles(const records::Topic& topic) {
  constexpr int kKeepLast = 1;
  constexpr int kReliable = 1;
  constexpr int kTransientLocal = 1;
  constexpr int kVolatile = 2;
  constexpr int kAutomatic = 1;

  YAML::Node qos;
  qos["history"] = kKeepLast;
  qos["depth"] = 1000;
  qos["reliability"] = kReliable;
  qos["durability"] = topic.latched ? kTransientLocal : kVolatile;
  qos["liveliness"] = kAutomatic;
  for (const char* unlimited : {"deadline", "lifespan", "liveliness_lease_duration"}) {
    qos[unlimited]["sec"] = Duration::max() / std::chrono::seconds(1);
    qos[unlimited]["nsec"] = (Duration::max() % std::chrono::seconds(1)).count();
  }
  qos["avoid_ros_namespace_conventions"] = false;

  YAML::Node profiles;
  profiles.push_back(qos);
  return YAML::Dump(profiles);
}

/// Makes the folder, and gives its name without a trailing slash.
std::filesystem::path make_folder(const std::filesystem::path& path) {
  std::filesystem::path folder = path.has_filename() ? path : path.parent_path();
  std::error_code error;
  if (folder.has_parent_path()) {
    std::filesystem::create_directories(folder.parent_path(), error);
  }
  if (!error && std::filesystem::create_directory(folder, error)) {
    return folder;
  }
  if (!error || error == std::errc::file_exists) {
    throw ConfigError(folder.string() + " exists already, and a bag is never overwritten");
  }
  throw ConfigError("cannot make the bag " + folder.string() + ": " + error.message());
}

}  // namespace

class BagWriter::Storage {
 public:
  explicit Storage(const std::filesystem::path& folder)
      : folder_(folder), file_(folder.filename().string() + "_0.db3"), database_(folder / file_) {
    write_definitions(folder);
    database_.execute(kSetUp);
    insert_topic_ = database_.prepare("INSERT INTO topics VALUES (?, ?, ?, ?, ?, '')");
    insert_definition_ = database_.prepare(
        "INSERT INTO message_definitions SELECT NULL, ?1, 'ros2msg', ?2, '' "
        "WHERE ?1 NOT IN (SELECT topic_type FROM message_definitions)");
    insert_message_ = database_.prepare("INSERT INTO messages VALUES (NULL, ?, ?, ?)");
  }

  void create_topic(const records::Topic& topic, std::string_view definition) {
    const auto id = static_cast<std::int64_t>(topics_.size() + 1);
    const auto [entry, is_new] =
        topics_.try_emplace(topic.name, Entry{id, topic.type, qos_profiles(topic)});
    if (is_new) {
      database_.run(insert_topic_, id, topic.name, topic.type, kSerialization, entry->second.qos);
      database_.run(insert_definition_, topic.type, definition);
    }
  }

  void append(std::string_view topic, Time time, ByteView cdr) {
    const auto entry = topics_.find(topic);
    if (entry == topics_.end()) {
      throw std::logic_error("the bag has no topic " + std::string(topic));
    }
    database_.run(insert_message_, entry->second.id, to_ns(time), cdr);
    first_ = messages_ == 0 ? time : std::min(first_, time);
    last_ = messages_ == 0 ? time : std::max(last_, time);
    ++entry->second.messages;
    ++messages_;
  }

  void commit() { database_.execute("COMMIT; BEGIN"); }

  void close() {
    database_.execute("COMMIT");
    // While a reader has the bag open the log has to stay. The bag is whole either way.
    database_.execute_unless_busy("PRAGMA journal_mode = DELETE");
    write_file(folder_ / "metadata.yaml", metadata());
  }

  bool failed() const { return database_.failed(); }

 private:
  struct Entry {
    std::int64_t id;
    std::string type;
    std::string qos;
    std::uint64_t messages = 0;
  };

  /// The bag and its one file are both described in this way.
  YAML::Node extent() const {
    YAML::Node node;
    node["starting_time"]["nanoseconds_since_epoch"] = to_ns(first_);
    node["duration"]["nanoseconds"] = (last_ - first_).count();
    node["message_count"] = messages_;
    return node;
  }

  std::string metadata() const {
    YAML::Node topics(YAML::NodeType::Sequence);
    for (const auto& [name, entry] : topics_) {
      YAML::Node topic;
      topic["topic_metadata"]["name"] = name;
      topic["topic_metadata"]["type"] = entry.type;
      topic["topic_metadata"]["serialization_format"] = std::string(kSerialization);
      topic["topic_metadata"]["offered_qos_profiles"] = entry.qos;
      topic["message_count"] = entry.messages;
      topics.push_back(topic);
    }
    YAML::Node file = extent();
    file["path"] = file_;

    YAML::Node bag = extent();
    bag["version"] = kMetadataVersion;
    bag["storage_identifier"] = "sqlite3";
    bag["compression_format"] = "";
    bag["compression_mode"] = "";
    bag["relative_file_paths"].push_back(file_);
    bag["files"].push_back(file);
    bag["topics_with_message_count"] = topics;

    YAML::Node root;
    root["rosbag2_bagfile_information"] = bag;
    return YAML::Dump(root) + "\n";
  }

  std::filesystem::path folder_;
  std::string file_;
  Database database_;
  Database::Statement insert_topic_;
  Database::Statement insert_definition_;
  Database::Statement insert_message_;
  std::map<std::string, Entry, std::less<>> topics_;
  std::uint64_t messages_ = 0;
  Time first_{};
  Time last_{};
};

BagWriter::BagWriter(const std::filesystem::path& folder)
    : storage_(std::make_unique<Storage>(make_folder(folder))) {}

BagWriter::~BagWriter() {
  // After a failed write the counts are not the database's. Readers do without metadata.yaml.
  if (storage_ && !storage_->failed()) {
    try {
      close();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Another error is already on its way to the user.
    }
  }
}

void BagWriter::create_topic(const records::Topic& topic) {
  create_topic(topic, full_definition(topic.type));
}

void BagWriter::create_topic(const records::Topic& topic, std::string_view definition) {
  storage_->create_topic(topic, definition);
}

void BagWriter::append(std::string_view topic, Time time, ByteView cdr) {
  storage_->append(topic, time, cdr);
}

void BagWriter::commit() { storage_->commit(); }

void BagWriter::tick(Time wall) {
  const bool clock_went_back = wall + kCommitInterval < next_tick_;
  if (wall >= next_tick_ || clock_went_back) {
    commit();
    next_tick_ = wall + kCommitInterval;
  }
}

void BagWriter::close() {
  const std::unique_ptr<Storage> storage = std::move(storage_);
  storage->close();
}

}  // namespace cipherlane::recording
