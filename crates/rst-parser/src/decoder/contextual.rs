//! The default scorer: a BiLSTM over the document's units, and cuts scored from their four end
//! units and their lengths.
//!
//! The first layer of each scoring network is a sum of terms that depend on one unit or one length.
//! They are computed once as the rows of a table, so a cut costs a few additions, not a product.

use std::cell::OnceCell;
use std::ops::Range;

use rst_tree::Nuclearity;
use tensor_core::ops::{Choice, cross_entropy};
use tensor_core::{Backend, BiLstm, Init, Linear, Params, Pass, RowMix, Tensor};

use super::labels::{LabelScores, NUCLEARITIES};
use super::top_down::CutScorer;
use super::{Cut, Node, Shape, Units};
use tensor_core::Result;

/// Starts the name of each weight.
pub(crate) const NAME: &str = "contextual";
const ATTACHMENT_WEIGHT: f64 = 0.5;
const HIDDEN: usize = 256;
/// A boundary is between units, sentences or paragraphs.
const LEVELS: usize = 3;
const LENGTH_BUCKETS: usize = 9;
/// A row for the levels of a cut's three boundaries, then for each half's length at each level.
const FEATURE_ROWS: usize = LEVELS.pow(3) + 2 * LEVELS * LENGTH_BUCKETS;
/// The first units of a half, whose mean stands for its content.
const UNITS_AVERAGED: usize = 32;

pub(super) struct Contextual {
    projection: Linear,
    /// A row for each pair of levels that a unit starts and ends at.
    boundaries: Tensor,
    lstm: Vec<BiLstm>,
    cut: Head,
    label: Head,
    /// Only in training: the label by which a unit hangs in the dependency tree, or that it is the root.
    attachment: Option<Linear>,
    dropout: f32,
    backend: Backend,
}

struct Head {
    /// What a unit adds in each role: the four ends and, for labels, the body of either half.
    roles: Linear,
    role_count: usize,
    features: Tensor,
    output: Linear,
}

pub(super) struct Context {
    states: Tensor,
    /// Made at first use: for a book they are as large as the tokens' vectors, which are freed by then.
    cut_table: OnceCell<Tensor>,
    label_table: OnceCell<Tensor>,
    /// The level of the boundary before each unit, and after the last.
    levels: Vec<usize>,
    /// For each boundary and level, how many boundaries up to it are at least of that level.
    counts: Vec<[usize; LEVELS]>,
}

impl Head {
    fn new(
        params: &Params,
        name: &str,
        width: usize,
        role_count: usize,
        classes: usize,
    ) -> Result<Self> {
        Ok(Self {
            roles: Linear::new(params, &format!("{name}.roles"), width, role_count * HIDDEN)?,
            role_count,
            features: params.get(
                &format!("{name}.features"),
                &[FEATURE_ROWS, HIDDEN],
                Init::Uniform(0.3),
            )?,
            output: Linear::new(params, &format!("{name}.output"), HIDDEN, classes)?,
        })
    }

    fn table<'a>(
        &self,
        kept: &'a OnceCell<Tensor>,
        states: &Tensor,
        pass: &mut Pass,
    ) -> Result<&'a Tensor> {
        if let Some(table) = kept.get() {
            return Ok(table);
        }
        let roles = self.roles.forward(states, pass)?.reshape(((), HIDDEN))?;
        let table = Tensor::cat(&[&self.features, &roles], 0)?;
        Ok(kept.get_or_init(|| table))
    }

    fn row(&self, unit: usize, role: usize) -> usize {
        FEATURE_ROWS + unit * self.role_count + role
    }

    /// The table rows for a cut's end units and features.
    fn terms(&self, context: &Context, cut: Cut) -> impl Iterator<Item = (usize, f32)> {
        let ends = [cut.start, cut.mid - 1, cut.mid, cut.end - 1];
        let ends = ends
            .into_iter()
            .enumerate()
            .map(|(role, unit)| self.row(unit, role));
        let levels = [cut.start, cut.mid, cut.end]
            .iter()
            .fold(0, |row, &boundary| row * LEVELS + context.levels[boundary]);
        let lengths = cut
            .halves()
            .into_iter()
            .enumerate()
            .flat_map(move |(side, half)| {
                (0..LEVELS).map(move |level| {
                    let inner_boundaries =
                        context.counts[half.end - 1][level] - context.counts[half.start][level];
                    LEVELS.pow(3)
                        + (side * LEVELS + level) * LENGTH_BUCKETS
                        + bucket(inner_boundaries)
                })
            });
        ends.chain([levels]).chain(lengths).map(|row| (row, 1.0))
    }

    /// The table rows for the mean of a half's first units.
    fn body(&self, half: Range<usize>, role: usize) -> impl Iterator<Item = (usize, f32)> {
        let weight = (half.len().min(UNITS_AVERAGED) as f32).recip();
        half.take(UNITS_AVERAGED)
            .map(move |unit| (self.row(unit, role), weight))
    }
}

/// 0, 1, 2, 3, then by powers of two.
fn bucket(length: usize) -> usize {
    if length < 4 {
        length
    } else {
        (2 + length.ilog2() as usize).min(LENGTH_BUCKETS - 1)
    }
}

