//! The published top-down scorer: a biaffine form of the two halves (the paper's equations 2 to 4).

use tensor_core::{Backend, Linear, Params, Pass, RowMix, Tensor};

use super::labels::{LabelScores, NUCLEARITIES};
use super::top_down::CutScorer;
use super::{Cut, Shape, Units};
use tensor_core::Result;

pub(super) struct BiaffineScorer {
    cut: Biaffine,
    nuclearity: Biaffine,
    relation: Biaffine,
    backend: Backend,
}

/// For each class, `left · W · right + v_left · left + v_right · right`.
struct Biaffine {
    left: Linear,
    right: Linear,
    /// Every class's `W`; its bias is `v_right`.
    bilinear: Linear,
    left_only: Linear,
    dropout: f32,
    backend: Backend,
}

impl Biaffine {
    fn new(params: &Params, name: &str, shape: Shape, classes: usize) -> Result<Self> {
        let linear = |part: &str, inputs, outputs| {
            Linear::new(params, &format!("top_down.{name}.{part}"), inputs, outputs)
        };
        Ok(Self {
            left: linear("left", shape.token_width, shape.width)?,
            right: linear("right", shape.token_width, shape.width)?,
            bilinear: linear("bilinear", shape.width, classes * shape.width)?,
            left_only: linear("left_only", shape.width, classes)?,
            dropout: shape.dropout,
            backend: params.backend().clone(),
        })
    }

    fn forward(&self, [left, right]: &[Tensor; 2], pass: &mut Pass) -> Result<Tensor> {
        let mut feed = |layer: &Linear, span: &Tensor| {
            let hidden = layer.forward_gelu(span, pass)?;
            self.backend.dropout(&hidden, pass.dropout(self.dropout))
        };
        let (left, right) = (feed(&self.left, left)?, feed(&self.right, right)?);
        let (rows, width) = right.dims2()?;
        let by_class = self
            .bilinear
            .forward(&left, pass)?
            .reshape((rows, (), width))?;
        let products = by_class.broadcast_mul(&right.unsqueeze(1)?)?.sum(2)?;
        Ok((products + self.left_only.forward(&left, pass)?)?)
    }
}

impl BiaffineScorer {
    pub(super) fn new(params: &Params, shape: Shape) -> Result<Self> {
        Ok(Self {
            cut: Biaffine::new(params, "cut", shape, 1)?,
            nuclearity: Biaffine::new(params, "nuclearity", shape, NUCLEARITIES.len())?,
            relation: Biaffine::new(params, "relation", shape, shape.relations)?,
            backend: params.backend().clone(),
        })
    }

    /// The vectors of the left halves, and of the right halves.
    fn halves(&self, (vectors, units): &(Tensor, &Units), cuts: &[Cut]) -> Result<[Tensor; 2]> {
        let side = |side: usize| {
            let mut mix = RowMix::default();
            cuts.iter()
                .for_each(|cut| units.push_span(&mut mix, &cut.halves()[side]));
            self.backend.mix_rows(vectors, mix)
        };
        Ok([side(0)?, side(1)?])
    }
}

impl CutScorer for BiaffineScorer {
    type Context<'a> = (Tensor, &'a Units);

    fn context<'a>(
        &self,
        vectors: &Tensor,
        units: &'a Units,
        _: &mut Pass,
    ) -> Result<Self::Context<'a>> {
        Ok((vectors.clone(), units))
    }

    fn cut_scores(
        &self,
        context: &Self::Context<'_>,
        cuts: &[Cut],
        pass: &mut Pass,
    ) -> Result<Tensor> {
        self.cut.forward(&self.halves(context, cuts)?, pass)
    }

    fn label_scores(
        &self,
        context: &Self::Context<'_>,
        cuts: &[Cut],
        pass: &mut Pass,
    ) -> Result<LabelScores> {
        let halves = self.halves(context, cuts)?;
        Ok(LabelScores::Separate {
            nuclearity: self.nuclearity.forward(&halves, pass)?,
            relation: self.relation.forward(&halves, pass)?,
        })
    }
}
