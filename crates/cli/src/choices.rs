//! Options whose values are a library's enum.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Accepts the given values by name and lists them in the help.
pub fn one_of<T: Copy + Send + Sync>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |given: String| {
        values
            .iter()
            .copied()
            .find(|&value| name(value).eq_ignore_ascii_case(&given))
    };
    PossibleValuesParser::new(values.iter().copied().map(name))
        .try_map(move |given| named(given).ok_or("no such value"))
}
