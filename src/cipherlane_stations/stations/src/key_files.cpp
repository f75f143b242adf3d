// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "key_files.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/key_file.hpp"
#include "cipherlane/roles/key_maker.hpp"
#include "cipherlane/roles/signaller.hpp"
#include "cipherlane/stations/factory.hpp"
#include "files.hpp"
#include "pseudonym_issuer.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAuthorityFile = "authority.key";
constexpr const char* kHeKeyFile = "he.pub";
constexpr const char* kSignalsFile = "signals.key";
/// For each RSU.
constexpr std::size_t kGuestPseudonyms = 8;

template <typename Decode>
auto load(const fs::path& file, Decode decode) {
  const pq::Secret bytes = read_file(file);
  try {
    return decode(bytes);
  } catch (const ConfigError& error) {
    throw ConfigError(file.string() + ": " + error.what());
  }
}

std::string iso_time(Time time) {
  const std::time_t seconds = to_ns(time) / 1'000'000'000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

/// Says at the start what the other end would only show by refusing every handshake.
pq::RoleKey load_role_key(const fs::path& file, const pq::Trust& trust, pq::Kind kind,
                          std::optional<std::string_view> subject, Host& host) {
  pq::RoleKey key = load(file, pq::decode_role_key);
  if ((fs::status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none) {
    host.log(Level::kWarning, file.string() + " is open to other users; give it mode 0600");
  }
  if (key.identities.empty()) {
    throw ConfigError(file.string() + ": holds no certificate");
  }
  const pq::Certificate& certificate = key.identities.front().certificate;
  Stopwatch untimed;
  WorkTimes times(untimed);
  const auto refusal = trust.check(certificate, kind, subject, host.now(), times);
  if (refusal == pq::Refusal::kExpiredCertificate) {
    throw ConfigError(file.string() + ": is valid from " + iso_time(certificate.validity.from) +
                      " until " + iso_time(certificate.validity.until) + ", and it is " +
                      iso_time(host.now()));
  }
  if (refusal == pq::Refusal::kWrongKind || refusal == pq::Refusal::kWrongSubject) {
    throw ConfigError(file.string() + ": was made for the " + std::string(name(certificate.kind)) +
                      " '" + certificate.subject + "'");
  }
  // A revoked role starts, to be refused by the others: experiments want to see that.
  if (refusal && refusal != pq::Refusal::kRevokedCertificate) {
    throw ConfigError(file.string() + ": is not from the authority of " + kTrustFile);
  }
  return key;
}

/// A sender makes an HE key pair of its own, and keeps it in memory.
bool stores_secret(const StationSettings& station) {
  return station.decrypts && station.role != Role::kSender;
}

/// Says at once what the fleet would say after hours of making its keys.
void check_fleet_key_size(const Settings& settings, const pq::SignatureScheme& scheme) {
  const std::vector<std::size_t>& counts = settings.roles->pseudonyms;
  pq::Identity blank{{}, pq::Secret(Bytes(scheme.secret_key_bytes))};
  blank.certificate.scheme = &scheme;
  blank.certificate.public_key.resize(scheme.public_key_bytes);
  blank.certificate.signature.resize(scheme.signature_bytes);
  const std::size_t empty = pq::encode_role_key({}).size();
  // Pseudonyms differ in size only by their subject, which is the name of their RSU.
  const std::size_t nameless = pq::encode_role_key({{blank}, {}}).size() - empty;
  std::uintmax_t bytes = empty;
  std::uintmax_t pseudonyms = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto count = std::min<std::uintmax_t>(counts[i], kLargestKeyFile);  // against overflow
    pseudonyms += count;
    bytes += count * (nameless + settings.rsus[i].name.size());
  }
  if (bytes > kLargestKeyFile) {
    throw ConfigError("keys.pseudonyms: " + std::to_string(pseudonyms) +
                      " at all RSUs together take " + std::to_string(bytes) +
                      " bytes, and the limit of a key file is " + std::to_string(kLargestKeyFile));
  }
}

/// Those of a station's key file, with nothing but their kind and subject.
std::vector<pq::Identity> wanted_identities(const Settings& settings,
                                            const StationSettings& station) {
  std::vector<pq::Identity> wanted;
  const auto want = [&wanted](std::size_t count, pq::Kind kind, std::string_view subject) {
    pq::Identity blank;
    blank.certificate.kind = kind;
    blank.certificate.subject = subject;
    wanted.insert(wanted.end(), count, blank);
  };
  if (station.role == Role::kTmc) {
    want(1, pq::Kind::kTmc, roles::kTmcSubject);
  } else if (station.listens) {
    want(1, pq::Kind::kRsu, station.name);
  } else {
    const std::size_t each = station.role == Role::kVehicle ? kGuestPseudonyms : 1;
    for (std::size_t rsu = 0; rsu < settings.rsus.size(); ++rsu) {
      want(station.role == Role::kFleet ? settings.roles->pseudonyms[rsu] : each,
           pq::Kind::kPseudonym, settings.rsus[rsu].name);
    }
  }
  return wanted;
}

/// A role key for each station. A signature key takes milliseconds, so several threads make them.
std::vector<pq::RoleKey> issue_identities(const Settings& settings, const pq::Authority& authority,
                                          const Progress& progress) {
  std::vector<pq::RoleKey> keys(settings.stations.size());
  std::vector<pq::Identity*> all;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i].identities = wanted_identities(settings, settings.stations[i]);
    for (pq::Identity& identity : keys[i].identities) {
      all.push_back(&identity);
    }
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const Progress& tell) {
    for (std::size_t done = 0, i = next++; i < all.size(); i = next++) {
      const pq::Certificate& wanted = all[i]->certificate;
      *all[i] = authority.issue(wanted.kind, wanted.subject, settings.roles->validity);
      if (tell && ++done % (all.size() / 1000 + 1) == 0) {
        tell(static_cast<double>(i + 1) / static_cast<double>(all.size()));
      }
    }
  };
  std::vector<std::future<void>> others(std::min(settings.threads, all.size()) - 1);
  for (std::future<void>& other : others) {
    other = std::async(std::launch::async | std::launch::deferred, work, Progress());
  }
  work(progress);
  for (std::future<void>& other : others) {
    other.get();
  }
  return keys;
}

