//! Every kernel but the product against a naive f64 reference, and its backward pass against that
//! reference's numerical derivative.

mod common;

use common::{assert_close, random};
use cpu_kernels::{
    Activation, AdamStep, AddNorm, Attention, AttentionShape, BiLstm, Dropout, Isa, Matrix,
    NormKind, Precision, RowMix,
};

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn narrow(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mask(dropout: Dropout, len: usize) -> Vec<f64> {
    widen(&dropout.apply(Isa::available()[0], &vec![1.0; len]))
}

/// `kernel` gets an instruction set and the output's gradient, and returns the output and the
/// gradient of `input`. The gradient is checked at 40 places spread over the input.
fn check(
    case: &str,
    input: &[f32],
    tolerance: f32,
    reference: impl Fn(&[f64]) -> Vec<f64>,
    kernel: impl Fn(Isa, &[f32]) -> [Vec<f32>; 2],
) {
    let expected = reference(&widen(input));
    let gradient = random(expected.len(), 99);
    let places: Vec<usize> = (0..input.len().min(40))
        .map(|index| input.len() - 1 - index * 7919 % input.len())
        .collect();
    let derivative = |&place: &usize| {
        let loss = |shift: f64| {
            let mut shifted = widen(input);
            shifted[place] += shift;
            dot(&reference(&shifted), &widen(&gradient))
        };
        ((loss(1e-5) - loss(-1e-5)) / 2e-5) as f32
    };
    let derivatives: Vec<f32> = places.iter().map(derivative).collect();
    for isa in Isa::available() {
        let [output, d_input] = kernel(isa, &gradient);
        let case = format!("{case} on {}", isa.name());
        assert_close(&output, &narrow(&expected), tolerance, &case);
        assert_eq!(d_input.len(), input.len());
        assert_close(
            &places
                .iter()
                .map(|&place| d_input[place])
                .collect::<Vec<_>>(),
            &derivatives,
            4.0 * tolerance,
            &case,
        );
    }
}

#[test]
fn activations() {
    // The normal distribution's own power series.
    let exact = |x: f64| {
        let terms = std::iter::successors(Some((x, 1.0)), |&(term, odd)| {
            Some((term * x * x / (odd + 2.0), odd + 2.0))
        });
        x * (0.5
            + terms.take(90).map(|(term, _)| term).sum::<f64>() * (-x * x / 2.0).exp()
                / std::f64::consts::TAU.sqrt())
    };
    let functions: [(Activation, &dyn Fn(f64) -> f64); 4] = [
        (Activation::Gelu, &exact),
        (Activation::GeluTanh, &|x| {
            x / 2.0
                * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044_715 * x.powi(3))).tanh())
        }),
        (Activation::Relu, &|x| x.max(0.0)),
        (Activation::Swish, &|x| x / (1.0 + (-x).exp())),
    ];
    for (activation, function) in functions {
        let case = format!("{activation:?}");
        for len in [0, 1, 15, 16, 17, 129] {
            let input: Vec<f32> = random(len, 1).iter().map(|value| 6.0 * value).collect();
            let reference = |input: &[f64]| input.iter().map(|&x| function(x)).collect();
            check(&case, &input, 2e-6, reference, |isa, gradient| {
                [
                    activation.forward(isa, &input),
                    activation.backward(isa, &input, gradient),
                ]
            });
        }
        for isa in Isa::available() {
            let far_tails = activation.forward(isa, &[-1e4, 1e4].repeat(20_000));
            assert_close(&far_tails, &[0.0, 1e4].repeat(20_000), 1e-6, &case);
        }
    }
}

