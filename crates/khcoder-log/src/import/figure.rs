//! From the assignments of an R file to the settings that shaped its figure.

use std::io::BufRead;

use super::matrix::Column;
use super::script::{Assignment, Script};
use crate::{Choice, Error, Form, Key, Log, Method, Position, Problem, Value};

/// An analysis read from the "R Source" file of a plot window (KH Coder 2 or 3).
#[derive(Debug, Clone)]
pub struct Figure {
    pub(super) log: Log,
    /// They bound the word selection, but a bound is not a setting.
    pub(super) columns: Option<Vec<Column>>,
}

impl Figure {
    /// Reads a file in CP932 or UTF-8, in one pass and in memory that does not grow with it.
    pub fn read(reader: impl BufRead) -> Result<Self, Error> {
        let script = Script::read(reader)?;
        let method = method_of(&script).ok_or(Problem::UnsupportedPlot)?;
        let mut importer = Importer {
            script: &script,
            log: Log::new(method),
        };
        importer.import()?;
        Ok(Self {
            log: importer.log,
            columns: script.columns,
        })
    }

    /// The settings that had an effect on the figure.
    pub fn log(&self) -> &Log {
        &self.log
    }
}

fn method_of(script: &Script) -> Option<Method> {
    let has = |names: &[&str]| {
        names
            .iter()
            .all(|name| script.assignments.contains_key(name))
    };
    if has(&["edges", "th", "com_method"]) {
        Some(Method::Network)
    } else if has(&["flw", "d_x"]) {
        Some(Method::Correspondence)
    } else if has(&["method_mds"]) || inline_mds_method(script).is_some() {
        Some(Method::Mds)
    } else if has(&["n_nodes"]) {
        Some(Method::Som)
    } else {
        // Clustering of documents has the same variables, and counts its documents in `n_org`.
        (has(&["method_clst"]) && !has(&["n_org"])).then_some(Method::Cluster)
    }
}

/// Version 2 has no variable for the MDS method, only the call.
fn inline_mds_method(script: &Script) -> Option<Choice> {
    match script.assignments.get("c")?.value.split_once('(')?.0 {
        "isoMDS" => Some(Choice::Kruskal),
        "sammon" => Some(Choice::Sammon),
        "cmdscale" => Some(Choice::Classical),
        _ => None,
    }
}

struct Importer<'a> {
    script: &'a Script,
    log: Log,
}

impl<'a> Importer<'a> {
    fn import(&mut self) -> Result<(), Error> {
        let method = self.log.method();
        for key in method.keys() {
            let is_measure = matches!(key, Key::Coefficient | Key::Distance);
            let assignment = key.spec().r_names.iter().find_map(|name| self.get(name));
            let inline = self.script.inline_measure.as_ref().filter(|_| is_measure);
            // KH Coder writes the size whether or not there are bubbles.
            let is_idle = key == Key::BubbleSize && self.log.has(Key::Bubbles, Value::Off);
            if let Some(assignment) = assignment.or(inline).filter(|_| !is_idle) {
                self.log.set(key, read(key, assignment)?)?;
            }
        }
        if self.script.is_of_codes {
            self.log.set(Key::Target, Choice::Codes)?;
        } else if self.script.has_query {
            self.log.set(Key::Target, Choice::RelatedWords)?;
        }
        match method {
            Method::Network => self.network(),
            Method::Correspondence => self.correspondence(),
            Method::Mds => self.mds(),
            Method::Som => self.som(),
            Method::Cluster | Method::TopicModel => Ok(()),
        }
    }

