//! The instruction sets that kernels are compiled for, and the choice among them at run time.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use crate::Precision;

/// An instruction set that this CPU has. No other can be constructed, which makes the kernels safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    AvxVnni,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx512Bf16,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Isa {
    /// Every instruction set that this CPU can run, slowest first.
    pub fn available() -> Vec<Isa> {
        let mut levels = vec![(Level::Portable, true)];
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("fma");
            let avx512 = avx2
                && has!("avx512f")
                && has!("avx512bw")
                && has!("avx512dq")
                && has!("avx512vl")
                && has!("avx512vnni");
            levels.extend([
                (Level::Avx2, avx2),
                (Level::AvxVnni, avx2 && has!("avxvnni")),
                (Level::Avx512, avx512),
                (Level::Avx512Bf16, avx512 && has!("avx512bf16")),
            ]);
        }
        #[cfg(target_arch = "aarch64")]
        levels.push((
            Level::Neon,
            std::arch::is_aarch64_feature_detected!("dotprod"),
        ));
        levels.retain(|&(_, present)| present);
        levels.into_iter().map(|(level, _)| Isa(level)).collect()
    }

    /// The fastest instruction set, or the available one whose [name](Self::name) is in the
    /// environment variable `TSUMUGI_ISA`.
    pub fn best() -> Isa {
        static BEST: LazyLock<Isa> = LazyLock::new(|| {
            let available = Isa::available();
            let wanted = std::env::var("TSUMUGI_ISA").unwrap_or_default();
            let named = available
                .iter()
                .find(|isa| isa.name().eq_ignore_ascii_case(&wanted));
            *named.unwrap_or(&available[available.len() - 1])
        });
        *BEST
    }

    /// `portable`, `avx2`, `avx-vnni`, `avx512`, `avx512-bf16` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::AvxVnni => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Bf16 => "avx512-bf16",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "neon",
        }
    }

    /// The precision that products run in when `wanted` is asked for. Without instructions for a
    /// narrow type, f32 is both faster and more exact.
    pub fn effective(self, wanted: Precision) -> Precision {
        match (self.0, wanted) {
            (Level::Portable, _) => Precision::F32,
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, Precision::Bf16) => Precision::F32,
            _ => wanted,
        }
    }

    pub(crate) fn has_bf16(self) -> bool {
        self.name().ends_with("bf16")
    }

    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// Runs `work` compiled for this instruction set. It, and all that it calls, must be
    /// `#[inline(always)]`, or that part is compiled for the baseline only.
    #[inline(always)]
    pub(crate) fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx2,fma")]
            fn avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
            fn avx512<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: an `Isa` exists only for a level that `available` detected.
            match self.0 {
                Level::Avx2 | Level::AvxVnni => return unsafe { avx2(work) },
                Level::Avx512 | Level::Avx512Bf16 => return unsafe { avx512(work) },
                Level::Portable => {}
            }
        }
        work()
    }
}

/// Compiles a block once for each instruction set, and runs the one for `$isa`.
macro_rules! vectorized {
    ($isa:expr, $body:expr) => {
        $isa.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;