#[test]
fn rms_norm() {
    for (rows, width) in [(1, 3), (32, 16), (33, 17)] {
        let (len, all) = (rows * width, random((rows + 1) * width, 1));
        let reference = |all: &[f64]| {
            let root = |row: &[f64]| (dot(row, row) / width as f64 + 1e-6).sqrt();
            (0..len)
                .map(|at| all[at] / root(&all[at - at % width..][..width]) * all[len + at % width])
                .collect()
        };
        check("rms", &all, 1e-5, reference, |isa, gradient| {
            let (input, affine) = all.split_at(len);
            let norm = AddNorm {
                kind: NormKind::Rms,
                input,
                residual: &[],
                affine,
                epsilon: 1e-6,
                dropout: Dropout::NONE,
            };
            let gradients = norm.backward(isa, gradient);
            [
                norm.forward(isa),
                [gradients.input, gradients.affine].concat(),
            ]
        });
    }
}

#[test]
fn add_norm() {
    for (rows, width) in [(0, 4), (1, 3), (31, 15), (32, 16), (33, 17), (65, 33)] {
        let (len, dropout) = (rows * width, Dropout::new(0.2, 5));
        let (all, mask) = (random(2 * len + 2 * width, 1), mask(dropout, len));
        let reference = |all: &[f64]| {
            let sums: Vec<f64> = (0..len)
                .map(|at| all[at] * mask[at] + all[len + at])
                .collect();
            let mut output = Vec::new();
            for row in sums.chunks(width) {
                let mean = row.iter().sum::<f64>() / width as f64;
                let deviation =
                    (row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64 + 1e-5)
                        .sqrt();
                output.extend((0..width).map(|col| {
                    (row[col] - mean) / deviation * all[2 * len + col] + all[2 * len + width + col]
                }));
            }
            output
        };
        check(
            &format!("{rows} by {width}"),
            &all,
            1e-5,
            reference,
            |isa, gradient| {
                let norm = AddNorm {
                    kind: NormKind::Layer,
                    input: &all[..len],
                    residual: &all[len..2 * len],
                    affine: &all[2 * len..],
                    epsilon: 1e-5,
                    dropout,
                };
                let gradients = norm.backward(isa, gradient);
                [
                    norm.forward(isa),
                    [gradients.input, gradients.residual, gradients.affine].concat(),
                ]
            },
        );
    }
}

#[test]
fn attention() {
    let cases: [(&[usize], &[usize], usize, usize); 4] = [
        (&[1], &[1], 1, 1),
        (&[23, 0, 24, 25], &[23, 2, 1, 17], 2, 5),
        (&[63, 3], &[63, 65], 1, 16),
        (&[17, 49], &[17, 9], 1, 65),
    ];
    for (case, (query_lengths, key_lengths, heads, size)) in cases.into_iter().enumerate() {
        let shape = AttentionShape {
            key_lengths: key_lengths.into(),
            ..AttentionShape::within(query_lengths, heads, size, Dropout::new(0.1, 7))
        };
        let (rows, key_rows, width) = (
            query_lengths.iter().sum::<usize>(),
            key_lengths.iter().sum::<usize>(),
            heads * size,
        );
        let scores = shape.score_ranges().last().unwrap().end;
        // Queries, keys, values and, in every other case, a bias.
        let starts = [
            0,
            rows * width,
            (rows + key_rows) * width,
            (rows + 2 * key_rows) * width,
        ];
        let (all, mask) = (
            random(starts[3] + case % 2 * scores, 1),
            mask(shape.dropout, scores),
        );
        let reference = |all: &[f64]| {
            let (mut output, mut score, mut first_query, mut first_key) =
                (vec![0.0; rows * width], 0, 0, 0);
            for (&queries, &keys) in query_lengths.iter().zip(key_lengths) {
                for (head, query) in (0..heads).flat_map(|head| {
                    (first_query..first_query + queries).map(move |query| (head, query))
                }) {
                    let part = |part: usize, row: usize| {
                        &all[starts[part] + row * width + head * size..][..size]
                    };
                    let bias = |key: usize| all.get(starts[3] + score + key).unwrap_or(&0.0);
                    let raised: Vec<f64> = (0..keys)
                        .map(|key| {
                            (dot(part(0, query), part(1, first_key + key)) / (size as f64).sqrt()
                                + bias(key))
                            .exp()
                        })
                        .collect();
                    let total: f64 = raised.iter().sum();
                    for key in 0..keys {
                        for (col, value) in part(2, first_key + key).iter().enumerate() {
                            output[query * width + head * size + col] +=
                                raised[key] / total * mask[score + key] * value;
                        }
                    }
                    score += keys;
                }
                (first_query, first_key) = (first_query + queries, first_key + keys);
            }
            output
        };
        for (precision, tolerance) in [(Precision::F32, 3e-6), (Precision::Bf16, 1e-2)] {
            check(
                &format!("{query_lengths:?} {precision:?}"),
                &all,
                tolerance,
                reference,
                |isa, gradient| {
                    let part = |part: usize, rows| {
                        Matrix::new(&all[starts[part]..starts[part + 1]], rows, width)
                    };
                    let bias = Some(&all[starts[3]..]).filter(|bias| !bias.is_empty());
                    let attention = Attention {
                        queries: part(0, rows),
                        keys: part(1, key_rows),
                        values: part(2, key_rows),
                        bias,
                        shape: &shape,
                        precision,
                    };
                    let back = attention.backward(isa, Matrix::new(gradient, rows, width));
                    [
                        attention.forward(isa),
                        [back.queries, back.keys, back.values, back.bias].concat(),
                    ]
                },
            );
        }
    }
}

