//! The word selection in a `.khc` export.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufReader, Read, Seek};

use zip::ZipArchive;

use super::BUFFER_BYTES;
use super::dump::{Row, inserted_table, perl_hash};
use super::lines::for_each_line;
use crate::table::UNITS;
use crate::{Choice, Error, Key, Log, Method, Problem, Settings};

/// The most that an export may unpack to: a project of some 20 million words.
pub const MAX_EXPORT_BYTES: u64 = 4 << 30;

/// The most text in the table of parts of speech, which is kept whole.
const MAX_PART_OF_SPEECH_BYTES: usize = 1 << 20;

/// What a project's export says about the last analysis of words that was run in it.
#[derive(Debug, Clone)]
pub struct Export {
    selection: Settings,
    /// In ascending order.
    pub(super) part_of_speech_ids: Option<Vec<u32>>,
    /// The rows' unit in the last correspondence analysis, unless that one used variables.
    pub(super) correspondence_unit: Option<Choice>,
    pub(super) vocabulary: Vocabulary,
}

/// The counts that KH Coder selects words by. The words themselves are not kept.
#[derive(Debug, Clone, Default)]
pub(super) struct Vocabulary {
    pub words: Vec<Word>,
    /// For each unit, the number of documents that hold each word id.
    pub documents: HashMap<Choice, HashMap<u32, u32>>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Word {
    pub id: u32,
    pub frequency: u32,
    pub part_of_speech: u32,
}

impl Export {
    /// Reads an export, streaming its database dump. Nothing is written to disk.
    pub fn read(file: impl Read + Seek) -> Result<Self, Error> {
        let damaged = |cause: &dyn std::fmt::Display| Problem::BadExport(cause.to_string());
        let mut archive = ZipArchive::new(file).map_err(|cause| damaged(&cause))?;
        let mut unpacked_bytes = 0u64;
        for index in 0..archive.len() {
            let member = archive
                .by_index_raw(index)
                .map_err(|cause| damaged(&cause))?;
            unpacked_bytes = unpacked_bytes.saturating_add(member.size());
        }
        if unpacked_bytes > MAX_EXPORT_BYTES {
            return Err(Problem::ExportTooLarge.into());
        }
        let dump = archive
            .by_name("mysql")
            .map_err(|cause| damaged(&format!("mysql: {cause}")))?;
        // The declared size is what was checked, so reading stops just past it.
        let declared_bytes = dump.size();
        let mut dump = dump.take(declared_bytes + 1);
        let mut tables = Tables::default();
        for_each_line(
            BufReader::with_capacity(BUFFER_BYTES, &mut dump),
            |_, line| {
                tables.read_line(line);
            },
        )
        .map_err(|cause| damaged(&cause))?;
        if dump.limit() == 0 {
            return Err(damaged(&"mysql is larger than the archive declares").into());
        }
        Ok(tables.finish()?)
    }

    /// The unit, frequency limits and parts of speech of the last run, whichever analysis it was.
    pub fn selection(&self) -> &Settings {
        &self.selection
    }
}

#[derive(Default)]
struct Tables {
    last_selection: HashMap<String, String>,
    last_correspondence: HashMap<String, String>,
    parts_of_speech: BTreeMap<u32, String>,
    part_of_speech_bytes: usize,
    vocabulary: Vocabulary,
}

impl Tables {
    /// Lines of other tables, which hold the documents, are passed over unparsed.
    fn read_line(&mut self, line: &[u8]) -> Option<()> {
        let (table, rest) = inserted_table(line)?;
        match table {
            "status_char" => {
                let row = Row::parse(rest)?;
                let slot = match row.text("name")? {
                    "widget_words" => &mut self.last_selection,
                    "w_word_corresp" => &mut self.last_correspondence,
                    _ => return None,
                };
                *slot = perl_hash(row.text("status")?);
            }
            "hselection" => {
                self.part_of_speech_bytes = self.part_of_speech_bytes.saturating_add(rest.len());
                if self.part_of_speech_bytes > MAX_PART_OF_SPEECH_BYTES {
                    return None;
                }
                let row = Row::parse(rest)?;
                self.parts_of_speech
                    .insert(row.number("khhinshi_id")?, row.text("name")?.into());
            }
            "genkei" => {
                let row = Row::parse(rest).filter(|row| row.number("nouse") == Some(0))?;
                self.vocabulary.words.push(Word {
                    id: row.number("id")?,
                    frequency: row.number("num")?,
                    part_of_speech: row.number("khhinshi_id")?,
                });
            }
            _ => {
                let unit = Choice::coded(UNITS, table.strip_prefix("df_")?)?;
                let row = Row::parse(rest)?;
                let counts = self.vocabulary.documents.entry(unit).or_default();
                counts.insert(row.number("genkei_id")?, row.number("f")?);
            }
        }
        Some(())
    }

    fn finish(self) -> Result<Export, Problem> {
        if self.part_of_speech_bytes > MAX_PART_OF_SPEECH_BYTES {
            let limit = MAX_PART_OF_SPEECH_BYTES >> 20;
            return Err(Problem::BadExport(format!(
                "hselection is over {limit} MiB"
            )));
        }
        let saved = |name: &str| self.last_selection.get(name).map_or("", String::as_str);
        // Every method has these settings; the log is here for its checks.
        let mut log = Log::new(Method::Network);
        log.set(
            Key::Unit,
            Choice::coded(UNITS, saved("tani")).ok_or(Problem::NoSelection)?,
        )?;
        for (key, name) in [
            (Key::MinFrequency, "min"),
            (Key::MaxFrequency, "max"),
            (Key::MinDocuments, "min_df"),
            (Key::MaxDocuments, "max_df"),
        ] {
            if !matches!(saved(name), "" | "0" | "undef") {
                log.set(key, key.read(saved(name))?)?;
            }
        }
        let (ids, names): (Vec<u32>, Vec<String>) = self
            .parts_of_speech
            .into_iter()
            .filter(|(id, _)| saved(&format!("hinshi.{id}")) == "1")
            .unzip();
        if !names.is_empty() {
            log.set(
                Key::PartsOfSpeech,
                Key::PartsOfSpeech.read(&names.join("・"))?,
            )?;
        }
        let correspondence = &self.last_correspondence;
        let by_documents = correspondence
            .get("radio")
            .is_some_and(|radio| radio == "0");
        let row_unit = correspondence.get("tani2").filter(|_| by_documents);
        Ok(Export {
            selection: log.settings().clone(),
            part_of_speech_ids: Some(ids).filter(|ids| !ids.is_empty()),
            correspondence_unit: row_unit.and_then(|code| Choice::coded(UNITS, code)),
            vocabulary: self.vocabulary,
        })
    }
}
