//! Any text gives a tree that holds all of it, whatever the model.

mod common;

use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rst_parser::{
    DecoderKind, Document, Error, Leaves, MAX_TEXT_BYTES, ParseOptions, Parser, Trainer, read_text,
};
use rst_tree::visible_chars;

/// One for each decoder and kind of tokenizer. A static also proves that a parser is `Send + Sync`.
static PARSERS: LazyLock<[Parser; 3]> = LazyLock::new(|| {
    [
        (DecoderKind::Contextual, "roberta"),
        (DecoderKind::TopDown, "bert"),
        (DecoderKind::ShiftReduce, "xlm-roberta"),
    ]
    .map(|(decoder, encoder)| {
        let folder = tempfile::tempdir().unwrap();
        Trainer::new(common::recipe(decoder, encoder, 30))
            .train(&common::treebank(), &[], &folder)
            .unwrap();
        Parser::load(folder.path()).unwrap()
    })
});

fn unit_texts(document: &Document) -> Vec<&str> {
    document
        .units()
        .iter()
        .map(|unit| &document.text()[unit.bytes.clone()])
        .collect()
}

fn assert_whole(text: &str, document: &Document) {
    assert_eq!(document.text(), text);
    assert!(
        unit_texts(document)
            .into_iter()
            .flat_map(visible_chars)
            .eq(visible_chars(text)),
        "{text:?}"
    );
    assert_eq!(
        document.binary_tree().splits().len(),
        document.units().len() - 1
    );
}

#[test]
fn odd_texts_are_kept_whole() {
    let texts = [
        "Ferry".into(),
        ".".into(),
        "\u{200b}".into(),
        "\u{feff}The ferry sailed again on\r\nMonday, after a shaft\r\ncracked.\r\n\r\nFares rise.\r\n".into(),
        "We 👩‍👩‍👧 waited 🇯🇵🇫🇷 because 👍🏽 it sailed.".into(),
        "<p>A &amp; B</p> <mask> </s> [SEP] <script>_!(x)</script>".into(),
        "渡し船は月曜日に再開した。修理は長引いた。".into(),
        "the ferry waited because it could not sail ".repeat(600),
        "x".repeat(20_000),
        "It sailed.\n\n".repeat(700),
    ];
    for parser in &*PARSERS {
        for text in &texts {
            assert_whole(text, &parser.parse(text).unwrap());
        }
    }
}

#[test]
fn random_texts_are_kept_whole_and_parse_the_same_alone_or_in_a_batch() {
    let pieces = [
        "The ferry",
        "because",
        "if",
        "n't",
        ".",
        ",",
        "\"",
        "—",
        "-",
        "(",
        " ",
        " ",
        " ",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\u{a0}",
        "\u{301}",
        "\u{200d}",
        "\u{feff}",
        "\u{1a}",
        "\u{fffe}",
        "\u{600}",
        "ﬁ",
        "¨",
        "㍿",
        "。",
        "船",
        "👍🏽",
        "قایق",
        "<mask>",
    ];
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(11);
    let mut text = || {
        (0..rng.random_range(0..30))
            .map(|_| *pieces.choose(&mut rng).unwrap())
            .collect::<String>()
    };
    let texts: Vec<String> = (0..200).map(|_| text()).collect();
    for parser in &*PARSERS {
        for (segmented, leaves) in [(false, None), (true, None), (true, Some(Leaves::Sentence))] {
            let options = ParseOptions { segmented, leaves };
            for (text, result) in texts.iter().zip(parser.parse_many(&texts, options)) {
                if visible_chars(text).next().is_none() {
                    assert!(matches!(result, Err(Error::Empty)));
                    continue;
                }
                let (document, alone) = (
                    result.expect(text),
                    parser.parse_with(text, options).unwrap(),
                );
                assert_whole(text, &document);
                assert_eq!(
                    (document.units(), document.binary_tree()),
                    (alone.units(), alone.binary_tree())
                );
            }
        }
    }
}

#[test]
fn segmented_lines_are_the_leaves() {
    let text = "Although the council hired a boat, it could not carry cars\r\n)\r\n,\r\n\r\n  Fares will rise. It leaves.\r\n";
    for leaves in [Leaves::Edu, Leaves::Sentence] {
        let document = PARSERS[0]
            .parse_with(
                text,
                ParseOptions {
                    segmented: true,
                    leaves: Some(leaves),
                },
            )
            .unwrap();
        assert_eq!(
            unit_texts(&document),
            [
                "Although the council hired a boat, it could not carry cars",
                ")",
                ",",
                "Fares will rise. It leaves."
            ]
        );
        assert_eq!(
            document
                .units()
                .iter()
                .map(|unit| unit.starts_paragraph)
                .collect::<Vec<_>>(),
            [true, false, false, true]
        );
    }
}

#[test]
fn what_is_not_text_is_refused_with_its_cause() {
    assert!(matches!(read_text(&b" \r\n"[..]), Err(Error::Empty)));
    assert!(matches!(
        read_text(&b"\x89PNG\r\n\x1a\n\0\0"[..]),
        Err(Error::Binary)
    ));
    assert!(matches!(
        read_text(&b"one\ncaf\xe9"[..]),
        Err(Error::Encoding { line: 2 })
    ));
    assert!(matches!(
        read_text(std::io::repeat(b'a')),
        Err(Error::TooLong {
            limit: MAX_TEXT_BYTES,
            ..
        })
    ));
    assert!(matches!(PARSERS[0].parse("a\0b"), Err(Error::Binary)));
    assert_eq!(read_text(&b"\xff\xfeh\0i\0"[..]).unwrap(), "\u{feff}hi");
}