/// In real time, spare keys must not take a core from the stations.
StockPlan plan_spares(const Settings& settings, std::size_t spare_keys) {
  if (settings.key_pool) {
    return {settings.threads - 1, /*least=*/0, /*most=*/settings.threads};
  }
  return {/*threads=*/1, spare_keys, spare_keys, /*niceness=*/10};
}

void create_signals_key(const fs::path& dir, const pq::Authority& authority,
                        pq::Validity validity) {
  const pq::RoleKey key{{authority.issue(pq::Kind::kSignals, roles::kSignalsSubject, validity)},
                        {}};
  create_file(dir / kSignalsFile, pq::encode_role_key(key), Access::kPrivate);
}

}  // namespace

StationKeys load_keys(const Settings& settings, const StationSettings& station, Host& host) {
  const fs::path file = settings.keys_dir / station.key_file;
  const pq::Trust trust = load(settings.keys_dir / kTrustFile, pq::decode_trust);
  const pq::Kind kind = station.role == Role::kTmc ? pq::Kind::kTmc : pq::Kind::kRsu;
  const auto rsu = station.role == Role::kSender
                       ? std::optional<std::string_view>(settings.rsus.at(0).name)
                       : std::nullopt;
  pq::RoleKey key = station.listens ? load_role_key(file, trust, kind, station.name, host)
                                    : load_role_key(file, trust, pq::Kind::kPseudonym, rsu, host);
  if (key.secret.empty() == stores_secret(station)) {
    throw ConfigError(
        file.string() + (key.secret.empty() ? ": holds no" : ": holds the") +
        " HE secret key, so it was made for another workflow or encryption.key_holder");
  }
  return {trust, std::move(key.identities), std::move(key.secret)};
}

roles::FleetKeys load_fleet_keys(const Settings& settings, const StationSettings& station,
                                 Host& host) {
  StationKeys own = load_keys(settings, station, host);
  roles::FleetKeys keys{own.trust, std::move(own.identities), {}};
  // In the order of their file, they would show each RSU that the same station had started again.
  for (std::size_t left = keys.pseudonyms.size(); left > 1; --left) {
    std::swap(keys.pseudonyms[left - 1], keys.pseudonyms[pq::random_u64() % left]);
  }
  if (fs::exists(settings.keys_dir / kHeKeyFile)) {
    keys.he_keys = load(settings.keys_dir / kHeKeyFile, pq::decode_he_keys);
  }
  const std::optional<std::size_t> spare_keys = settings.roles->spare_keys;
  if (spare_keys && !settings.roles->config.handshake.suite->encrypted()) {
    keys.issue = [](std::string_view rsu) {  // With no handshake, only a serial is ever shown.
      return pq::Identity{
          {nullptr, pq::Kind::kPseudonym, pq::random_u64(), {}, std::string(rsu), {}, {}}, {}};
    };
  } else if (spare_keys) {
    const auto issuer = std::make_shared<PseudonymIssuer>(
        load(settings.keys_dir / kAuthorityFile, pq::decode_authority), settings.roles->validity,
        plan_spares(settings, station.role == Role::kFleet ? *spare_keys : 0), settings.key_pool);
    keys.issue = [issuer](std::string_view rsu) { return issuer->issue(rsu); };
  }
  return keys;
}

