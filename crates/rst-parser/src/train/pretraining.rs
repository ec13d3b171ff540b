//! Training on copies of a treebank before training on the treebank itself.

use rst_tree::{Document, Leaves};

use super::leak::Sources;
use crate::evaluate::with_leaves;
use crate::model::Architecture;
use crate::{Error, Result};

/// What to train on before the gold documents.
#[derive(Clone, Copy, Debug)]
pub struct Pretraining<'a> {
    /// Reworded copies of the training documents, or any other trees with their relations.
    pub copies: &'a [Document],
    /// The test documents. They serve only to refuse copies of them.
    pub test: &'a [Document],
    /// Passes over the copies. All other settings are the recipe's.
    pub epochs: usize,
}

impl<'a> Pretraining<'a> {
    /// With ten copies of each document, this is as many steps as the published parsers take on gold.
    pub const DEFAULT_EPOCHS: usize = 2;

    /// Pre-training for the default number of epochs.
    pub fn new(copies: &'a [Document], test: &'a [Document]) -> Self {
        Self {
            copies,
            test,
            epochs: Self::DEFAULT_EPOCHS,
        }
    }

    /// The copies with the model's leaves, once they are known to be fit to learn from.
    pub(super) fn checked_copies(
        &self,
        architecture: &Architecture,
        train: &[Document],
        dev: &[Document],
    ) -> Result<Vec<Document>> {
        if self.copies.is_empty() || self.epochs == 0 {
            return Err(Error::Untrainable(
                "pre-training needs at least one document and one epoch",
            ));
        }
        Sources::new(train, dev.iter().chain(self.test)).refuse_leaks(self.copies)?;
        let has_clauses = |documents: &[Document]| {
            let mut units = documents.iter().flat_map(Document::units);
            units.any(|unit| !unit.starts_sentence)
        };
        if architecture.leaves == Leaves::Edu && has_clauses(train) && !has_clauses(self.copies) {
            return Err(Error::Untrainable(
                "the copies have sentences as leaves, so the model must have them too",
            ));
        }
        let copies = with_leaves(self.copies, architecture.leaves);
        for copy in &copies {
            let tree = copy.binary_tree();
            let mut relations = tree.splits().iter().map(|split| &split.relation);
            if let Some(relation) = relations.find(|it| !architecture.relations.contains(it)) {
                let unknown = Error::UnknownRelation(relation.clone());
                return Err(Error::in_document(copy)(unknown));
            }
        }
        Ok(copies)
    }
}
