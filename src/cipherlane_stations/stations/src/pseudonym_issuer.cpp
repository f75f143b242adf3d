// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "pseudonym_issuer.hpp"

#include <string>
#include <utility>

#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/key_file.hpp"
#include "files.hpp"

namespace cipherlane::stations {
namespace {

// The pool holds at most 48,000 keys of a scheme: 138 MB under Falcon.
constexpr std::size_t kKeysInFile = 16;
constexpr std::size_t kMostFiles = 3000;

/// The pool only saves time, so a file that cannot be read or written is no error.
template <typename Use>
bool succeeds(Use use_file) {
  try {
    use_file();
    return true;
  } catch (const ConfigError&) {
    return false;
  }
}

}  // namespace

PseudonymIssuer::PseudonymIssuer(pq::Authority authority, pq::Validity validity,
                                 const StockPlan& plan, std::optional<std::filesystem::path> pool)
    : authority_(std::move(authority)),
      validity_(validity),
      pool_(std::move(pool)),
      signs_ahead_(pool_ && plan.threads > 0),
      batches_([this] { return pool_ ? next_of_pool() : make(1); }, plan) {}

pq::Identity PseudonymIssuer::issue(std::string_view rsu) {
  std::future<pq::Identity>& next = next_[std::string(rsu)];
  // If all cores are busy, it is quicker to sign another than to wait.
  const bool ready = next.valid() && next.wait_for(Duration::zero()) != std::future_status::timeout;
  pq::Identity issued = ready ? next.get() : authority_.reissue(take_spare(), rsu, validity_);
  if (signs_ahead_ && !next.valid()) {
    next = std::async(std::launch::async | std::launch::deferred, &pq::Authority::reissue,
                      &authority_, take_spare(), std::string(rsu), validity_);
  }
  return issued;
}

pq::Identity PseudonymIssuer::take_spare() {
  while (batch_.empty()) {
    batch_ = batches_.take();
  }
  pq::Identity spare = std::move(batch_.back());
  batch_.pop_back();
  return spare;
}

PseudonymIssuer::Batch PseudonymIssuer::make(std::size_t count) const {
  Batch batch;
  while (batch.size() < count) {
    batch.push_back(authority_.issue(pq::Kind::kPseudonym, "", validity_));
  }
  return batch;
}

PseudonymIssuer::Batch PseudonymIssuer::next_of_pool() {
  const std::size_t number = batches_begun_++;
  const std::filesystem::path file =
      *pool_ / (std::string(authority_.scheme().name) + "." + std::to_string(number) + ".key");
  pq::RoleKey keys;
  if (!succeeds([&] { keys = pq::decode_role_key(read_file(file)); })) {
    keys.identities = make(kKeysInFile);
    if (number < kMostFiles) {
      succeeds([&] { replace_file(file, pq::encode_role_key(keys), Access::kPrivate); });
    }
  }
  return std::move(keys.identities);
}

}  // namespace cipherlane::stations
