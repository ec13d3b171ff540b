//! The paper's cross-validation.

use rand::SeedableRng;
use rand::seq::SliceRandom;

/// A fifth of the items for choosing the epoch, and the others in ten folds.
#[derive(Clone, Debug)]
pub struct CrossValidation<T> {
    /// The development items, which are the same for every fold.
    pub dev: Vec<T>,
    /// The items that the folds divide.
    pub others: Vec<T>,
}

/// One of the ten divisions.
#[derive(Clone, Debug)]
pub struct Fold<T> {
    /// Nine tenths.
    pub train: Vec<T>,
    /// One tenth.
    pub test: Vec<T>,
}

const FOLDS: usize = 10;

impl<T: Clone> CrossValidation<T> {
    /// Divides `items` at random.
    pub fn new(items: &[T], seed: u64) -> Self {
        let mut others = items.to_vec();
        others.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        Self {
            dev: others.split_off(items.len() * 4 / 5),
            others,
        }
    }

    /// The ten folds. Each item that is not for development is tested in one.
    pub fn folds(&self) -> impl Iterator<Item = Fold<T>> {
        (0..FOLDS).map(|fold| {
            let mut train = self.others.clone();
            let test = train
                .drain(fold * train.len() / FOLDS..(fold + 1) * train.len() / FOLDS)
                .collect();
            Fold { train, test }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_253_pairs_give_its_202_tests_and_none_is_trained_on() {
        let split = CrossValidation::new(&(0..253).collect::<Vec<_>>(), 1);
        let mut tested: Vec<_> = split.folds().flat_map(|fold| fold.test).collect();
        assert_eq!(tested.len(), 202);
        tested.extend(&split.dev);
        tested.sort();
        assert_eq!(tested, (0..253).collect::<Vec<_>>());
        assert!(
            split
                .folds()
                .all(|Fold { train, test }| train.len() + test.len() == 202
                    && !test.iter().any(|it| train.contains(it)))
        );
    }
}
