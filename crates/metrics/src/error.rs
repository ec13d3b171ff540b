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
    /// A document uses a relation that the label map lacks.
    #[error(transparent)]
    Labels(#[from] rst_tree::Cause),
    /// Resampling needs at least two documents, and was given this many.
    #[error("intervals and tests need at least 2 documents, not {0}")]
    TooFewDocuments(usize),
}
