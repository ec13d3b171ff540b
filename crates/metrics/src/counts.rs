//! What all additive counts share.

/// Implements `Add`, `AddAssign` and `Sum`, field by field, for a struct that has `Default`.
macro_rules! additive {
    ($type:ty { $($field:ident),* $(,)? }) => {
        impl std::ops::AddAssign for $type {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }

        impl std::ops::Add for $type {
            type Output = Self;

            fn add(mut self, other: Self) -> Self {
                self += other;
                self
            }
        }

        impl std::iter::Sum for $type {
            fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
                counts.fold(Self::default(), std::ops::Add::add)
            }
        }
    };
}

pub(crate) use additive;

/// `part` of `whole` in percent, and 100 where there was nothing to get wrong.
pub(crate) fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 {
        100.0
    } else {
        100.0 * part as f64 / whole as f64
    }
}

/// The harmonic mean of precision and recall, in percent.
pub(crate) fn f1(matched: usize, gold: usize, predicted: usize) -> f64 {
    percent(2 * matched, gold + predicted)
}
