// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "archive.hpp"

#include <exception>
#include <utility>

namespace cipherlane::sim {
namespace {

/// Beyond this, the simulation waits for the disk.
constexpr std::size_t kMostWaitingBytes = std::size_t{16} << 20U;

}  // namespace

Archive::Archive(const stations::Settings& settings, const records::RunInfo& info,
                 recording::BagWriter& bag, Time now)
    : bag_(bag),
      recorder_(settings, info, bag, now),
      launch_(settings.threads > 1 ? std::launch::async | std::launch::deferred
                                   : std::launch::deferred) {}

Archive::~Archive() {
  try {
    flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The error that ends the run says more.
  }
}

void Archive::add(std::string_view topic, Time time, ByteView cdr) {
  waiting_.push_back({std::string(topic), time, cdr.to_bytes()});
  waiting_bytes_ += sizeof(Record) + cdr.size();
  if (waiting_bytes_ > kMostWaitingBytes) {
    store();
  }
}

void Archive::tick() {
  if (!storing_.valid() || storing_.wait_for(Duration::zero()) != std::future_status::timeout) {
    store();
  }
}

void Archive::flush() {
  store();
  wait();
}

void Archive::store() {
  wait();
  waiting_bytes_ = 0;
  storing_ = std::async(launch_, [this, records = std::exchange(waiting_, {})] {
    for (const Record& record : records) {
      recorder_.handle_record(record.topic, record.time, record.cdr);
    }
    bag_.commit();  // The analysis is following the bag.
  });
}

void Archive::wait() {
  if (storing_.valid()) {
    storing_.get();
  }
}

}  // namespace cipherlane::sim
