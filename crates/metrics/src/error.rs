/// Why two things cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two documents differ in more than white space.
    #[error(
        "the texts differ in gold unit {unit}: gold has {gold:?} where the other has {predicted:?}"
    )]
    TextsDiffer {
        /// The gold unit of the first difference, counted from 1.
        unit: usize,
        /// The gold text from there on, shortened.
        gold: String,
        /// The predicted text from there on, shortened.
        predicted: String,
    },
}
