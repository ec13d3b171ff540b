//! Tokenizers that are shipped as SentencePiece model files.

mod normalizer;
mod proto;
mod splitter;
mod vocabulary;

use std::collections::HashMap;
use std::path::Path;

use crate::{Result, Token, files};
use proto::Role;
use splitter::Splitter;
use vocabulary::Vocabulary;

/// How pieces write a space.
const SPACE: char = '▁';

pub(super) struct SentencePiece {
    source: Splitter,
    /// Marian's second model.
    target: Option<Splitter>,
    vocabulary: Vocabulary,
}

impl SentencePiece {
    /// A model whose ids are its own. `added` takes the next id, unless it is among the pieces.
    pub(super) fn read(path: &Path, added: Option<&str>) -> Result<Self> {
        let (source, mut pieces) = Splitter::read(path)?;
        let added = added.filter(|added| pieces.iter().all(|(name, _)| name != added));
        pieces.extend(added.map(|name| (name.into(), Role::Special)));
        Ok(Self {
            source,
            target: None,
            vocabulary: Vocabulary::new(pieces.into_iter().zip(0..), path)?,
        })
    }

    /// A model for each language, and a JSON object with the ids of the pieces of both.
    pub(super) fn read_marian(source: &Path, target: &Path, shared: &Path) -> Result<Self> {
        let ids: HashMap<String, u32> = files::parse_json(&files::map(shared)?, shared)?;
        let (source, target) = rayon::join(|| Splitter::read(source), || Splitter::read(target));
        let ((source, source_pieces), (target, target_pieces)) = (source?, target?);
        let roles: HashMap<String, Role> = source_pieces.into_iter().chain(target_pieces).collect();
        let with_role = |(name, id): (String, u32)| {
            let role = roles.get(&name).copied().unwrap_or(Role::Normal);
            ((name, role), id)
        };
        Ok(Self {
            source,
            target: Some(target),
            vocabulary: Vocabulary::new(ids.into_iter().map(with_role), shared)?,
        })
    }

    pub(super) fn named(&self, name: &str) -> Option<u32> {
        self.vocabulary.named(name)
    }

    pub(super) fn encode(&self, text: &str) -> Result<Vec<Token>> {
        self.split(&self.source, text)
    }

    pub(super) fn encode_target(&self, text: &str) -> Result<Vec<Token>> {
        self.split(self.target.as_ref().unwrap_or(&self.source), text)
    }

    pub(super) fn decode(&self, ids: &[u32]) -> String {
        self.vocabulary.decode(ids)
    }

    fn split(&self, splitter: &Splitter, text: &str) -> Result<Vec<Token>> {
        let code = self.language_code(text);
        let first = code.as_ref().map_or(0, |code| code.bytes.end);
        let tokens = splitter.split(text, first, &self.vocabulary)?;
        Ok(code.into_iter().chain(tokens).collect())
    }

    /// A Marian model with several target languages is told which by a prefix such as `>>es<<`.
    fn language_code(&self, text: &str) -> Option<Token> {
        self.target.as_ref().filter(|_| text.starts_with(">>"))?;
        let bytes = 0..text.find("<<")? + 2;
        let id = self.vocabulary.id(&text[bytes.clone()])?;
        Some(Token { id, bytes })
    }
}
