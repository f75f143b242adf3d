# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: python -m cipherlane_tools.costs config/costs.yaml
cpu: "AMD EPYC"
profiles:
  none/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 0.036
    serialize: 0.139
    fragment: 0.134
    reassemble: 0.084
    deserialize: 0.08
    add: 0.035
    finish_sum: 0.198
    decrypt: 0.039
  paper/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 3010.0
    serialize: 48.8
    fragment: 0.344
    reassemble: 0.513
    deserialize: 63.1
    add: 12.2
    finish_sum: 3010.0
    decrypt: 455.0
  paper/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 5300.0
    serialize: 126.0
    fragment: 0.462
    reassemble: 0.706
    deserialize: 185.0
    add: 68.2
    finish_sum: 5720.0
    decrypt: 1590.0
  paper/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 8610.0
    serialize: 174.0
    fragment: 0.367
    reassemble: 0.413
    deserialize: 260.0
    add: 97.0
    finish_sum: 9160.0
    decrypt: 39200.0
  paper/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 10400.0
    serialize: 223.0
    fragment: 0.355
    reassemble: 0.41
    deserialize: 284.0
    add: 118.0
    finish_sum: 14100.0
    decrypt: 34700.0
  compact/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 1150.0
    serialize: 137.0
    fragment: 0.309
    reassemble: 0.467
    deserialize: 4.61
    add: 0.382
    finish_sum: 1340.0
    decrypt: 175.0
  compact/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 875.0
    serialize: 149.0
    fragment: 0.317
    reassemble: 0.468
    deserialize: 4.63
    add: 0.38
    finish_sum: 1050.0
    decrypt: 158.0
  compact/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 623.0
    serialize: 116.0
    fragment: 0.266
    reassemble: 0.381
    deserialize: 3.5
    add: 0.295
    finish_sum: 778.0
    decrypt: 78.0
  compact/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 526.0
    serialize: 91.3
    fragment: 0.226
    reassemble: 0.258
    deserialize: 3.12
    add: 0.628
    finish_sum: 861.0
    decrypt: 60.5
  stream/bfv:
    make_pad: 1030.0
    store_pad: 3.92
    encrypt: 0.358
    serialize: 0.171
    fragment: 0.19
    reassemble: 0.181
    deserialize: 0.114
    add: 0.698
    finish_sum: 1250.0
    decrypt: 155.0
suites:
  default:
    kem_keygen: 272.0
    encapsulate: 207.0
    decapsulate: 113.0
    derive_keys: 22.2
  kyber-saber:
    kem_keygen: 201.0
    encapsulate: 58.3
    decapsulate: 53.8
    derive_keys: 13.2
  ml-kem-512:
    kem_keygen: 42.8
    encapsulate: 14.0
    decapsulate: 15.7
    derive_keys: 13.0
  frodokem:
    kem_keygen: 378.0
    encapsulate: 473.0
    decapsulate: 454.0
    derive_keys: 18.5
  bike:
    kem_keygen: 297.0
    encapsulate: 53.0
    decapsulate: 754.0
    derive_keys: 14.9
  ntru-prime:
    kem_keygen: 360.0
    encapsulate: 34.6
    decapsulate: 18.1
    derive_keys: 12.5
  ecdh:
    kem_keygen: 245.0
    encapsulate: 196.0
    decapsulate: 143.0
    derive_keys: 14.0
  rsa:
    kem_keygen: 345000.0
    encapsulate: 58.1
    decapsulate: 746.0
    derive_keys: 12.8
  none:
    kem_keygen: 0.0
    encapsulate: 0.0
    decapsulate: 0.0
    derive_keys: 0.0
signatures:
  falcon-512:
    sign: 287.0
    verify: 56.3
  ml-dsa-44:
    sign: 119.0
    verify: 43.7
  ml-dsa-65:
    sign: 239.0
    verify: 101.0
