/* Eight floats at a time: AVX2 where the compiler targets it, plain C elsewhere.
   Both versions add in the same order, so they give the same bits. */
#ifndef BADUGI_LANES_H
#define BADUGI_LANES_H
#include <stdint.h>

#define LANES 8

#if defined(_MSC_VER)
#include <intrin.h>
#define LANES_INLINE static __forceinline
#define prefetch(address) ((void)(address))
static inline int lowest_bit(uint64_t bits) { unsigned long at; _BitScanForward64(&at, bits); return (int)at; }
#else
#define LANES_INLINE static inline __attribute__((always_inline))
#define prefetch(address) __builtin_prefetch(address)
#define lowest_bit(bits) __builtin_ctzll(bits)
#endif

/* Tiny reaches turn denormal and slow the processor down. The mode is per thread, so kernels set and restore it. */
#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
LANES_INLINE uint64_t flush_denormals(void) {
    unsigned int mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
LANES_INLINE void restore_float_mode(uint64_t mode) { _mm_setcsr((unsigned int)mode); }
static inline int cpu_has_avx2(void) {
#if defined(_MSC_VER)
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return (basic[2] >> 27 & 1) && (_xgetbv(0) & 6) == 6 && (extended[1] >> 5 & 1);
#else
    return __builtin_cpu_supports("avx2");
#endif
}
#else
/* Other processors handle denormals at full speed. */
LANES_INLINE uint64_t flush_denormals(void) { return 0; }
LANES_INLINE void restore_float_mode(uint64_t mode) { (void)mode; }
static inline int cpu_has_avx2(void) { return 0; }
#endif

#if defined(__AVX2__)

typedef __m256 lanes;
LANES_INLINE lanes load(const float *from) { return _mm256_loadu_ps(from); }
LANES_INLINE void store(float *to, lanes x) { _mm256_storeu_ps(to, x); }
LANES_INLINE lanes splat(float x) { return _mm256_set1_ps(x); }
LANES_INLINE lanes plus(lanes a, lanes b) { return _mm256_add_ps(a, b); }
LANES_INLINE lanes minus(lanes a, lanes b) { return _mm256_sub_ps(a, b); }
LANES_INLINE lanes times(lanes a, lanes b) { return _mm256_mul_ps(a, b); }
LANES_INLINE lanes over(lanes a, lanes b) { return _mm256_div_ps(a, b); }
LANES_INLINE lanes larger(lanes a, lanes b) { return _mm256_max_ps(a, b); }
LANES_INLINE lanes if_above(lanes a, lanes b, lanes yes, lanes no) {
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_GT_OQ));
}
LANES_INLINE lanes load_bytes(const uint8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
}
LANES_INLINE lanes look_up_near(const float *table, const int32_t *at) {
    __m256i steps = _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)at), _mm256_set1_epi32(at[0]));
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + at[0]), steps);
}
LANES_INLINE lanes look_up(const float *table, const int32_t *at) {
    return _mm256_setr_ps(table[at[0]], table[at[1]], table[at[2]], table[at[3]], table[at[4]], table[at[5]],
                          table[at[6]], table[at[7]]);
}
LANES_INLINE float lane_sum(lanes x) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}
LANES_INLINE lanes lane_sums(const lanes *x) {
    lanes low = _mm256_hadd_ps(_mm256_hadd_ps(x[0], x[1]), _mm256_hadd_ps(x[2], x[3]));
    lanes high = _mm256_hadd_ps(_mm256_hadd_ps(x[4], x[5]), _mm256_hadd_ps(x[6], x[7]));
    return plus(_mm256_permute2f128_ps(low, high, 0x20), _mm256_permute2f128_ps(low, high, 0x31));
}
LANES_INLINE lanes running_sum(lanes x) {
    x = plus(x, _mm256_castsi256_ps(_mm256_slli_si256(_mm256_castps_si256(x), 4)));
    x = plus(x, _mm256_castsi256_ps(_mm256_slli_si256(_mm256_castps_si256(x), 8)));
    lanes ends = _mm256_permute_ps(x, 0xff);
    return plus(x, _mm256_permute2f128_ps(ends, ends, 0x08));
}
LANES_INLINE lanes last_lane(lanes x) { return _mm256_permutevar8x32_ps(x, _mm256_set1_epi32(7)); }

#else

typedef struct { float at[8]; } lanes;
#define EACH_LANE(expression) \
    lanes out;                \
    for (int i = 0; i < 8; i++) out.at[i] = (expression); \
    return out;
LANES_INLINE lanes load(const float *from) { EACH_LANE(from[i]) }
LANES_INLINE void store(float *to, lanes x) { for (int i = 0; i < 8; i++) to[i] = x.at[i]; }
LANES_INLINE lanes splat(float x) { EACH_LANE(x) }
LANES_INLINE lanes plus(lanes a, lanes b) { EACH_LANE(a.at[i] + b.at[i]) }
LANES_INLINE lanes minus(lanes a, lanes b) { EACH_LANE(a.at[i] - b.at[i]) }
LANES_INLINE lanes times(lanes a, lanes b) { EACH_LANE(a.at[i] * b.at[i]) }
LANES_INLINE lanes over(lanes a, lanes b) { EACH_LANE(a.at[i] / b.at[i]) }
LANES_INLINE lanes larger(lanes a, lanes b) { EACH_LANE(a.at[i] > b.at[i] ? a.at[i] : b.at[i]) }
LANES_INLINE lanes if_above(lanes a, lanes b, lanes yes, lanes no) {
    EACH_LANE(a.at[i] > b.at[i] ? yes.at[i] : no.at[i])
}
LANES_INLINE lanes load_bytes(const uint8_t *from) { EACH_LANE((float)from[i]) }
LANES_INLINE lanes look_up_near(const float *table, const int32_t *at) { EACH_LANE(table[at[i]]) }
#define look_up look_up_near
LANES_INLINE float lane_sum(lanes x) {
    return ((x.at[0] + x.at[4]) + (x.at[2] + x.at[6])) + ((x.at[1] + x.at[5]) + (x.at[3] + x.at[7]));
}
LANES_INLINE float half_sum(const float *at) { return (at[0] + at[1]) + (at[2] + at[3]); }
LANES_INLINE lanes lane_sums(const lanes *x) { EACH_LANE(half_sum(x[i].at) + half_sum(x[i].at + 4)) }
LANES_INLINE lanes running_sum(lanes x) {
    lanes out;
    for (int i = 0; i < 8; i += 4) {
        out.at[i] = x.at[i];
        out.at[i + 1] = x.at[i + 1] + x.at[i];
        out.at[i + 2] = (x.at[i + 2] + x.at[i + 1]) + x.at[i];
        out.at[i + 3] = (x.at[i + 3] + x.at[i + 2]) + out.at[i + 1];
    }
    for (int i = 4; i < 8; i++) out.at[i] += out.at[3];
    return out;
}
LANES_INLINE lanes last_lane(lanes x) { return splat(x.at[7]); }

#endif
#endif