impl Contextual {
    pub(super) fn new(params: &Params, shape: Shape, member: usize) -> Result<Self> {
        let name = match member {
            0 => NAME.into(),
            _ => format!("{NAME}.{member}"),
        };
        let classes = shape.relations * NUCLEARITIES.len();
        let direction = shape.width.div_ceil(2);
        let width = 2 * direction;
        let lstm = |layer| BiLstm::new(params, &format!("{name}.lstm.{layer}"), width, direction);
        Ok(Self {
            projection: Linear::new(
                params,
                &format!("{name}.projection"),
                3 * shape.token_width,
                width,
            )?,
            boundaries: params.get(
                &format!("{name}.boundaries"),
                &[LEVELS * LEVELS, width],
                Init::Uniform(0.3),
            )?,
            lstm: (0..shape.lstm_layers).map(lstm).collect::<Result<_, _>>()?,
            cut: Head::new(params, &format!("{name}.cut"), width, 4, 1)?,
            label: Head::new(params, &format!("{name}.label"), width, 6, classes)?,
            attachment: (params.is_trainable())
                .then(|| Linear::new(params, &format!("{name}.attachment"), width, classes + 1))
                .transpose()?,
            dropout: shape.dropout,
            backend: params.backend().clone(),
        })
    }

    fn drop(&self, input: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        self.backend.dropout(input, pass.dropout(self.dropout))
    }

    /// A vector for each unit that has seen the whole document.
    fn states(
        &self,
        vectors: &Tensor,
        units: &Units,
        levels: &[usize],
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let mut pool = RowMix::default();
        for tokens in &units.tokens {
            pool.push_sum([tokens.start]);
            pool.push_sum([tokens.end - 1]);
            pool.push_mean(tokens.clone());
        }
        let pooled = self
            .backend
            .mix_rows(vectors, pool)?
            .reshape((units.tokens.len(), ()))?;
        let projected = self.projection.forward(&self.drop(&pooled, pass)?, pass)?;
        let boundaries = RowMix::select(levels.windows(2).map(|pair| pair[0] * LEVELS + pair[1]));
        let mut states = self.backend.add(
            &projected,
            &self.backend.mix_rows(&self.boundaries, boundaries)?,
        )?;
        let lengths: Vec<usize> = units.documents.iter().map(Range::len).collect();
        for layer in &self.lstm {
            states = self.backend.add(
                &layer.forward(&self.drop(&states, pass)?, &lengths, pass)?,
                &states,
            )?;
        }
        self.drop(&states, pass)
    }

    fn scores(&self, head: &Head, table: &Tensor, mix: RowMix, pass: &mut Pass) -> Result<Tensor> {
        let hidden = self.backend.gelu(&self.backend.mix_rows(table, mix)?)?;
        head.output.forward(&self.drop(&hidden, pass)?, pass)
    }
}

impl CutScorer for Contextual {
    type Context<'a> = Context;

    const MISTAKES: f64 = 0.5;
    const IS_GREEDY: bool = false;

    fn context(&self, vectors: &Tensor, units: &Units, pass: &mut Pass) -> Result<Context> {
        // Every document starts with a paragraph, so each also ends at a paragraph's boundary.
        let levels = [&units.levels[..], &[LEVELS - 1]].concat();
        let mut running = [0; LEVELS];
        let count = |&level: &usize| {
            running[..=level].iter_mut().for_each(|count| *count += 1);
            running
        };
        let counts = levels.iter().map(count).collect();
        let states = self.states(vectors, units, &levels, pass)?;
        Ok(Context {
            cut_table: OnceCell::new(),
            label_table: OnceCell::new(),
            states,
            levels,
            counts,
        })
    }

    fn side_loss(
        &self,
        context: &Context,
        gold: &[Node],
        pass: &mut Pass,
    ) -> Result<Option<Tensor>> {
        let Some(attachment) = &self.attachment else {
            return Ok(None);
        };
        let scores = attachment.forward(&context.states, pass)?;
        let classes = scores.dim(1)?;
        let mut answers = vec![classes - 1; gold.len() + 1];
        // For each unit, the head of the longest span so far that starts with it.
        let mut heads: Vec<usize> = (0..answers.len()).collect();
        for Node { cut, label, .. } in gold.iter().rev() {
            let (mut head, mut dependent) = (heads[cut.start], heads[cut.mid]);
            if label.nuclearity == Nuclearity::SN {
                (head, dependent) = (dependent, head);
            }
            (heads[cut.start], answers[dependent]) = (head, label.class());
        }
        let loss = cross_entropy(&scores, &Choice::by_row(classes, answers))?;
        Ok(Some((loss * ATTACHMENT_WEIGHT)?))
    }

    fn cut_scores(&self, context: &Context, cuts: &[Cut], pass: &mut Pass) -> Result<Tensor> {
        let mut mix = RowMix::default();
        cuts.iter()
            .for_each(|&cut| mix.push(self.cut.terms(context, cut)));
        let table = self.cut.table(&context.cut_table, &context.states, pass)?;
        self.scores(&self.cut, table, mix, pass)
    }

    fn label_scores(
        &self,
        context: &Context,
        cuts: &[Cut],
        pass: &mut Pass,
    ) -> Result<LabelScores> {
        let mut mix = RowMix::default();
        for &cut in cuts {
            let [left, right] = cut.halves();
            mix.push(
                self.label
                    .terms(context, cut)
                    .chain(self.label.body(left, 4))
                    .chain(self.label.body(right, 5)),
            );
        }
        let table = self
            .label
            .table(&context.label_table, &context.states, pass)?;
        Ok(LabelScores::Joint(self.scores(
            &self.label,
            table,
            mix,
            pass,
        )?))
    }
}
