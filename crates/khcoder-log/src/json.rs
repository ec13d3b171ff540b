//! The serde form of a log: `{"format": 1, "method": "対応分析", "settings": {"最小出現数": 5}}`.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Key, Language, Log, Method, Problem, Settings, Value};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<S> {
    format: u32,
    method: String,
    settings: S,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredValue {
    Switch(bool),
    Count(u32),
    Decimal(f64),
    Text(String),
    Steps([u32; 2]),
    Names(Vec<String>),
}

impl StoredValue {
    fn new(value: &Value) -> Self {
        match value {
            Value::On | Value::Off => Self::Switch(*value == Value::On),
            Value::Count(count) => Self::Count(*count),
            Value::Decimal(decimal) => Self::Decimal(decimal.get()),
            Value::Choice(_) | Value::Name(_) => Self::Text(value.text(Language::Japanese)),
            Value::Names(names) => Self::Names(names.clone()),
            Value::Steps(rough, fine) => Self::Steps([*rough, *fine]),
        }
    }

    fn read(self, key: Key) -> Result<Value, Problem> {
        match self {
            Self::Switch(on) => Ok(Value::switch(on)),
            Self::Count(count) => key.read(&count.to_string()),
            Self::Decimal(number) => key.read(&number.to_string()),
            Self::Text(text) => key.read_quoted(&text),
            Self::Steps([rough, fine]) => Ok(Value::Steps(rough, fine)),
            Self::Names(names) => Ok(Value::Names(names)),
        }
    }
}

struct InCanonicalOrder<'a>(&'a Settings);

impl Serialize for InCanonicalOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self
            .0
            .iter()
            .map(|(key, value)| (key.to_string(), StoredValue::new(value)));
        serializer.collect_map(entries)
    }
}

impl Serialize for Log {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let settings = InCanonicalOrder(self.settings());
        Stored {
            format: FORMAT,
            method: self.method().to_string(),
            settings,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Log {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored {
            format,
            method,
            settings,
        } = Stored::<BTreeMap<String, StoredValue>>::deserialize(deserializer)?;
        if format != FORMAT {
            let message =
                format!("the log has format {format}; this version reads format {FORMAT}");
            return Err(D::Error::custom(message));
        }
        let build = || {
            let mut log = Log::new(Method::named(&method)?);
            for (label, value) in settings {
                let key = Key::named(&label, log.method())?;
                log.set(key, value.read(key)?)?;
            }
            Ok::<_, Problem>(log)
        };
        build().map_err(D::Error::custom)
    }
}
