//! Precision, recall and F1 for each class, as in scikit-learn's `classification_report`.
//!
//! ```
//! use metrics::classes::ClassReport;
//!
//! // Pairs of a gold and a predicted label.
//! let report = ClassReport::of_labels([("a", "a"), ("a", "b"), ("b", "b"), ("b", "b")]);
//! assert_eq!(report.class("a").recall(), 0.5);
//! assert_eq!(report.micro().f1(), 0.75); // with one label an item, this is the accuracy
//! println!("{report}");
//! ```

use std::collections::BTreeMap;
use std::fmt;

use crate::Counts;

/// Counts for each class that is in the gold data or was predicted. `Display` gives a table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClassReport {
    classes: BTreeMap<String, Counts>,
}

impl ClassReport {
    /// Counts pairs of a gold and a predicted label.
    pub fn of_labels<S: AsRef<str>>(pairs: impl IntoIterator<Item = (S, S)>) -> Self {
        let mut report = Self::default();
        for (gold, predicted) in pairs {
            report.add_label(gold.as_ref(), predicted.as_ref());
        }
        report
    }

    /// Counts pairs of a gold and a predicted set of items, each item with its class.
    pub fn of_items<S: AsRef<str>, T: Ord>(
        pairs: impl IntoIterator<Item = (Vec<(S, T)>, Vec<(S, T)>)>,
    ) -> Self {
        let mut report = Self::default();
        for (gold, predicted) in pairs {
            let [gold, predicted] = [&gold, &predicted].map(|items| {
                items
                    .iter()
                    .map(|(class, item)| (class.as_ref(), item))
                    .collect()
            });
            report.add_items(gold, predicted);
        }
        report
    }

    pub(crate) fn add_label(&mut self, gold: &str, predicted: &str) {
        self.class_mut(gold).gold += 1;
        let counts = self.class_mut(predicted);
        counts.predicted += 1;
        counts.correct += usize::from(gold == predicted);
    }

    /// Counts two sets of items, each with its class. An item that repeats is correct only as
    /// often as the gold set has it.
    pub(crate) fn add_items<T: Ord>(&mut self, gold: Vec<(&str, T)>, predicted: Vec<(&str, T)>) {
        let mut unmatched: BTreeMap<(&str, T), usize> = BTreeMap::new();
        for item in gold {
            self.class_mut(item.0).gold += 1;
            *unmatched.entry(item).or_default() += 1;
        }
        for item in predicted {
            let counts = self.class_mut(item.0);
            counts.predicted += 1;
            if let Some(left @ 1..) = unmatched.get_mut(&item) {
                *left -= 1;
                counts.correct += 1;
            }
        }
    }

    fn class_mut(&mut self, name: &str) -> &mut Counts {
        self.classes.entry(name.into()).or_default()
    }

    /// The counts of one class, which are zero if it never occurred.
    pub fn class(&self, name: &str) -> Counts {
        self.classes.get(name).copied().unwrap_or_default()
    }

    /// The classes in order of name.
    pub fn classes(&self) -> impl Iterator<Item = (&str, Counts)> {
        self.classes
            .iter()
            .map(|(name, &counts)| (name.as_str(), counts))
    }

    /// The counts of all classes together.
    pub fn micro(&self) -> Counts {
        self.classes.values().copied().sum()
    }

    /// The mean of a score over the classes: `report.macro_average(Counts::f1)`.
    pub fn macro_average(&self, score: impl Fn(&Counts) -> f64) -> f64 {
        let sum = self
            .classes
            .values()
            .fold(0.0, |sum, counts| sum + score(counts));
        sum / self.classes.len().max(1) as f64
    }
}

impl fmt::Display for ClassReport {
    /// The names come last, so that the columns line up whatever the width of their characters.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SCORES: [fn(&Counts) -> f64; 3] = [Counts::precision, Counts::recall, Counts::f1];
        let micro = self.micro();
        let rows = self
            .classes()
            .chain([("micro average", micro)])
            .map(|(name, counts)| (name, SCORES.map(|score| score(&counts)), counts.gold))
            .chain([(
                "macro average",
                SCORES.map(|score| self.macro_average(score)),
                micro.gold,
            )]);
        write!(f, "precision  recall      f1  support")?;
        for (name, [precision, recall, f1], support) in rows {
            write!(
                f,
                "\n{precision:9.4}  {recall:6.4}  {f1:6.4}  {support:7}  {name}"
            )?;
        }
        Ok(())
    }
}
