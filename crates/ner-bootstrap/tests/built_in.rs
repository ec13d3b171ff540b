//! The built-in extractor on its real encoder.

use std::path::{Path, PathBuf};

use ner_bootstrap::paper::Paper;
use ner_bootstrap::{Extractor, Passage};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

#[test]
#[ignore = "downloads multilingual MiniLM"]
fn pdfs_give_the_logs_of_their_source_and_development_passages_are_read() {
    let extractor = Extractor::built_in(&Default::default()).unwrap();
    for (language, variable) in [("ja", "年代"), ("en", "age group")] {
        let expected = [
            "共起ネットワーク(集計単位=段落, 最小出現数=15, 係数=Jaccard, 係数の最小値=0.2, 強い共起関係ほど濃い線に=on, サブグラフ検出=modularity)".to_owned(),
            format!("対応分析(最小出現数=20, 外部変数={variable}, 差異が顕著な語=60, バブルプロット=on)"),
        ];
        let pdfs = ["tex-1", "tex-2", "writer-1", "writer-2"]
            .map(|maker| format!("{language}-{maker}.pdf"));
        for name in pdfs.into_iter().chain([format!("survey-{language}.txt")]) {
            let found = extractor
                .extract(&Paper::read(in_repository("fixtures/papers").join(&name)).unwrap())
                .unwrap();
            assert_eq!(
                found
                    .analyses
                    .iter()
                    .map(|it| it.log.to_string())
                    .collect::<Vec<_>>(),
                expected,
                "{name}"
            );
            assert!(
                found.analyses[0]
                    .evidence
                    .iter()
                    .all(|it| it.page.is_some() == name.ends_with("pdf"))
            );
        }
    }
    let evaluation = extractor
        .evaluate(&Passage::read_all(in_repository("data/khcoder/dev.jsonl")).unwrap())
        .unwrap();
    assert!(evaluation.settings.micro().f1() > 0.88, "{evaluation}");
}
