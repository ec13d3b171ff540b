/// Gives an enum the names that options use: `ALL`, `name`, `Display` and `FromStr`.
macro_rules! named_choices {
    ($type:ident { $($variant:ident => $name:literal),* $(,)? }) => {
        impl $type {
            /// Every value, in the order of declaration.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The lower-case name that `Display` writes and `FromStr` reads.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Cause;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name));
                known.copied().ok_or_else(|| $crate::Cause::UnknownName {
                    found: name.to_owned(),
                    choices: [$($name),*].join(", "),
                })
            }
        }
    };
}

pub(crate) use named_choices;