#[test]
fn bi_lstm() {
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let cases: [(&[usize], usize); 4] = [(&[1], 1), (&[7, 0, 1, 2], 4), (&[5, 3], 16), (&[9], 17)];
    for (lengths, size) in cases {
        let rows: usize = lengths.iter().sum();
        let all: Vec<f32> = random(8 * size * (rows + size), 1)
            .iter()
            .map(|value| value / 2.0)
            .collect();
        let reference = |all: &[f64]| {
            let (gates, recurrent) = all.split_at(8 * size * rows);
            let (mut output, mut first) = (vec![0.0; rows * 2 * size], 0);
            for &length in lengths {
                for direction in 0..2 {
                    let (mut hidden, mut cell) = (vec![0.0; size], vec![0.0; size]);
                    for step in 0..length {
                        let row = 2
                            * (first
                                + if direction == 0 {
                                    step
                                } else {
                                    length - 1 - step
                                })
                            + direction;
                        let from_state = |col: usize| {
                            (0..size)
                                .map(|k| {
                                    hidden[k] * recurrent[(direction * size + k) * 4 * size + col]
                                })
                                .sum::<f64>()
                        };
                        let sums: Vec<f64> = (0..4 * size)
                            .map(|col| gates[row * 4 * size + col] + from_state(col))
                            .collect();
                        for i in 0..size {
                            cell[i] = sigmoid(sums[size + i]) * cell[i]
                                + sigmoid(sums[i]) * sums[2 * size + i].tanh();
                            hidden[i] = sigmoid(sums[3 * size + i]) * cell[i].tanh();
                        }
                        output[row * size..][..size].copy_from_slice(&hidden);
                    }
                }
                first += length;
            }
            output
        };
        check(
            &format!("{lengths:?}"),
            &all,
            2e-6,
            reference,
            |isa, gradient| {
                let (gates, recurrent) = all.split_at(8 * size * rows);
                let lstm = BiLstm {
                    gates: Matrix::new(gates, rows, 8 * size),
                    recurrent,
                    lengths,
                };
                let output = lstm.forward(isa);
                let gradients = lstm.backward(
                    isa,
                    Matrix::new(&output, rows, 2 * size),
                    Matrix::new(gradient, rows, 2 * size),
                );
                [output, [gradients.0, gradients.1].concat()]
            },
        );
    }
}

