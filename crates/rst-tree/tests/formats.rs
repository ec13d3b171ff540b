//! dis, rsd and JSON, and what holds for files of every format.

mod common;

use std::fs;

use common::*;
use rst_tree::{
    BinaryTree, Document, Format, Irregularity, MAX_FILE_BYTES, Unit, read_bytes, read_file,
};

const DIS: &str = include_str!("../../../fixtures/trees/bridge.dis");
const RSD: &str = include_str!("../../../fixtures/trees/bridge.rsd");
const RS4: &str = include_str!("../../../fixtures/trees/bridge.rs4");

fn two_units(first: &str) -> String {
    format!(
        "( Root (span 1 2) ( Nucleus (leaf 1) (rel2par span) (text _!{first}_!) ) \
         ( Satellite (leaf 2) (rel2par cause) (text _!B_!) ) )"
    )
}

#[test]
fn the_fixture_is_one_tree_in_three_formats() {
    assert_eq!(read(RS4).render(Format::Dis), DIS);
    assert_eq!(read(RS4).render(Format::Rsd), RSD);
    assert_eq!(read(RSD), read(DIS));
}

#[test]
fn byte_order_marks_crlf_and_blank_lines_change_nothing() {
    for format in TREE_FORMATS {
        let clean = read(RS4).render(format);
        let utf_16 = format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let texts = [
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\n{}", clean.replace('\n', "\n\n")),
        ];
        for variant in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
            assert_eq!(read(variant), read(&clean), "{format}");
        }
    }
}

#[test]
fn dis_text_may_hold_parentheses_and_its_own_marks() {
    for text in [
        "a (b) c",
        "1) smile :)",
        "((",
        "wow_! really",
        "f(x_!) = 1",
        "ends in _!",
        "!_",
    ] {
        assert_eq!(unit_texts(&read(two_units(text))), [text, "B"]);
    }
}

#[test]
fn rst_dt_has_paragraph_marks_stray_comments_and_a_span_among_nuclei() {
    let source = "( Root (span 1 3)
        ( Nucleus (leaf 1) (rel2par List) (text _!A.<P>_!) )//TT_ERR
        ( Nucleus (span 2 3) (rel2par span)
          ( Nucleus (leaf 2) (rel2par span) (text _!B_!) )
          ( Satellite (leaf 3) (rel2par consequence-n-e) (text _!C_!) ) )//TT_ERR
        )";
    assert_eq!(
        brackets(&read(source)),
        "(list=A. list=(B consequence-n-e>C))"
    );
    assert_eq!(read(source).text(), "A.\n\nB C");
    assert_eq!(irregularities(source), [Irregularity::UnnamedNucleus]);
}

#[test]
fn instr_dt_has_several_trees_and_marks_its_sentences() {
    let source = "( Root (span 1 2)
        ( Satellite (leaf 1) (rel2par preparation:act) (text <s><EDU>Lift it (gently).</EDU>) )
        ( Nucleus (leaf 2) (rel2par preparation:act) (text <EDU>Then :) go</EDU></s>) ) )
        ( Root (span 3 4)
        ( Nucleus (leaf 3) (rel2par step1:step2) (text <s><EDU>sand</EDU></s>) )
        ( Nucleus (leaf 4) (rel2par step1:step2) (text <s><EDU>paint</EDU></s>) ) )";
    let document = read(source);
    assert_eq!(
        brackets(&document),
        "(topic-change?=(preparation:act>Lift it (gently). Then :) go) \
         topic-change?=(step1:step2=sand step1:step2=paint))"
    );
    assert!(
        document
            .units()
            .iter()
            .map(|it| it.starts_sentence)
            .eq([true, false, true, true])
    );
}

#[test]
fn a_satellite_between_nuclei_joins_the_one_before() {
    let source =
        "(Root (Nucleus (rel2par list) (text _!A_!)) (Satellite (rel2par cause) (text _!B_!))
        (Nucleus (rel2par list) (text _!C_!)) (Satellite (rel2par result) (text _!D_!)))";
    assert_eq!(
        brackets(&read(source)),
        "((list=(A cause>B) list=C) result>D)"
    );
    assert_eq!(
        irregularities(source),
        [Irregularity::SatelliteBetweenNuclei]
    );
}

#[test]
fn rsd_without_heights_attaches_all_at_one_level() {
    let rsd =
        "1\tA\t_\t_\t_\t_\t2\tcause_r\n2\tB\t_\t_\t_\t_\t0\tROOT\n3\tC\t_\t_\t_\t_\t2\tlist_m\n";
    assert_eq!(brackets(&read(rsd)), "(cause>A (list=B list=C))");
}

