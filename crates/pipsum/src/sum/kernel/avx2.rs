//! Eight 64-bit lanes in two AVX2 registers. The compiler's own vectors multiply three times where
//! once would do.

use std::arch::x86_64::*;

pub(super) const LANES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Vector(__m256i, __m256i);

/// A vector in memory, on a cache line of its own.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct StoredVector(pub(super) [u64; LANES]);

macro_rules! lane_by_lane {
    ($($(#[$doc:meta])* $name:ident = $intrinsic:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[target_feature(enable = "avx2")]
        pub(super) fn $name(self, other: Self) -> Self {
            Self($intrinsic(self.0, other.0), $intrinsic(self.1, other.1))
        }
    )*};
}

impl Vector {
    lane_by_lane! {
        plus = _mm256_add_epi64;
        minus = _mm256_sub_epi64;
        xor = _mm256_xor_si256;
        /// The product of the low halves, read as signed.
        times_signed = _mm256_mul_epi32;
        /// The product of the low halves, read as unsigned.
        times = _mm256_mul_epu32;
        /// Shifting by 64 gives 0.
        shifted_left = _mm256_sllv_epi64;
        shifted_right = _mm256_srlv_epi64;
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn splat(value: i64) -> Self {
        Self(_mm256_set1_epi64x(value), _mm256_set1_epi64x(value))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn load(StoredVector(x): &StoredVector) -> Self {
        Self(
            _mm256_setr_epi64x(x[0] as i64, x[1] as i64, x[2] as i64, x[3] as i64),
            _mm256_setr_epi64x(x[4] as i64, x[5] as i64, x[6] as i64, x[7] as i64),
        )
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn stored(self) -> StoredVector {
        StoredVector([
            _mm256_extract_epi64::<0>(self.0) as u64,
            _mm256_extract_epi64::<1>(self.0) as u64,
            _mm256_extract_epi64::<2>(self.0) as u64,
            _mm256_extract_epi64::<3>(self.0) as u64,
            _mm256_extract_epi64::<0>(self.1) as u64,
            _mm256_extract_epi64::<1>(self.1) as u64,
            _mm256_extract_epi64::<2>(self.1) as u64,
            _mm256_extract_epi64::<3>(self.1) as u64,
        ])
    }

    /// The high half of each lane, moved down.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn high(self) -> Self {
        Self(_mm256_srli_epi64::<32>(self.0), _mm256_srli_epi64::<32>(self.1))
    }

    /// These low halves, with the low halves of `high` above them.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn below(self, high: Self) -> Self {
        Self(
            _mm256_blend_epi32::<0b1010_1010>(self.0, _mm256_slli_epi64::<32>(high.0)),
            _mm256_blend_epi32::<0b1010_1010>(self.1, _mm256_slli_epi64::<32>(high.1)),
        )
    }

    /// Each lane moves to the next, and `first` enters.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn passed_up(self, first: i64) -> Self {
        let low = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0);
        let high = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.1);
        let first = _mm256_set1_epi64x(first);
        Self(_mm256_blend_epi32::<0b11>(low, first), _mm256_blend_epi32::<0b11>(high, low))
    }

    /// Each lane moves to the one before, and 0 enters.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn passed_down(self) -> Self {
        let low = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0);
        let high = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.1);
        Self(
            _mm256_blend_epi32::<0b1100_0000>(low, high),
            _mm256_blend_epi32::<0b1100_0000>(high, _mm256_setzero_si256()),
        )
    }
}
