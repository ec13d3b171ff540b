//! Running the tagger over papers, a few sentences at a time, and keeping what it finds.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use serde::Deserialize;
use serde_json::json;
use tensor_core::files;

use super::attribute::is_about_analyses;
use super::normalize;
use crate::paper::{Kind, Paper, Sentence};
use crate::{Found, Result, Tagger, pattern};

const CACHE_FORMAT: u32 = 1;
/// Neighbouring sentences are read together up to this size, which is that of a training passage.
const CHUNK_BYTES: usize = 450;

/// A list item up to this size is always read, since its heading may be what names the subject.
const SHORT_BYTES: usize = 48;

/// A text with none of these states no setting, and is not read. That halves the work on a paper.
static ON_TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi)共起|ネットワーク|対応分|コレスポ|クラスタ|尺度構成|マップ|トピック
        |出現|頻度|度数|文書|係数|類似度|距離|単位|変数|見出し|品詞|[名動容副]詞
        |バブル|円|丸|[^目視路]線|辺|エッジ|ノード|ツリー|全域木|サブグラフ|ラベル
        |原点|次元|描画|上位|閾値|[上下]限|設定|[0-9十百](?:回|語|%)|以[上下]|未満
        |co-?occur|network|correspondence|cluster|scaling|(?-u:\b)map|topic|occur|appear|frequen|document
        |coefficient|similarit|distance|(?-u:\b)units?(?-u:\b)|variable|(?-u:\b)words?(?-u:\b)|(?-u:\b)terms?(?-u:\b)
        |noun|verb|bubble|circle|(?-u:\b)lines?(?-u:\b)|edge|link|node|tree|subgraph|label|dimension|sampl
        |(?-u:\b)top(?-u:\b)|threshold|paragraph|sentence|jaccard|cos|dice|simpson|ward|(?-u:\b)(?:min|max
        |[td]f|h[1-5]|mds|som|lda|mst)",
    )
});

/// A sentence in the tagger's normal form, with its spans.
pub(super) struct Line<'a> {
    pub sentence: &'a Sentence,
    pub text: String,
    pub found: Vec<Found>,
}

pub(super) fn lines(paper: &Paper) -> Vec<Line<'_>> {
    let sentences = paper
        .sentences()
        .iter()
        .filter(|sentence| sentence.kind != Kind::Reference);
    sentences
        .map(|sentence| Line {
            sentence,
            text: normalize(&sentence.text),
            found: Vec::new(),
        })
        .collect()
}

/// Sentences that the tagger reads as one text.
#[derive(Default)]
struct Chunk {
    text: String,
    /// Where each is in the text.
    lines: Vec<Range<usize>>,
    is_read: bool,
}

fn chunks(lines: &[Line]) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    for paragraph in lines.chunk_by(|a, b| a.sentence.paragraph == b.sentence.paragraph) {
        let mut chunk = Chunk::default();
        for Line { text, .. } in paragraph {
            if !chunk.lines.is_empty() && chunk.text.len() + text.len() > CHUNK_BYTES {
                chunks.push(std::mem::take(&mut chunk));
            }
            if !chunk.text.is_empty() && !chunk.text.ends_with('。') {
                chunk.text.push(' ');
            }
            chunk
                .lines
                .push(chunk.text.len()..chunk.text.len() + text.len());
            chunk.text += text;
        }
        chunks.push(chunk);
    }
    for chunk in &mut chunks {
        chunk.is_read = chunk.text.len() <= SHORT_BYTES || ON_TOPIC.is_match(&chunk.text);
    }
    chunks
}

#[derive(Deserialize)]
struct Cached {
    spans: Vec<Vec<Found>>,
}

/// Fills in the spans of every line.
pub(super) fn tag(papers: &mut [Vec<Line>], tagger: &Tagger, cache: Option<&Path>) -> Result<()> {
    let mut papers: Vec<_> = papers
        .iter_mut()
        .filter(|lines| is_about_analyses(lines))
        .collect();
    let chunks: Vec<Chunk> = papers.iter().flat_map(|lines| chunks(lines)).collect();
    let texts: Vec<&str> = chunks
        .iter()
        .filter(|chunk| chunk.is_read)
        .map(|chunk| chunk.text.as_str())
        .collect();
    let found = match cache {
        Some(folder) => tag_once(&texts, tagger, folder)?,
        None => tagger.tag(&texts)?,
    };
    let mut found = found.iter();
    let places = chunks.iter().flat_map(|chunk| {
        let found = chunk
            .is_read
            .then(|| found.next())
            .flatten()
            .map_or(&[][..], Vec::as_slice);
        chunk.lines.iter().map(move |bytes| (bytes, found))
    });
    for (line, (bytes, found)) in papers
        .iter_mut()
        .flat_map(|lines| lines.iter_mut())
        .zip(places)
    {
        line.found = found
            .iter()
            .filter(|it| bytes.contains(&it.span.bytes.start))
            .cloned()
            .collect();
        for Found { span, .. } in &mut line.found {
            span.bytes =
                span.bytes.start - bytes.start..span.bytes.end.min(bytes.end) - bytes.start;
        }
    }
    Ok(())
}

fn tag_once(texts: &[&str], tagger: &Tagger, folder: &Path) -> Result<Vec<Vec<Found>>> {
    let name = files::checksum(
        json!([CACHE_FORMAT, tagger.digest(), texts])
            .to_string()
            .as_bytes(),
    );
    let path = folder.join(&name[..32]).with_extension("json");
    let fits = |spans: &Vec<Vec<Found>>| {
        spans.len() == texts.len()
            && spans.iter().zip(texts).all(|(found, text)| {
                found
                    .iter()
                    .all(|it| text.get(it.span.bytes.clone()).is_some())
            })
    };
    // A missing or damaged file only costs the time to tag again.
    let stored = std::fs::read(&path)
        .ok()
        .and_then(|bytes| files::parse_json::<Cached>(&bytes, &path).ok());
    if let Some(spans) = stored.map(|it| it.spans).filter(fits) {
        return Ok(spans);
    }
    let spans = tagger.tag(texts)?;
    files::replace(
        &path,
        &json!({ "format": CACHE_FORMAT, "spans": spans }).to_string(),
    )?;
    Ok(spans)
}