#[test]
fn preprocessed_json_gives_its_documents_sentences_and_paragraphs() {
    let entry = r#"{"doc_id": "wsj_0001", "tokens": [["A", "."], ["b"], ["c"]],
        "edu_strings": ["A", "B.", "c"], "edu_start_indices": [[0, 0, 0], [0, 1, 1], [1, 0, 2]],
        "edu_starts_paragraph": [true, false, true],
        "rst_tree": "(ROOT (nucleus:span (nucleus:list (text 0)) (nucleus:list (text 1))) (satellite:purpose (text 2)))"}"#;
    let list = format!("[{entry}, {}]", entry.replace("0001", "0002"));
    let documents = read_bytes(list.as_bytes(), "test").unwrap().documents;
    assert_eq!(documents[1].name(), "wsj_0002");
    assert_eq!(brackets(&documents[0]), "((list=A list=B.) purpose>c)");
    assert_eq!(documents[0].text(), "A B.\n\nc");
    assert!(
        refusal(list.replace("(text 2)", "(text 3)")).contains("\"wsj_0001\": rst_tree is not")
    );
}

#[test]
fn broken_files_are_refused_with_line_and_cause() {
    let json = read(DIS).render(Format::Json);
    #[rustfmt::skip]
    let cases = [
        (DIS.replace("(span 3 5)", "(span 2 5)"), "test:6: a node says it spans 2-5 but holds leaves 3-5"),
        (DIS.replace("(leaf 4)", "(leaf 3)"), "test:9: a node says it spans 3-3"),
        (DIS.trim_end().trim_end_matches(')').into(), "test:1: this node's parenthesis is never closed"),
        (DIS.replace("school._!", "school."), "test:10: this text never ends"),
        (DIS.replace("Nucleus (leaf 2) (rel2par span)", "Satellite (leaf 2) (rel2par a)"), "test:2: a node has satellites but no nucleus"),
        (RSD.replace("\t0\tROOT", "\t1\tcause_r"), "test:1: the parents form a cycle"),
        (RSD.replace("\t4\tpurpose", "\t8\tpurpose"), "test:5: the parent \"8\" does not exist"),
        (RSD.replace("5\tto", "4\tto"), "test:5: the id \"4\" is used twice"),
        (RSD.replace("\t4\tpurpose", "\t1\tpurpose"), "test:5: crossing spans"),
        (RSD.replace('\t', ","), "test:1: rsd needs 8 or more tab-separated columns"),
        (format!("{json}{}", json.replace("\"format\":1", "\"format\":2")), "test:2: JSON format 2 is not known"),
        (json.replace("\"start_char\":34", "\"start_char\":35"), "test:1: the offsets of unit 2"),
        (json.replace("\"parent\":1,", "\"parent\":99,"), "test:1: the parent \"99\""),
        (json.replace("\"start\":0,\"end\":2", "\"start\":0,\"end\":3"), "test:1: the start and end of node 1"),
        ("Plain text.".into(), "test: not a tree in"),
        (" \n".into(), "test: there is no text"),
    ];
    for (source, message) in cases {
        let refusal = refusal(source);
        assert!(refusal.starts_with(message), "{refusal}");
    }
}

#[test]
fn an_oversized_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.rs3");
    fs::File::create(&path)
        .unwrap()
        .set_len(MAX_FILE_BYTES as u64 + 1)
        .unwrap();
    assert!(
        read_file(path)
            .unwrap_err()
            .to_string()
            .ends_with("larger than the limit of 256 MiB")
    );
}

fn one_unit(text: &str, bytes: std::ops::Range<usize>) -> Result<Document, rst_tree::Error> {
    let unit = Unit {
        bytes,
        starts_sentence: true,
        starts_paragraph: true,
    };
    Document::from_binary(
        text.into(),
        vec![unit],
        &BinaryTree::from_splits(1, Vec::new())?,
    )
}

#[test]
fn json_counts_code_points_of_the_untouched_text() {
    let document = one_unit("\u{feff}\r\n🙂é\r\nx\n", 5..14)
        .unwrap()
        .with_name("a");
    let json: serde_json::Value = serde_json::from_str(&document.render(Format::Json)).unwrap();
    assert_eq!(
        (
            &json["units"][0]["start_char"],
            &json["units"][0]["end_char"]
        ),
        (&3.into(), &8.into())
    );
    assert_eq!(read(json.to_string()), document);
    assert_eq!(document.render(Format::Edus), "🙂é x\n");
}

#[test]
fn units_must_hold_all_of_the_text() {
    assert!(
        one_unit("ab cd", 0..2)
            .unwrap_err()
            .to_string()
            .contains("no unit holds the text \"cd\"")
    );
    for bytes in [0..1, 0..0, 0..9] {
        assert!(
            one_unit("é", bytes)
                .unwrap_err()
                .to_string()
                .contains("unit 1")
        );
    }
}

#[test]
fn a_name_that_many_nodes_could_share_has_a_limit() {
    let files = |length| {
        let name = "a".repeat(length);
        [
            format!("(Root (Nucleus (rel2par {name}) (text _!A_!)) (Nucleus (text _!B_!)))"),
            rs3(&[&format!("{name} - - A")]),
        ]
    };
    for (longest, longer) in files(250).iter().zip(files(251)) {
        read(longest);
        assert!(refusal(longer).contains("over 250 bytes"));
    }
}
