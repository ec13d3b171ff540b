//! Parsing texts.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rst_tree::{Document, Leaves};

use crate::fixed::Constraints;
use crate::network::Network;
use crate::text::{Input, Known, check_script};
use crate::{Error, Fixed, ParserBuilder, Result};

/// The most bytes in one text.
pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// The most tokens in one text: about 1.5 million words of English.
pub const MAX_TOKENS: usize = 2_000_000;
/// Short texts are parsed together until they have this many tokens.
const CPU_BATCH_TOKENS: usize = 1024;
const GPU_BATCH_TOKENS: usize = 65_536;
/// Texts that are parsed at the same time have at most this many bytes, unless there is only one.
const WAVE_BYTES: usize = 1 << 20;

/// What a text is, and what tree is wanted for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions {
    /// Each line of the text is one leaf, and a blank line ends a paragraph.
    pub segmented: bool,
    /// The leaves of the tree; by default those that the model was trained on.
    pub leaves: Option<Leaves>,
    /// Parse a text even if it is in a script that the model was not trained on, as a multilingual
    /// encoder may allow.
    pub any_script: bool,
}

/// A segmenter and parser. It is `Send` and `Sync`, and runs on rayon's threads.
pub struct Parser {
    pub(crate) network: Network,
}

impl Parser {
    /// The built-in English model. Its encoder (500 MB) is downloaded on first use.
    pub fn english() -> Result<Self> {
        Self::builder().build()
    }

    /// The model that training wrote into `folder`.
    pub fn load(folder: impl Into<PathBuf>) -> Result<Self> {
        Self::builder().model(folder).build()
    }

    /// For another precision or device.
    pub fn builder<'a>() -> ParserBuilder<'a> {
        ParserBuilder::default()
    }

    /// The leaves that the model was trained on.
    pub fn leaves(&self) -> Leaves {
        self.network.architecture.leaves
    }

    /// Every relation that the model can assign.
    pub fn relations(&self) -> &[String] {
        &self.network.architecture.relations
    }

    /// Segments and parses plain text.
    pub fn parse(&self, text: &str) -> Result<Document> {
        self.parse_with(text, ParseOptions::default())
    }

    /// Parses one text.
    pub fn parse_with(&self, text: &str, options: ParseOptions) -> Result<Document> {
        self.parse_many(&[text], options).remove(0)
    }

    /// Parses one text into a tree that has the `fixed` units and spans. With sentence leaves from a
    /// model of EDUs, they hold for the tree of EDUs.
    pub fn parse_around(
        &self,
        text: &str,
        fixed: &Fixed,
        options: ParseOptions,
    ) -> Result<Document> {
        let (known, merge) = self.plan(options)?;
        let mut input = self.read(text, known, options)?;
        input.constraints = Constraints::new(fixed, text, &input.tokens)?;
        let document = self.network.parse(&[&input])?.remove(0);
        input.constraints.check(fixed, &document)?;
        Ok(if merge {
            document.to_sentence_leaves()
        } else {
            document
        })
    }

    /// Parses many texts, faster than one by one and with the same results, in order.
    pub fn parse_many<T: AsRef<str> + Sync>(
        &self,
        texts: &[T],
        options: ParseOptions,
    ) -> Vec<Result<Document>> {
        let Ok((known, merge)) = self.plan(options) else {
            return texts.iter().map(|_| Err(Error::SentenceModel)).collect();
        };
        let mut documents = Vec::with_capacity(texts.len());
        for wave in groups(texts, WAVE_BYTES, |text| text.as_ref().len()) {
            let inputs = wave
                .par_iter()
                .map(|text| self.read(text.as_ref(), known, options));
            documents.extend(self.parse_inputs(inputs.collect()));
        }
        if merge {
            documents
                .iter_mut()
                .flatten()
                .for_each(|document| *document = document.to_sentence_leaves());
        }
        documents
    }

    /// What is known of each text, and whether EDUs are to be merged into sentences.
    fn plan(&self, options: ParseOptions) -> Result<(Known, bool)> {
        // A model of EDUs gives sentence leaves by parsing the EDUs and merging them.
        let merge = match (self.leaves(), options.leaves) {
            (Leaves::Sentence, Some(Leaves::Edu)) => {
                return Err(Error::SentenceModel);
            }
            (trained, wanted) => wanted.is_some_and(|wanted| wanted != trained),
        };
        let known = match (options.segmented, merge) {
            (false, _) => Known::Paragraphs,
            (true, true) => Known::Sentences,
            (true, false) => Known::Units,
        };
        Ok((known, merge))
    }

    fn read<'a>(&self, text: &'a str, known: Known, options: ParseOptions) -> Result<Input<'a>> {
        if !options.any_script {
            check_script(text, &self.network.architecture.scripts)?;
        }
        Input::read(text, known, &self.network.tokenizer)
    }

    pub(crate) fn parse_inputs(&self, inputs: Vec<Result<Input>>) -> Vec<Result<Document>> {
        let readable: Vec<&Input> = inputs.iter().flatten().collect();
        let parse = |batch: &[&Input]| match self.network.parse(batch).map_err(Arc::new) {
            Ok(documents) => documents.into_iter().map(Ok).collect(),
            Err(error) => batch
                .iter()
                .map(|_| Err(Error::Batch(Arc::clone(&error))))
                .collect::<Vec<_>>(),
        };
        let batches = |tokens| groups(&readable, tokens, |input| input.tokens.ids.len());
        let parsed: Vec<_> = if self.network.backend.is_fused() {
            batches(CPU_BATCH_TOKENS)
                .into_par_iter()
                .flat_map_iter(parse)
                .collect()
        } else {
            batches(GPU_BATCH_TOKENS)
                .into_iter()
                .flat_map(parse)
                .collect()
        };
        let mut parsed = parsed.into_iter();
        inputs
            .into_iter()
            .filter_map(|input| input.map_or_else(|error| Some(Err(error)), |_| parsed.next()))
            .collect()
    }
}

/// Runs of `items` whose sizes add up to at most `limit`; a larger item stands alone.
fn groups<T>(mut items: &[T], limit: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut groups = Vec::new();
    while !items.is_empty() {
        let mut total = 0;
        let fits = |item: &&T| {
            total += size(item);
            total <= limit
        };
        let (group, rest) = items.split_at(items.iter().take_while(fits).count().max(1));
        groups.push(group);
        items = rest;
    }
    groups
}
