// The part of kernels.cl and kernels.cu that both languages can read.
#pragma once

#ifdef __CUDACC__
#define FUNCTION __device__ inline
#define TABLE __device__ const
// Without this, nvcc leaves the words of SHA-256 on the stack.
#define UNROLL _Pragma("unroll")
#else
#define FUNCTION static inline
#define TABLE constant
#define UNROLL
#endif

#define ITEMS 256
#define TILE 16

// Abramowitz and Stegun's formula 26.2.17.
FUNCTION float normal_below(float d) {
  const float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  const float series =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

FUNCTION void price_option(float spot, float strike, float years, float *call, float *put) {
  const float rate = 0.02f, volatility = 0.3f;
  const float spread = volatility * sqrt(years);
  const float d = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  const float first = normal_below(d), second = normal_below(d - spread);
  const float discounted = strike * exp(-rate * years);
  *call = spot * first - discounted * second;
  *put = discounted * (1.0f - second) - spot * (1.0f - first);
}

TABLE unsigned sha_start[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

TABLE unsigned sha_rounds[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

FUNCTION unsigned turn(unsigned x, int bits) { return x >> bits | x << (32 - bits); }

// SHA-256 of the block in the first 16 of the 64 words.
FUNCTION void hash_block(unsigned *w, unsigned *state) {
  UNROLL
  for (int t = 16; t < 64; t++)
    w[t] = w[t - 16] + (turn(w[t - 15], 7) ^ turn(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 7] +
           (turn(w[t - 2], 17) ^ turn(w[t - 2], 19) ^ w[t - 2] >> 10);
  unsigned a = sha_start[0], b = sha_start[1], c = sha_start[2], d = sha_start[3];
  unsigned e = sha_start[4], f = sha_start[5], g = sha_start[6], h = sha_start[7];
  UNROLL
  for (int t = 0; t < 64; t++) {
    const unsigned first =
        h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + sha_rounds[t] + w[t];
    const unsigned second =
        (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  const unsigned last[8] = {a, b, c, d, e, f, g, h};
  for (int t = 0; t < 8; t++)
    state[t] = sha_start[t] + last[t];
}
