# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: python -m cipherlane_tools.costs config/costs.yaml
cpu: "AMD EPYC"
profiles:
  none/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 0.035
    serialize: 0.139
    fragment: 0.121
    reassemble: 0.09
    deserialize: 0.079
    add: 0.034
    finish_sum: 0.184
    decrypt: 0.038
  paper/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 2460.0
    serialize: 37.2
    fragment: 0.303
    reassemble: 0.517
    deserialize: 56.4
    add: 10.7
    finish_sum: 2490.0
    decrypt: 382.0
  paper/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 3830.0
    serialize: 69.3
    fragment: 0.302
    reassemble: 0.428
    deserialize: 123.0
    add: 46.1
    finish_sum: 3970.0
    decrypt: 1130.0
  paper/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 7880.0
    serialize: 158.0
    fragment: 0.331
    reassemble: 0.361
    deserialize: 223.0
    add: 84.4
    finish_sum: 8190.0
    decrypt: 28200.0
  paper/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 10100.0
    serialize: 193.0
    fragment: 0.349
    reassemble: 0.379
    deserialize: 295.0
    add: 120.0
    finish_sum: 13800.0
    decrypt: 34700.0
  compact/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 800.0
    serialize: 82.8
    fragment: 0.216
    reassemble: 0.289
    deserialize: 2.84
    add: 0.322
    finish_sum: 913.0
    decrypt: 118.0
  compact/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 586.0
    serialize: 84.6
    fragment: 0.206
    reassemble: 0.286
    deserialize: 2.69
    add: 0.299
    finish_sum: 688.0
    decrypt: 105.0
  compact/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 543.0
    serialize: 91.5
    fragment: 0.236
    reassemble: 0.345
    deserialize: 3.34
    add: 0.382
    finish_sum: 735.0
    decrypt: 71.9
  compact/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 494.0
    serialize: 85.4
    fragment: 0.209
    reassemble: 0.271
    deserialize: 3.24
    add: 0.568
    finish_sum: 842.0
    decrypt: 61.6
  stream/bfv:
    make_pad: 999.0
    store_pad: 3.54
    encrypt: 0.178
    serialize: 0.134
    fragment: 0.142
    reassemble: 0.13
    deserialize: 0.076
    add: 0.362
    finish_sum: 872.0
    decrypt: 98.5
suites:
  default:
    kem_keygen: 189.0
    encapsulate: 125.0
    decapsulate: 69.2
    derive_keys: 12.2
  kyber-saber:
    kem_keygen: 73.3
    encapsulate: 51.5
    decapsulate: 50.2
    derive_keys: 12.2
  ml-kem-512:
    kem_keygen: 38.6
    encapsulate: 14.5
    decapsulate: 16.2
    derive_keys: 13.1
  frodokem:
    kem_keygen: 421.0
    encapsulate: 457.0
    decapsulate: 417.0
    derive_keys: 17.3
  bike:
    kem_keygen: 291.0
    encapsulate: 46.4
    decapsulate: 831.0
    derive_keys: 13.9
  ntru-prime:
    kem_keygen: 334.0
    encapsulate: 32.9
    decapsulate: 17.2
    derive_keys: 11.4
  ecdh:
    kem_keygen: 255.0
    encapsulate: 193.0
    decapsulate: 131.0
    derive_keys: 12.5
  rsa:
    kem_keygen: 218000.0
    encapsulate: 59.7
    decapsulate: 728.0
    derive_keys: 13.4
  none:
    kem_keygen: 0.0
    encapsulate: 0.0
    decapsulate: 0.0
    derive_keys: 0.0
signatures:
  falcon-512:
    sign: 281.0
    verify: 58.3
  ml-dsa-44:
    sign: 74.8
    verify: 40.5
  ml-dsa-65:
    sign: 132.0
    verify: 65.7
