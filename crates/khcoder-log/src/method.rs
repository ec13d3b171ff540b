//! KH Coder's methods of analysis.

use std::fmt;
use std::sync::LazyLock;

use crate::spelling::{Lexicon, excerpt};
use crate::{Key, Label, Problem};

/// A method of analysis: the name that a log starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Method {
    /// 共起ネットワーク, a co-occurrence network.
    Network,
    /// 対応分析, correspondence analysis.
    Correspondence,
    /// 階層的クラスター分析, hierarchical clustering of words.
    Cluster,
    /// 多次元尺度構成法, multi-dimensional scaling.
    Mds,
    /// 自己組織化マップ, a self-organising map.
    Som,
    /// トピックモデル, an LDA topic model.
    TopicModel,
}

static NAMES: LazyLock<Lexicon<Method>> =
    LazyLock::new(|| Lexicon::new(Method::ALL, |m| m.label().spellings(m.aliases())));

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Network,
        Self::Correspondence,
        Self::Cluster,
        Self::Mds,
        Self::Som,
        Self::TopicModel,
    ];

    /// The name in KH Coder's menus. Canonical logs use the Japanese one.
    pub fn label(self) -> Label {
        match self {
            Self::Network => Label::new("共起ネットワーク", "Co-Occurrence Network"),
            Self::Correspondence => Label::new("対応分析", "Correspondence Analysis"),
            Self::Cluster => Label::new("階層的クラスター分析", "Hierarchical Cluster Analysis"),
            Self::Mds => Label::new("多次元尺度構成法", "Multi-Dimensional Scaling"),
            Self::Som => Label::new("自己組織化マップ", "Self-Organizing Map"),
            Self::TopicModel => Label::new("トピックモデル", "Topic Model"),
        }
    }

    fn aliases(self) -> &'static [&'static str] {
        match self {
            Self::Network => &[
                "共起ネットワーク分析",
                "network",
                "co-occurrence network analysis",
            ],
            Self::Correspondence => &["コレスポンデンス分析", "correspondence"],
            Self::Cluster => &["クラスター分析", "cluster analysis", "cluster"],
            Self::Mds => &["多次元尺度法", "MDS"],
            Self::Som => &["SOM", "self-organising map"],
            Self::TopicModel => &["トピックの推定", "LDA"],
        }
    }

    /// Reads a method's name in either language.
    pub fn named(text: &str) -> Result<Self, Problem> {
        NAMES
            .find(text)
            .next()
            .ok_or_else(|| Problem::UnknownMethod {
                found: excerpt(text),
                // Any text file can end up here, and most start with nothing like a method.
                nearest: NAMES.nearest(text, 0.4, |_| true),
            })
    }

    /// The keys that this method has, in canonical order.
    pub fn keys(self) -> impl Iterator<Item = Key> {
        Key::ALL
            .iter()
            .copied()
            .filter(move |key| key.applies_to(self))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label().japanese)
    }
}
