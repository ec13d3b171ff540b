//! The entries of KH Coder's menus and radio buttons.

use crate::Label;
use crate::spelling::fold;

macro_rules! choices {
    ($($name:ident: $japanese:literal, $english:literal, $code:literal, $aliases:expr;)*) => {
        /// A value that is picked from a list.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Choice {
            $(#[doc = concat!("`", $japanese, "` (", $english, ")")] $name,)*
        }

        impl Choice {
            /// The entry's name. Canonical logs use the Japanese one.
            pub fn label(self) -> Label {
                match self { $(Self::$name => Label::new($japanese, $english),)* }
            }

            /// What KH Coder writes for the entry in its own files.
            pub(crate) fn code(self) -> &'static str {
                match self { $(Self::$name => $code,)* }
            }

            fn aliases(self) -> &'static [&'static str] {
                match self { $(Self::$name => &$aliases,)* }
            }
        }
    };
}

choices! {
    Codes: "コード", "codes", "", ["code", "コーディング"];
    RelatedWords: "関連語", "associated words", "", ["関連語検索", "word association"];

    Sentence: "文", "sentence", "bun", ["sentences", "bun"];
    Paragraph: "段落", "paragraph", "dan", ["paragraphs", "dan"];
    H1: "H1", "H1", "h1", [];
    H2: "H2", "H2", "h2", [];
    H3: "H3", "H3", "h3", [];
    H4: "H4", "H4", "h4", [];
    H5: "H5", "H5", "h5", [];

    WordsWords: "語-語", "words-words", "", ["word-word", "語と語"];
    WordsVariables: "語-外部変数", "words-variables", "",
        ["語-外部変数・見出し", "words-variables/headings", "word-variable", "語と外部変数"];

    Jaccard: "Jaccard", "Jaccard", "binary",
        ["Jaccard係数", "Jaccard coefficient", "ジャッカード", "ジャッカード係数"];
    // R's "pearson" distance is not centred, which makes it the cosine.
    Cosine: "Cosine", "Cosine", "pearson", ["Cosine係数", "コサイン", "コサイン類似度"];
    Dice: "Dice", "Dice", "Dice", ["Dice係数", "ダイス"];
    Simpson: "Simpson", "Simpson", "Simpson", ["Simpson係数", "シンプソン"];
    Euclid: "Euclid", "Euclid", "euclid",
        ["Euclidean", "Euclid距離", "ユークリッド", "ユークリッド距離"];

    Modularity: "modularity", "modularity", "com-g",
        ["モジュラリティ", "サブグラフ検出（modularity）", "Subgraph: modularity"];
    RandomWalks: "random walks", "random walks", "com-r",
        ["random walk", "ランダムウォーク", "サブグラフ検出（random walks）", "Subgraph: random walks"];
    EdgeBetweenness: "媒介", "betweenness", "com-b",
        ["サブグラフ検出（媒介）", "Subgraph: betweenness"];

    Betweenness: "媒介", "betweenness", "cnt-b", ["媒介中心性"];
    Degree: "次数", "degree", "cnt-d", ["次数中心性"];
    Eigenvector: "固有ベクトル", "eigenvector", "cnt-e", ["固有ベクトル中心性"];

    StandardScores: "標準化", "standard", "none", ["none", "標準化 (none)"];
    SymmetricScores: "対称", "symmetric", "sym", ["対称 (symmetric)"];
    SymmetricBiplot: "対称biplot", "symmetric biplot", "symbi", [];

    Ward: "Ward法", "Ward", "ward", ["ウォード法", "Ward's method"];
    AverageLinkage: "群平均法", "average", "average", ["average linkage", "group average"];
    CompleteLinkage: "最遠隣法", "complete", "complete", ["complete linkage"];

    Classical: "Classical", "Classical", "C", [];
    Kruskal: "Kruskal", "Kruskal", "K", [];
    Sammon: "Sammon", "Sammon", "S", [];
    Smacof: "SMACOF", "SMACOF", "SM", [];

    Auto: "Auto", "Auto", "", ["自動"];
}

impl Choice {
    /// The one of `choices` that `text` names.
    pub(crate) fn named(choices: &[Self], text: &str) -> Option<Self> {
        let folded = fold(text);
        let is_named = |c: &Self| c.label().spellings(c.aliases()).any(|s| fold(s) == folded);
        choices.iter().copied().find(is_named)
    }

    /// The one of `choices` that KH Coder writes as `code`.
    pub(crate) fn coded(choices: &[Self], code: &str) -> Option<Self> {
        choices
            .iter()
            .copied()
            .find(|c| !code.is_empty() && c.code().eq_ignore_ascii_case(code))
    }
}
