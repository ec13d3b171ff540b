//! The recurrent half of a bidirectional LSTM. The input's half is one large product, done before.

use std::ops::Range;

use rayon::prelude::*;

use crate::isa::vectorized;
use crate::matrix::{place_columns, ranges, split_rows};
use crate::{Isa, Matrix, Packed, Precision, math};

/// A bidirectional LSTM over sequences that lie end to end.
#[derive(Clone, Copy, Debug)]
pub struct BiLstm<'a> {
    /// A row for each step, forward direction first. Each direction has the input's share of the
    /// input, forget, cell and output gates, in that order.
    pub gates: Matrix<'a>,
    /// For each direction, a matrix from the hidden state (rows) to the four gates (columns).
    pub recurrent: &'a [f32],
    /// The number of steps in each sequence.
    pub lengths: &'a [usize],
}

/// One direction of one sequence, by position in the sequence.
struct Trace {
    gates: Vec<f32>,
    cells: Vec<f32>,
    hidden: Vec<f32>,
}

impl BiLstm<'_> {
    /// A row for each step: the forward hidden state, then the backward one.
    pub fn forward(&self, isa: Isa) -> Vec<f32> {
        self.each_direction(self.size(), |rows, direction| {
            vectorized!(isa, self.trace(rows, direction)).hidden
        })
    }

    /// The gradients of `gates` and `recurrent`, given the output and its gradient.
    pub fn backward(&self, isa: Isa, output: Matrix, gradient: Matrix) -> (Vec<f32>, Vec<f32>) {
        let size = self.size();
        let d_gates = self.each_direction(4 * size, |rows, direction| {
            let gradient = gradient
                .slice_rows(rows.clone())
                .slice_cols(direction * size..(direction + 1) * size);
            vectorized!(
                isa,
                self.unwind(&self.trace(rows, direction), direction, gradient)
            )
        });
        let mut d_recurrent = vec![0.0; self.recurrent.len()];
        for (direction, d_weights) in d_recurrent.chunks_exact_mut(4 * size * size).enumerate() {
            let hidden = output.slice_cols(direction * size..(direction + 1) * size);
            let gates = Matrix::new(&d_gates, self.gates.rows(), 8 * size)
                .slice_cols(direction * 4 * size..(direction + 1) * 4 * size);
            for rows in ranges(self.lengths)
                .into_iter()
                .filter(|rows| rows.len() > 1)
            {
                let (early, late) = (rows.start..rows.end - 1, rows.start + 1..rows.end);
                let (from, to) = if direction == 0 {
                    (early, late)
                } else {
                    (late, early)
                };
                Packed::new(isa, gates.slice_rows(to), Precision::F32)
                    .multiply_add(hidden.slice_rows(from).t(), d_weights);
            }
        }
        (d_gates, d_recurrent)
    }

    fn size(&self) -> usize {
        let size = self.gates.cols() / 8;
        assert_eq!(self.recurrent.len(), 8 * size * size);
        assert_eq!(self.lengths.iter().sum::<usize>(), self.gates.rows());
        size
    }

    /// Runs `work` on both directions of every sequence, and sets the results side by side.
    fn each_direction(
        &self,
        width: usize,
        work: impl Fn(Range<usize>, usize) -> Vec<f32> + Sync,
    ) -> Vec<f32> {
        let mut output = vec![0.0; self.gates.rows() * 2 * width];
        let pieces = split_rows(&mut output, 2 * width, self.lengths);
        (pieces, ranges(self.lengths))
            .into_par_iter()
            .for_each(|(piece, rows)| {
                let (forward, backward) =
                    rayon::join(|| work(rows.clone(), 0), || work(rows.clone(), 1));
                place_columns(piece, 2 * width, 0, &forward, width);
                place_columns(piece, 2 * width, width, &backward, width);
            });
        output
    }

    #[inline(always)]
    fn weights(&self, direction: usize) -> std::slice::ChunksExact<'_, f32> {
        let half = self.recurrent.len() / 2;
        self.recurrent[direction * half..][..half].chunks_exact(self.gates.cols() / 2)
    }

    #[inline(always)]
    fn trace(&self, rows: Range<usize>, direction: usize) -> Trace {
        let (size, length) = (self.gates.cols() / 8, rows.len());
        let input = self
            .gates
            .slice_rows(rows)
            .slice_cols(direction * 4 * size..(direction + 1) * 4 * size);
        let mut trace = Trace {
            gates: vec![0.0; length * 4 * size],
            cells: vec![0.0; length * size],
            hidden: vec![0.0; length * size],
        };
        let (mut hidden, mut cell) = (vec![0.0; size], vec![0.0; size]);
        for step in 0..length {
            let at = position(step, length, direction);
            let gates = &mut trace.gates[at * 4 * size..][..4 * size];
            gates.copy_from_slice(input.row(at));
            for (&state, weights) in hidden.iter().zip(self.weights(direction)) {
                math::add_scaled(gates, state, weights);
            }
            let [input, forget, candidate, output] = quarters(gates);
            for i in 0..size {
                input[i] = math::sigmoid(input[i]);
                forget[i] = math::sigmoid(forget[i]);
                candidate[i] = math::tanh(candidate[i]);
                output[i] = math::sigmoid(output[i]);
                cell[i] = forget[i] * cell[i] + input[i] * candidate[i];
                hidden[i] = output[i] * math::tanh(cell[i]);
            }
            trace.cells[at * size..][..size].copy_from_slice(&cell);
            trace.hidden[at * size..][..size].copy_from_slice(&hidden);
        }
        trace
    }

    /// Back-propagates through time; returns the gradient of the gates before their activations.
    #[inline(always)]
    fn unwind(&self, trace: &Trace, direction: usize, gradient: Matrix) -> Vec<f32> {
        let (size, length) = (gradient.cols(), gradient.rows());
        let mut d_gates = trace.gates.clone();
        let (mut d_hidden, mut d_cell, zeros) = (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
        for step in (0..length).rev() {
            let at = position(step, length, direction);
            let cell = &trace.cells[at * size..][..size];
            let previous_cell = match step {
                0 => &zeros[..],
                _ => &trace.cells[position(step - 1, length, direction) * size..][..size],
            };
            math::add_scaled(&mut d_hidden, 1.0, gradient.row(at));
            let gates = &mut d_gates[at * 4 * size..][..4 * size];
            let [inputs, forgets, candidates, outputs] = quarters(gates);
            for i in 0..size {
                let (input, forget, candidate, output) =
                    (inputs[i], forgets[i], candidates[i], outputs[i]);
                let squashed = math::tanh(cell[i]);
                let through_cell = d_cell[i] + d_hidden[i] * output * (1.0 - squashed * squashed);
                inputs[i] = through_cell * candidate * input * (1.0 - input);
                forgets[i] = through_cell * previous_cell[i] * forget * (1.0 - forget);
                candidates[i] = through_cell * input * (1.0 - candidate * candidate);
                outputs[i] = d_hidden[i] * squashed * output * (1.0 - output);
                d_cell[i] = through_cell * forget;
            }
            for (d_state, weights) in d_hidden.iter_mut().zip(self.weights(direction)) {
                *d_state = math::dot(gates, weights);
            }
        }
        d_gates
    }
}

#[inline(always)]
fn position(step: usize, length: usize, direction: usize) -> usize {
    if direction == 0 {
        step
    } else {
        length - 1 - step
    }
}

#[inline(always)]
fn quarters(gates: &mut [f32]) -> [&mut [f32]; 4] {
    let size = gates.len() / 4;
    let (front, back) = gates.split_at_mut(2 * size);
    let ((a, b), (c, d)) = (front.split_at_mut(size), back.split_at_mut(size));
    [a, b, c, d]
}
