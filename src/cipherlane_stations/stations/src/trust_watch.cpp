// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "trust_watch.hpp"

#include <string>
#include <utility>

#include "cipherlane/pq/key_file.hpp"
#include "files.hpp"
#include "key_files.hpp"

namespace cipherlane::stations {

TrustWatch::TrustWatch(const Settings& settings, pq::Trust trust, Scribe& scribe)
    : file_(settings.keys_dir / kTrustFile),
      trust_(std::move(trust)),
      encoded_(pq::encode_trust(trust_)),
      scribe_(scribe) {}

bool TrustWatch::read() {
  const std::size_t before = trust_.revoked().size();
  try {
    if (const pq::Secret bytes = read_file(file_); !same_bytes(bytes, encoded_)) {
      const pq::Trust next = pq::decode_trust(bytes);
      trust_.check_successor(next);
      trust_ = next;
      encoded_ = ByteView(bytes).to_bytes();
    }
    failed_ = false;
  } catch (const ConfigError& error) {
    // The first time, it may only be in the middle of being copied.
    if (std::exchange(failed_, true)) {
      scribe_.warn(
          "bad_trust",
          file_.string() + " is ignored, and the list before it still holds: " + error.what());
    }
  }
  const std::size_t now = trust_.revoked().size();
  if (now > before) {
    scribe_.host().log(Level::kInfo, file_.string() + " has changed; revoked certificates: " +
                                         std::to_string(now));
  }
  return now > before;
}

}  // namespace cipherlane::stations
