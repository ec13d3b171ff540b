//! Whether confidences mean what they say.
//!
//! ```
//! let outcomes = [(0.95, true), (0.95, false), (0.5, true), (0.5, false)];
//! assert!((metrics::calibration::expected_error(&outcomes) - 0.225).abs() < 1e-9);
//! ```

const BINS: usize = 10;

/// The expected calibration error of pairs of a confidence and whether the prediction was right:
/// the mean gap between confidence and accuracy over ten bins of equal width.
pub fn expected_error(outcomes: &[(f64, bool)]) -> f64 {
    let mut gaps = [0.0; BINS];
    for &(confidence, is_right) in outcomes {
        gaps[((confidence * BINS as f64) as usize).min(BINS - 1)] +=
            confidence - f64::from(is_right);
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / outcomes.len().max(1) as f64
}
