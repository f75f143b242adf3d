# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: python -m cipherlane_tools.costs config/costs.yaml
cpu: "AMD EPYC"
profiles:
  none/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 0.034
    serialize: 0.132
    fragment: 0.114
    reassemble: 0.08
    deserialize: 0.077
    add: 0.033
    finish_sum: 0.179
    decrypt: 0.041
  paper/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 3430.0
    serialize: 46.5
    fragment: 0.295
    reassemble: 0.467
    deserialize: 52.7
    add: 9.98
    finish_sum: 3120.0
    decrypt: 348.0
  paper/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 4940.0
    serialize: 100.0
    fragment: 0.332
    reassemble: 0.498
    deserialize: 135.0
    add: 49.1
    finish_sum: 5670.0
    decrypt: 1200.0
  paper/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 9340.0
    serialize: 196.0
    fragment: 0.351
    reassemble: 0.391
    deserialize: 253.0
    add: 94.7
    finish_sum: 8510.0
    decrypt: 40800.0
  paper/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 12400.0
    serialize: 244.0
    fragment: 0.355
    reassemble: 0.405
    deserialize: 315.0
    add: 125.0
    finish_sum: 16100.0
    decrypt: 42100.0
  compact/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 1120.0
    serialize: 91.3
    fragment: 0.233
    reassemble: 0.324
    deserialize: 2.79
    add: 0.269
    finish_sum: 1160.0
    decrypt: 119.0
  compact/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 847.0
    serialize: 98.3
    fragment: 0.241
    reassemble: 0.361
    deserialize: 2.85
    add: 0.272
    finish_sum: 1230.0
    decrypt: 120.0
  compact/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 651.0
    serialize: 118.0
    fragment: 0.272
    reassemble: 0.44
    deserialize: 3.75
    add: 0.316
    finish_sum: 825.0
    decrypt: 81.7
  compact/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 631.0
    serialize: 124.0
    fragment: 0.26
    reassemble: 0.39
    deserialize: 4.93
    add: 0.81
    finish_sum: 1110.0
    decrypt: 81.0
  stream/bfv:
    make_pad: 1900.0
    store_pad: 4.17
    encrypt: 0.361
    serialize: 0.149
    fragment: 0.175
    reassemble: 0.172
    deserialize: 0.142
    add: 0.902
    finish_sum: 1480.0
    decrypt: 120.0
suites:
  default:
    kem_keygen: 177.0
    encapsulate: 129.0
    decapsulate: 69.9
    derive_keys: 12.3
  kyber-saber:
    kem_keygen: 1650.0
    encapsulate: 51.0
    decapsulate: 50.5
    derive_keys: 13.7
  ml-kem-512:
    kem_keygen: 27.4
    encapsulate: 13.2
    decapsulate: 14.8
    derive_keys: 12.1
  frodokem:
    kem_keygen: 427.0
    encapsulate: 476.0
    decapsulate: 450.0
    derive_keys: 16.8
  bike:
    kem_keygen: 264.0
    encapsulate: 46.4
    decapsulate: 744.0
    derive_keys: 12.7
  ntru-prime:
    kem_keygen: 829.0
    encapsulate: 34.0
    decapsulate: 18.4
    derive_keys: 12.2
  ecdh:
    kem_keygen: 369.0
    encapsulate: 193.0
    decapsulate: 131.0
    derive_keys: 12.7
  rsa:
    kem_keygen: 94800.0
    encapsulate: 60.6
    decapsulate: 708.0
    derive_keys: 13.0
  none:
    kem_keygen: 0.0
    encapsulate: 0.0
    decapsulate: 0.0
    derive_keys: 0.0
signatures:
  falcon-512:
    sign: 269.0
    verify: 54.6
  ml-dsa-44:
    sign: 382.0
    verify: 43.3
  ml-dsa-65:
    sign: 128.0
    verify: 67.3
