//! The grammar of canonical logs, for a model that writes one a piece at a time.

use crate::{Form, Key, Log, Method, Value};

/// One of these finishes any value that can be finished. The zeros lift a maximum over its minimum.
const ENDINGS: [&str; 8] = ["", "1", "・1", "名", "0", "00", "0000", "0000000"];

impl Log {
    /// A log whose canonical form starts with `prefix`, and has little more; none if no log's does.
    /// A name that needs quotes is not completed.
    ///
    /// ```
    /// use khcoder_log::Log;
    ///
    /// assert_eq!(Log::completing("共起ネットワーク(係数=Ja").unwrap().to_string(), "共起ネットワーク(係数=Jaccard)");
    /// assert_eq!(Log::completing("対応分析(係数"), None);
    /// ```
    pub fn completing(prefix: &str) -> Option<Self> {
        let canonical = |text: String| {
            text.parse::<Self>()
                .ok()
                .filter(|log| log.to_string() == text)
        };
        let mut bare = Method::ALL.iter().map(|&method| Self::new(method));
        if let Some(log) = bare
            .find(|log| log.to_string().starts_with(prefix))
            .or_else(|| canonical(prefix.into()))
        {
            return Some(log);
        }
        let (method, settings) = prefix.split_once('(')?;
        let settings = if settings.ends_with(',') {
            format!("{settings} ")
        } else {
            settings.into()
        };
        let (done, open) = settings.split_at(settings.rfind(", ").map_or(0, |comma| comma + 2));
        let typed = open.split_once('=').map_or("", |(_, value)| value);
        let keys = Method::named(method).ok()?.keys();
        keys.flat_map(|key| values(key, typed).map(move |value| format!("{key}={value}")))
            .filter(|setting| setting.starts_with(open))
            .find_map(|setting| canonical(format!("{method}({done}{setting})")))
    }
}

fn values(key: Key, typed: &str) -> impl Iterator<Item = String> {
    let listed = key.spec().forms.iter().flat_map(|form| match form {
        Form::On => vec![Value::On],
        Form::Off => vec![Value::Off],
        Form::OneOf(choices) => choices.iter().map(|&choice| choice.into()).collect(),
        _ => Vec::new(),
    });
    let start = if typed.is_empty() { "1" } else { typed };
    listed
        .map(|value| value.to_string())
        .chain(ENDINGS.map(|ending| format!("{start}{ending}")))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn every_prefix_of_a_log_is_completed() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        for &method in Method::ALL.iter().cycle().take(60) {
            let text = Log::random(method, 0.3, &mut rng).to_string();
            for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
                let completed = Log::completing(&text[..end]).map(|log| log.to_string());
                assert!(
                    completed.is_some_and(|log| log.starts_with(&text[..end])),
                    "{}",
                    &text[..end]
                );
            }
        }
    }

    #[test]
    fn what_no_log_starts_with_is_refused() {
        for prefix in [
            "共起分",
            "対応分析(上位",
            "対応分析(最小出現数=0",
            "対応分析(最小出現数=5, 最小出",
            "対応分析(最小出現数=5))",
            "共起ネットワーク(上位=60, 係数の最",
            "共起ネットワーク(係数の最小値=2",
        ] {
            assert_eq!(Log::completing(prefix), None, "{prefix}");
        }
    }
}
