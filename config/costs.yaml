# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: python -m cipherlane_tools.costs config/costs.yaml
cpu: "AMD EPYC"
profiles:
  none/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 0.035
    serialize: 0.137
    fragment: 0.143
    reassemble: 0.091
    deserialize: 0.077
    add: 0.034
    finish_sum: 0.224
    decrypt: 0.041
  paper/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 2310.0
    serialize: 26.2
    fragment: 0.269
    reassemble: 0.444
    deserialize: 46.5
    add: 9.76
    finish_sum: 2360.0
    decrypt: 349.0
  paper/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 4090.0
    serialize: 72.5
    fragment: 0.324
    reassemble: 0.476
    deserialize: 138.0
    add: 50.9
    finish_sum: 4380.0
    decrypt: 1200.0
  paper/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 7880.0
    serialize: 139.0
    fragment: 0.324
    reassemble: 0.361
    deserialize: 223.0
    add: 89.7
    finish_sum: 8160.0
    decrypt: 32100.0
  paper/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 9630.0
    serialize: 184.0
    fragment: 0.338
    reassemble: 0.367
    deserialize: 284.0
    add: 112.0
    finish_sum: 13500.0
    decrypt: 33800.0
  compact/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 804.0
    serialize: 82.6
    fragment: 0.216
    reassemble: 0.273
    deserialize: 2.58
    add: 0.249
    finish_sum: 572.0
    decrypt: 110.0
  compact/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 606.0
    serialize: 85.6
    fragment: 0.214
    reassemble: 0.258
    deserialize: 2.48
    add: 0.229
    finish_sum: 565.0
    decrypt: 106.0
  compact/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 522.0
    serialize: 84.7
    fragment: 0.218
    reassemble: 0.265
    deserialize: 2.57
    add: 0.24
    finish_sum: 606.0
    decrypt: 57.6
  compact/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 514.0
    serialize: 86.6
    fragment: 0.223
    reassemble: 0.252
    deserialize: 3.15
    add: 0.648
    finish_sum: 808.0
    decrypt: 65.2
  stream/bfv:
    make_pad: 693.0
    store_pad: 4.14
    encrypt: 0.199
    serialize: 0.154
    fragment: 0.166
    reassemble: 0.145
    deserialize: 0.083
    add: 0.369
    finish_sum: 648.0
    decrypt: 106.0
suites:
  default:
    kem_keygen: 193.0
    encapsulate: 140.0
    decapsulate: 78.3
    derive_keys: 13.6
  kyber-saber:
    kem_keygen: 315.0
    encapsulate: 59.1
    decapsulate: 54.8
    derive_keys: 13.7
  ml-kem-512:
    kem_keygen: 40.2
    encapsulate: 14.1
    decapsulate: 16.0
    derive_keys: 13.3
  frodokem:
    kem_keygen: 352.0
    encapsulate: 472.0
    decapsulate: 453.0
    derive_keys: 17.5
  bike:
    kem_keygen: 402.0
    encapsulate: 64.1
    decapsulate: 1090.0
    derive_keys: 22.6
  ntru-prime:
    kem_keygen: 690.0
    encapsulate: 51.5
    decapsulate: 26.4
    derive_keys: 20.8
  ecdh:
    kem_keygen: 510.0
    encapsulate: 257.0
    decapsulate: 174.0
    derive_keys: 19.4
  rsa:
    kem_keygen: 143000.0
    encapsulate: 56.2
    decapsulate: 755.0
    derive_keys: 13.0
  none:
    kem_keygen: 0.0
    encapsulate: 0.0
    decapsulate: 0.0
    derive_keys: 0.0
signatures:
  falcon-512:
    sign: 276.0
    verify: 56.7
  ml-dsa-44:
    sign: 120.0
    verify: 45.5
  ml-dsa-65:
    sign: 132.0
    verify: 73.4
