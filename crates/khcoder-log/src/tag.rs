//! The 20 named-entity tags of Morita et al., Table 2.

use crate::{Choice, Key, Value};

macro_rules! tags {
    ($($variant:ident $name:literal => $key:ident,)*) => {
        /// The label of a span of text that states a setting.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Tag {
            $(#[doc = concat!("`", $name, "`, which states [`Key::", stringify!($key), "`]")] $variant,)*
        }

        impl Tag {
            /// Every tag, in the order of their keys.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that follows `B-` and `I-` in IOB data.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The setting that a span with this tag states.
            pub fn key(self) -> Key {
                match self { $(Self::$variant => Key::$key,)* }
            }
        }
    };
}

tags! {
    Unit "UNIT" => Unit,
    MinApp "MINAPP" => MinFrequency,
    MaxApp "MAXAPP" => MaxFrequency,
    MinDoc "MINDOC" => MinDocuments,
    MaxDoc "MAXDOC" => MaxDocuments,
    Part "PART" => PartsOfSpeech,
    Type "TYPE" => EdgeType,
    Ext "EXT" => Variable,
    Jac "JAC" => Coefficient,
    Cos "COS" => Coefficient,
    Top "TOP" => TopEdges,
    JacNum "JACNUM" => MinCoefficient,
    Stan "STAN" => Standardize,
    Bold "BOLD" => DarkerLines,
    Subg "SUBG" => Subgraphs,
    Tree "TREE" => SpanningTreeOnly,
    Dif "DIF" => DistinctiveWords,
    Ori "ORI" => DistantLabels,
    Bubble "BUBBLE" => Bubbles,
    BubSize "BUBSIZE" => BubbleSize,
}

impl Tag {
    /// The tag with this [`name`](Self::name), in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|tag| tag.name().eq_ignore_ascii_case(name))
    }

    /// The tag for a setting, if the paper has one. Every coefficient but the cosine is `JAC`.
    pub fn of(key: Key, value: &Value) -> Option<Self> {
        match (key, value) {
            (Key::Coefficient, Value::Choice(Choice::Cosine)) => Some(Self::Cos),
            _ => Self::ALL.iter().copied().find(|tag| tag.key() == key),
        }
    }
}