    fn get(&self, name: &str) -> Option<&'a Assignment> {
        self.script.assignments.get(name)
    }

    fn text(&self, name: &str) -> &'a str {
        self.get(name).map_or("", |assignment| &assignment.value)
    }

    fn value(&self, key: Key, name: &str) -> Result<Option<Value>, Error> {
        self.get(name)
            .map(|assignment| read(key, assignment))
            .transpose()
    }

    fn network(&mut self) -> Result<(), Error> {
        // Version 3 marks the unused threshold with -1 and version 2 with 0; both zero `edges`.
        let by_threshold =
            self.text("edges") == "0" || self.text("th").parse::<f64>().is_ok_and(|th| th > 0.0);
        let (key, name) = if by_threshold {
            (Key::MinCoefficient, "th")
        } else {
            (Key::TopEdges, "edges")
        };
        if let Some(value) = self.value(key, name)? {
            self.log.set(key, value)?;
        }
        if self.script.draws_with_igraph
            && !self.script.draws_with_ggplot
            && let Some(value) = self.log.remove(Key::DarkerLines)
        {
            self.log.set(Key::ThickerLines, value)?;
        }
        let view = self.text("com_method");
        if view.starts_with("twomode") {
            self.log.remove(Key::SpanningTreeOnly);
            self.log.set(Key::Variable, Value::On)?;
            return Ok(self.log.set(Key::EdgeType, Choice::WordsVariables)?);
        }
        self.log.remove(Key::Standardize);
        self.log.set(Key::EdgeType, Choice::WordsWords)?;
        if view == "cor" {
            self.log.set(Key::Correlation, Value::On)?;
        }
        for key in [Key::Subgraphs, Key::Centrality] {
            if let Some(choice) = coded_choice(key, view) {
                self.log.set(key, choice)?;
            }
        }
        Ok(())
    }

    fn correspondence(&mut self) -> Result<(), Error> {
        if self.script.has_variable {
            self.log.set(Key::Variable, Value::On)?;
        }
        // Enlarging the origin cancels the scaling.
        let is_enlarged = matches!(self.log.get(Key::Zoom), Some(Value::Decimal(_)));
        self.log
            .remove(if is_enlarged { Key::Scaling } else { Key::Zoom });
        // A solution can have a single dimension, and R then ignores the default axes.
        if self.log.has(Key::AxisX, Value::Count(1)) && self.log.has(Key::AxisY, Value::Count(2)) {
            self.log.remove(Key::AxisX);
            self.log.remove(Key::AxisY);
        }
        Ok(())
    }

    fn mds(&mut self) -> Result<(), Error> {
        if self.log.get(Key::MdsMethod).is_none()
            && let Some(choice) = inline_mds_method(self.script)
        {
            self.log.set(Key::MdsMethod, choice)?;
        }
        if self.log.has(Key::Dimensions, Value::Count(3)) {
            // The three-dimensional plot draws neither clusters nor bubbles.
            for key in [Key::Clusters, Key::Bubbles, Key::BubbleSize] {
                self.log.remove(key);
            }
            return Ok(self.log.set(Key::Clusters, Value::Off)?);
        }
        // Version 2 has no switch, and writes a size only for a bubble plot.
        if self.log.get(Key::BubbleSize).is_some() {
            self.log.set(Key::Bubbles, Value::On)?;
        }
        if let Some(Value::Count(_)) = self.log.get(Key::Clusters)
            && let Some(on_raw_data) = self.value(Key::AdjacentClusters, "cls_raw")?
        {
            self.log.set(
                Key::AdjacentClusters,
                Value::switch(on_raw_data == Value::Off),
            )?;
        }
        Ok(())
    }

    fn som(&mut self) -> Result<(), Error> {
        if let (Some(Value::Count(rough)), Some(Value::Count(fine))) = (
            self.value(Key::Steps, "rlen1")?,
            self.value(Key::Steps, "rlen2")?,
        ) {
            self.log.set(Key::Steps, Value::Steps(rough, fine))?;
        }
        if self.text("if_cls") == "0" {
            self.log.remove(Key::Clusters);
            self.log.set(Key::Clusters, Value::Off)?;
        }
        Ok(())
    }
}

fn coded_choice(key: Key, code: &str) -> Option<Choice> {
    key.spec().forms.iter().find_map(|form| match form {
        Form::OneOf(choices) => Choice::coded(choices, code),
        _ => None,
    })
}

fn read(key: Key, assignment: &Assignment) -> Result<Value, Error> {
    if let Some(choice) = coded_choice(key, &assignment.value) {
        return Ok(choice.into());
    }
    // As R reads a number: 60.0 and 2e+05 are counts.
    let number = assignment
        .value
        .parse::<f64>()
        .map(|number| number.to_string());
    key.read(number.as_ref().unwrap_or(&assignment.value))
        .map_err(|_| {
            // An edited line could hold a path or a word, so only a number is repeated.
            let problem = Problem::BadValue {
                key,
                found: number.unwrap_or_else(|_| "…".into()),
            };
            Error::from(problem).at(Position {
                line: assignment.line,
                column: 1,
            })
        })
}