std::optional<pq::Identity> load_signals_key(const Settings& settings,
                                             const StationSettings& station, const pq::Trust& trust,
                                             Host& host) {
  if (!station.sends_signals) {
    return std::nullopt;
  }
  const fs::path file = settings.keys_dir / kSignalsFile;
  if (!fs::exists(file)) {
    host.log(
        Level::kWarning,
        "there will be no green-light advice, and a TMC on another machine has no time_s: it takes "
        "signal phases and the traffic's time only from the holder of " +
            file.string() +
            ", which is missing; `cipherlane keys add-signals DIR` makes it "
            "in the folder that has authority.key");
    return std::nullopt;
  }
  return load_role_key(file, trust, pq::Kind::kSignals, roles::kSignalsSubject, host)
      .identities.front();
}

Bytes load_he_key(const Settings& settings, const StationSettings& rsu, Host& host) {
  const fs::path file = settings.keys_dir / kHeKeyFile;
  for (const Bytes& certified : load(file, pq::decode_he_keys)) {
    const auto certificate = pq::certificate_of_he_key(certified);
    const std::string holder = certificate ? certificate->subject : "";
    if (holder == roles::kTmcSubject && rsu.decrypts) {
      host.log(Level::kWarning,
               "all RSUs of " + settings.keys_dir.string() +
                   " share one HE secret key, so each can decrypt the reports of all; "
                   "`cipherlane keys make` gives each RSU its own");
    }
    if (holder == rsu.name || holder == roles::kTmcSubject) {
      return certified;
    }
  }
  throw ConfigError(file.string() + ": has no key for RSU '" + rsu.name + "'");
}

void make_keys(const Settings& settings, const Progress& progress) {
  const fs::path& dir = settings.keys_dir;
  const roles::KeyMaker maker(settings.roles->config, settings.roles->validity);
  check_fleet_key_size(settings, maker.authority().scheme());
  create_file(dir / kAuthorityFile, pq::encode_authority(maker.authority()), Access::kPrivate);
  create_file(dir / kTrustFile, pq::encode_trust(maker.trust()), Access::kPublic);
  std::vector<Bytes> he_keys;
  std::vector<pq::RoleKey> keys = issue_identities(settings, maker.authority(), progress);
  for (const StationSettings& station : settings.stations) {
    pq::RoleKey& key = keys[&station - settings.stations.data()];
    if (stores_secret(station)) {
      roles::CertifiedHeKeys own = maker.he_keys(station.name);
      he_keys.push_back(std::move(own.public_key));
      key.secret = std::move(own.secret_key);
    }
    create_file(dir / station.key_file, pq::encode_role_key(key), Access::kPrivate);
    if (station.sends_signals) {
      create_signals_key(dir, maker.authority(), settings.roles->validity);
    }
  }
  if (!he_keys.empty()) {
    create_file(dir / kHeKeyFile, pq::encode_he_keys(he_keys), Access::kPublic);
    check_size(dir / kHeKeyFile, kLargestKeyFile);
  }
}

void add_signals_key(const fs::path& keys_dir) {
  const pq::Authority authority = load(keys_dir / kAuthorityFile, pq::decode_authority);
  // All the certificates of a folder end together.
  const pq::KeyFileInfo other = load(keys_dir / kHeKeyFile, pq::describe_key_file);
  if (other.certificates.empty()) {
    throw ConfigError((keys_dir / kHeKeyFile).string() + ": holds no certificate");
  }
  create_signals_key(keys_dir, authority, other.certificates.front().validity);
}

std::string inspect_key_file(const fs::path& file) {
  const pq::KeyFileInfo info = load(file, pq::describe_key_file);
  YAML::Emitter out;
  const auto text = [&out](const char* key, std::string_view value) {
    out << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << std::string(value);
  };
  out << YAML::BeginMap;
  text("kind", name(info.kind));
  out << YAML::Key << "format" << YAML::Value << pq::kKeyFileVersion;
  text("signature", info.signature);
  if (!info.fingerprint.empty()) {
    text("authority", info.fingerprint);
  }
  if (info.kind == pq::FileKind::kTrust) {
    out << YAML::Key << "revoked" << YAML::Value << YAML::Flow << info.revoked;
  }
  if (info.has_secret) {
    out << YAML::Key << "holds_he_secret_key" << YAML::Value << true;
  }
  if (!info.certificates.empty()) {
    out << YAML::Key << "certificates" << YAML::Value << YAML::BeginSeq;
    for (const pq::Certificate& certificate : info.certificates) {
      out << YAML::Flow << YAML::BeginMap;
      text("kind", name(certificate.kind));
      text("subject", certificate.subject);
      out << YAML::Key << "serial" << YAML::Value << certificate.serial;
      text("from", iso_time(certificate.validity.from));
      text("until", iso_time(certificate.validity.until));
      out << YAML::EndMap;
    }
    out << YAML::EndSeq;
  }
  out << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

void revoke_certificate(const fs::path& keys_dir, std::uint64_t serial) {
  const pq::Authority authority = load(keys_dir / kAuthorityFile, pq::decode_authority);
  const pq::Trust trust = authority.revoke(load(keys_dir / kTrustFile, pq::decode_trust), serial);
  replace_file(keys_dir / kTrustFile, pq::encode_trust(trust), Access::kPublic);
}

}  // namespace cipherlane::stations
