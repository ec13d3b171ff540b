//! The fields of `config.json` that only DeBERTa has.

use serde::Deserialize;

use crate::encoder::Config;
use crate::pretrained::check_choice;
use crate::{Error, Pretrained, Result};

/// Far above any published model, and low enough that sizes cannot overflow.
const MOST_POSITIONS: usize = 1 << 20;

/// A number that is absent, 0 or negative turns its feature off, as in `transformers`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    relative_attention: bool,
    pos_att_type: Option<Terms>,
    position_biased_input: Option<bool>,
    max_relative_positions: isize,
    position_buckets: isize,
    share_att_key: bool,
    norm_rel_ebd: String,
    conv_kernel_size: isize,
    conv_act: Option<String>,
    conv_groups: Option<usize>,
    embedding_size: Option<usize>,
    attention_head_size: Option<usize>,
    talking_head: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Terms {
    Joined(String),
    Listed(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct DebertaConfig {
    /// The first version joins queries, keys and values in one weight.
    pub is_first_version: bool,
    pub has_absolute_positions: bool,
    /// Whether distances get their queries and keys from the tokens' own layer.
    pub shares_projections: bool,
    pub normalizes_table: bool,
    /// The width of the convolution beside the first layer, or 0.
    pub kernel: usize,
    farthest: usize,
    /// Far distances share a row if this is not 0.
    buckets: usize,
}

impl DebertaConfig {
    pub(crate) fn read(pretrained: &Pretrained, common: &Config) -> Result<Self> {
        let (fields, path) = pretrained.config::<Fields>()?;
        let is_first_version = pretrained.kind() == "deberta";
        let later = |number: isize| {
            if is_first_version {
                0
            } else {
                number.max(0) as usize
            }
        };
        let config = Self {
            is_first_version,
            has_absolute_positions: fields.position_biased_input.unwrap_or(true),
            shares_projections: fields.share_att_key && !is_first_version,
            normalizes_table: !is_first_version
                && names(&fields.norm_rel_ebd).contains(&"layer_norm".into()),
            kernel: later(fields.conv_kernel_size),
            farthest: match fields.max_relative_positions {
                ..1 => common.max_position_embeddings,
                farthest => farthest as usize,
            },
            buckets: later(fields.position_buckets),
        };
        let terms = match &fields.pos_att_type {
            Some(Terms::Joined(terms)) => names(terms),
            Some(Terms::Listed(terms)) => names(&terms.join("|")),
            None => Vec::new(),
        };
        check_choice(&path, "pos_att_type", &terms.join("|"), &["c2p|p2c"])?;
        if config.kernel > 0 {
            check_choice(
                &path,
                "conv_act",
                fields.conv_act.as_deref().unwrap_or("tanh"),
                &["gelu"],
            )?;
        }
        let (width, heads) = (common.hidden_size, common.num_attention_heads);
        let differs = |field: Option<usize>, usual| field.is_some_and(|value| value != usual);
        let faults = [
            ("relative_attention", !fields.relative_attention),
            ("talking_head", fields.talking_head),
            ("embedding_size", differs(fields.embedding_size, width)),
            (
                "attention_head_size",
                differs(fields.attention_head_size, width / heads),
            ),
            ("conv_groups", differs(fields.conv_groups, 1)),
            (
                "conv_kernel_size",
                config.kernel > width || config.kernel > 0 && config.kernel.is_multiple_of(2),
            ),
            (
                "position_buckets",
                config.buckets == 1 || config.buckets / 2 + 1 >= config.farthest,
            ),
            ("max_relative_positions", config.farthest > MOST_POSITIONS),
            (
                "max_position_embeddings",
                common.max_position_embeddings > MOST_POSITIONS,
            ),
        ];
        match faults.iter().find(|(_, found)| *found) {
            Some((field, _)) => Err(Error::Unsupported(format!(
                "{}: this value of {field} is not supported",
                path.display()
            ))),
            None => Ok(config),
        }
    }

    /// The rows in the table of distances.
    pub(crate) fn table_rows(&self) -> usize {
        2 * if self.buckets > 0 {
            self.buckets
        } else {
            self.farthest
        }
    }

    /// The row for a query's position minus a key's.
    pub(crate) fn row(&self, distance: isize) -> u32 {
        let (rows, exact) = (self.table_rows() as isize, self.buckets as isize / 2);
        let mut bucket = distance.abs();
        if self.buckets > 0 && bucket > exact {
            // In f32 and in this order, so that the edges of buckets are those of PyTorch.
            let growth = |distance: isize| (distance as f32 / exact as f32).ln();
            let share = growth(bucket) / growth(self.farthest as isize - 1);
            bucket = exact + (share * (exact - 1) as f32).ceil() as isize;
        }
        (rows / 2 + bucket * distance.signum()).clamp(0, rows - 1) as u32
    }
}

/// The names in a list such as `p2c|c2p`, sorted.
fn names(list: &str) -> Vec<String> {
    let mut names: Vec<_> = list
        .split('|')
        .map(|name| name.trim().to_lowercase())
        .collect();
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_at_the_published_size_are_those_of_transformers() {
        let config = DebertaConfig {
            is_first_version: false,
            has_absolute_positions: false,
            shares_projections: true,
            normalizes_table: true,
            kernel: 0,
            farthest: 512,
            buckets: 256,
        };
        // make_log_bucket_position(torch.arange(512), 256, 512)
        let bucket = |distance| config.row(distance) - 256;
        assert_eq!([128, 129, 200, 511].map(bucket), [128, 129, 169, 255]);
        assert_eq!((0..512).map(bucket).sum::<u32>(), 87_297);
        assert_eq!(config.row(-200), 256 - 169);
    }
}