#[test]
fn row_mix() {
    let mut mix = RowMix::select([2, 2]);
    mix.push([]);
    mix.push([(0, -2.0), (2, 0.5)]);
    mix.push_mean(0..2);
    let dense = [
        [0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0],
        [0.0; 3],
        [-2.0, 0.0, 0.5],
        [0.5, 0.5, 0.0],
    ];
    for width in [1, 15, 16, 17, 9000] {
        let table = random(3 * width, 1);
        let reference = |table: &[f64]| {
            (0..5 * width)
                .map(|at| {
                    (0..3)
                        .map(|row| dense[at / width][row] * table[row * width + at % width])
                        .sum()
                })
                .collect()
        };
        check("mix", &table, 1e-6, reference, |isa, gradient| {
            [
                mix.forward(isa, Matrix::new(&table, 3, width)),
                mix.backward(isa, 3, Matrix::new(gradient, 5, width)),
            ]
        });
    }
}

#[test]
fn dropout_drops_its_share_independently_and_alike_everywhere() {
    let len = 100_001;
    let [first, second] = [0x1234_5678_9abc_def0, 0x0fed_cba9_8765_4321]
        .map(|seed| mask(Dropout::new(0.25, seed), len));
    let share = |a: &[f64], b: &[f64]| {
        a.iter()
            .zip(b)
            .filter(|&(&a, &b)| a == 0.0 && b == 0.0)
            .count() as f32
            / len as f32
    };
    let found = [
        share(&first, &first),
        share(&first, &second),
        share(&first, &first[1..]),
        share(&first, &first[768..]),
    ];
    assert_close(&found, &[0.25, 0.0625, 0.0625, 0.0625], 0.005, "shares");
    assert!((first.iter().sum::<f64>() / len as f64 - 1.0).abs() < 0.01);
    for isa in Isa::available() {
        assert_eq!(
            widen(&Dropout::new(0.25, 0x1234_5678_9abc_def0).apply(isa, &vec![1.0; len])),
            first
        );
    }
}

#[test]
fn optimiser_passes() {
    for len in [0, 1, 15, 16, 17, 32_769] {
        let gradients = [random(len, 2), random(len, 3)];
        let reference = |(at, &start): (usize, &f32)| {
            let (mut weight, mut mean, mut square) = (f64::from(start), 0.0, 0.0);
            for (step, gradient) in (1..).zip(&gradients) {
                let gradient = 0.5 * f64::from(gradient[at]);
                (mean, square) = (
                    0.9 * mean + 0.1 * gradient,
                    0.999 * square + 0.001 * gradient * gradient,
                );
                let direction = mean
                    / (1.0 - 0.9f64.powi(step))
                    / ((square / (1.0 - 0.999f64.powi(step))).sqrt() + 1e-8);
                weight -= 0.1 * (direction + 0.2 * weight);
            }
            weight as f32
        };
        let expected: Vec<f32> = random(len, 1).iter().enumerate().map(reference).collect();
        for isa in Isa::available() {
            let (mut weights, mut moments) = (random(len, 1), vec![0.0; 2 * len]);
            for (step, gradient) in (1..).zip(&gradients) {
                let adam = AdamStep {
                    gradient_scale: 0.5,
                    rate: 0.1,
                    decay: 0.2,
                    step,
                };
                adam.update(isa, &mut weights, &mut moments, gradient);
            }
            assert_close(&weights, &expected, 1e-5, "AdamW");

            let exact = dot(&widen(&weights), &widen(&weights));
            assert!((cpu_kernels::sum_of_squares(isa, &weights) - exact).abs() <= 1e-5 * exact);
            let blended: Vec<f32> = weights
                .iter()
                .zip(&gradients[0])
                .map(|(old, new)| 0.75 * old + 0.25 * new)
                .collect();
            cpu_kernels::blend(isa, &mut weights, &gradients[0], 0.25);
            assert_close(&weights, &blended, 1e-6, "blend");
            let sums: Vec<f32> = gradients[0]
                .iter()
                .zip(&gradients[1])
                .map(|(a, b)| a + b)
                .collect();
            assert_eq!(Matrix::new(&gradients.concat(), 2, len).sum_rows(isa), sums);
        }
    }
}
