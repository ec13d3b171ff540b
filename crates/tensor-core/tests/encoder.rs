//! The encoders against `transformers`, on the tiny checkpoints of `fixtures/encoders`.

use std::path::{Path, PathBuf};

use candle_core::Device;
use tensor_core::{
    Backend, Encoder, EncoderSettings, Params, Pass, Precision, Pretrained, Source, Tensor,
    Tensors, Tuning, Windowing, files,
};

const KINDS: [&str; 6] = [
    "bert",
    "roberta",
    "xlm-roberta",
    "deberta",
    "deberta-v2",
    "deberta-v3",
];

const HEADS: usize = 3;

#[derive(serde::Deserialize)]
struct Text {
    text: String,
    ids: Vec<u32>,
}

struct Fixture {
    pretrained: Pretrained,
    texts: Vec<Text>,
    expected: Tensors,
}

fn folder(kind: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../fixtures/encoders", kind]
        .iter()
        .collect()
}

impl Fixture {
    fn new(kind: &str) -> Self {
        let folder = folder(kind);
        let read = |name| std::fs::read(folder.join(name)).unwrap();
        Self {
            pretrained: Pretrained::fetch(&Source::Folder(folder.clone()), &|_| {}).unwrap(),
            texts: serde_json::from_slice(&read("texts.json")).unwrap(),
            expected: files::read_tensors(&read("expected.safetensors"), &folder).unwrap(),
        }
    }

    fn ids(&self) -> Vec<&[u32]> {
        self.texts.iter().map(|text| &text.ids[..]).collect()
    }

    fn encoder(&self, tuning: Tuning, params: &Params) -> Encoder {
        Encoder::load(
            &self.pretrained,
            &EncoderSettings {
                tuning,
                ..Default::default()
            },
            params,
        )
        .unwrap()
    }

    /// The output, and the gradient of each variable for the fixture's loss.
    fn run(&self, tuning: Tuning, params: &Params, mut pass: Pass) -> (Tensor, Tensors) {
        let output = self
            .encoder(tuning, params)
            .encode(&self.ids(), &mut pass)
            .unwrap();
        let store = (&output * &self.expected["direction"])
            .unwrap()
            .sum_all()
            .unwrap()
            .backward()
            .unwrap();
        let gradients = params
            .variables()
            .into_iter()
            .map(|(name, variable)| (name, store.get(&variable).unwrap().clone()));
        (output, gradients.collect())
    }
}

fn norm(tensor: &Tensor) -> f32 {
    tensor
        .sqr()
        .unwrap()
        .sum_all()
        .unwrap()
        .to_scalar::<f32>()
        .unwrap()
        .sqrt()
}

fn relative_error(found: &Tensor, expected: &Tensor) -> f32 {
    norm(&(found - expected).unwrap()) / norm(expected)
}

/// One of our gradients, cut and ordered as the parameters of `transformers` that it stands for.
fn as_theirs(kind: &str, ours: &str, gradient: &Tensor) -> (Vec<String>, Tensor) {
    let name = ours.strip_prefix("pretrained.").unwrap();
    let renamed = |from, to: &[&str]| to.iter().map(|to| name.replace(from, to)).collect();
    let by_head = || {
        gradient
            .reshape((3, HEADS, ()))
            .unwrap()
            .transpose(0, 1)
            .unwrap()
    };
    let (names, gradient) = match (kind, name) {
        ("deberta", _) if name.ends_with("qkv.weight") => (renamed("qkv", &["in_proj"]), by_head()),
        ("deberta", _) if name.ends_with("qkv.bias") => {
            let parts = gradient.chunk(3, 0).unwrap();
            let without_keys = Tensor::cat(&[&parts[0], &parts[2]], 0).unwrap();
            (renamed("qkv.bias", &["q_bias", "v_bias"]), without_keys)
        }
        (_, "encoder.conv.conv.weight") => {
            let by_neighbour = gradient.reshape((gradient.dim(0).unwrap(), 3, ())).unwrap();
            (vec![name.into()], by_neighbour.t().unwrap())
        }
        ("deberta-v2" | "deberta-v3", _) if name.contains("qkv") => (
            renamed("qkv", &["query_proj", "key_proj", "value_proj"]),
            gradient.clone(),
        ),
        _ if name.contains("qkv") => (renamed("qkv", &["query", "key", "value"]), gradient.clone()),
        _ if name.ends_with("LayerNorm") => (
            renamed("Norm", &["Norm.weight", "Norm.bias"]),
            gradient.clone(),
        ),
        _ => (vec![name.into()], gradient.clone()),
    };
    (names, gradient.flatten_all().unwrap())
}

#[test]
fn outputs_and_every_gradient_agree_with_transformers() {
    for kind in KINDS {
        let fixture = Fixture::new(kind);
        let backends = [
            (Backend::cpu(Precision::F32), 2e-5),
            (Backend::composed(Device::Cpu, Precision::F32), 2e-5),
            (Backend::cpu(Precision::Bf16), 3e-2),
            (Backend::composed(Device::Cpu, Precision::Bf16), 5e-2),
        ];
        for (backend, tolerance) in backends {
            let params = Params::trainable(Tensors::new(), backend.clone(), 0);
            let (output, gradients) = fixture.run(Tuning::Full, &params, Pass::inference());
            assert!(
                relative_error(&output, &fixture.expected["output"]) < tolerance,
                "{kind} {backend:?}"
            );
            let mut checked = 0;
            for (name, gradient) in gradients {
                let (names, gradient) = as_theirs(kind, &name, &gradient);
                let parts: Vec<&Tensor> =
                    names.iter().map(|name| &fixture.expected[name]).collect();
                let expected = Tensor::cat(&parts, 0).unwrap().flatten_all().unwrap();
                // This bias adds the same to all of a query's scores, so its gradient is rounding noise.
                let error = if name.ends_with("pos_key_proj.bias") {
                    norm(&gradient) / norm(&fixture.expected[&names[0].replace("bias", "weight")])
                } else {
                    relative_error(&gradient, &expected)
                };
                assert!(error < tolerance, "{kind} {backend:?} {name}: {error}");
                checked += parts.len();
            }
            assert_eq!(
                checked,
                fixture.expected.len() - 2,
                "all but the output and its direction"
            );
        }
    }
}

#[test]
fn inference_agrees_with_transformers_at_every_precision() {
    for kind in KINDS {
        let fixture = Fixture::new(kind);
        let exact = fixture.encoder(
            Tuning::Frozen,
            &Params::stored(Tensors::new(), Backend::cpu(Precision::F32)),
        );
        let ranges = exact.calibrate(&fixture.ids()).unwrap();
        for (precision, tolerance) in [
            (Precision::F32, 1e-5),
            (Precision::Bf16, 1e-2),
            (Precision::Int8, 3e-2),
        ] {
            let encoder = fixture.encoder(
                Tuning::Frozen,
                &Params::stored(ranges.clone(), Backend::cpu(precision)),
            );
            let output = encoder
                .encode(&fixture.ids(), &mut Pass::inference())
                .unwrap();
            assert!(
                relative_error(&output, &fixture.expected["output"]) < tolerance,
                "{kind} {precision:?}"
            );
        }
    }
}

#[test]
fn tokens_agree_with_transformers_and_special_ones_stay_text() {
    for kind in KINDS {
        let fixture = Fixture::new(kind);
        let tokenizer = fixture.pretrained.tokenizer();
        let ids = |text: &str| {
            tokenizer
                .encode(text)
                .unwrap()
                .iter()
                .map(|token| token.id)
                .collect::<Vec<_>>()
        };
        fixture
            .texts
            .iter()
            .for_each(|text| assert_eq!(ids(&text.text), text.ids));
        let special = [
            tokenizer.start().unwrap(),
            tokenizer.separator(),
            tokenizer.mask().unwrap(),
        ];
        assert!(
            ids("a <mask> [MASK] </s> [SEP] <s>")
                .iter()
                .all(|id| !special.contains(id)),
            "{kind}"
        );
    }
}

#[test]
fn lora_with_dropout_is_the_same_fused_composed_and_merged() {
    ["roberta", "deberta", "deberta-v2", "deberta-v3"]
        .into_iter()
        .for_each(check_lora);
}

fn check_lora(kind: &str) {
    let (fixture, tuning) = (Fixture::new(kind), Tuning::Lora { rank: 3 });
    let run = |stored: &Tensors, backend, pass| {
        fixture.run(tuning, &Params::trainable(stored.clone(), backend, 0), pass)
    };
    let fused = || Backend::cpu(Precision::F32);
    let (fresh, gradients) = run(&Tensors::new(), fused(), Pass::inference());
    assert!(
        relative_error(&fresh, &fixture.expected["output"]) < 1e-5,
        "a new adapter changes nothing"
    );

    let filled = |(name, like): (String, Tensor)| {
        let values = (0..like.elem_count()).map(|index| (index as f32).sin() / 8.0);
        (
            name,
            Tensor::from_vec(values.collect(), like.shape(), &Device::Cpu).unwrap(),
        )
    };
    let adapter: Tensors = gradients.into_iter().map(filled).collect();
    let (output, gradients) = run(&adapter, fused(), Pass::training(1, 0));
    let (composed_output, composed) = run(
        &adapter,
        Backend::composed(Device::Cpu, Precision::F32),
        Pass::training(1, 0),
    );
    assert!(relative_error(&output, &composed_output) < 1e-5);
    gradients.iter().for_each(|(name, gradient)| {
        assert!(relative_error(gradient, &composed[name]) < 1e-4, "{name}")
    });

    let (without_dropout, _) = run(&adapter, fused(), Pass::inference());
    assert_eq!(
        relative_error(&run(&adapter, fused(), Pass::training(1, 0)).0, &output),
        0.0
    );
    assert!(relative_error(&run(&adapter, fused(), Pass::training(1, 1)).0, &output) > 0.05);
    assert!(relative_error(&without_dropout, &output) > 0.05);
    let merged = fixture
        .encoder(tuning, &Params::stored(adapter, fused()))
        .encode(&fixture.ids(), &mut Pass::inference());
    assert!(relative_error(&merged.unwrap(), &without_dropout) < 1e-5);
}

#[test]
fn a_long_text_takes_each_vector_from_the_window_that_it_is_central_in() {
    let fixture = Fixture::new("bert");
    let settings = EncoderSettings {
        windowing: Windowing {
            tokens: 22,
            shared: 4,
        },
        ..Default::default()
    };
    let encoder = Encoder::load(
        &fixture.pretrained,
        &settings,
        &Params::stored(Tensors::new(), Backend::cpu(Precision::F32)),
    )
    .unwrap();
    let encode = |texts: &[&[u32]]| {
        encoder
            .encode(texts, &mut Pass::inference())
            .unwrap()
            .to_vec2::<f32>()
            .unwrap()
    };
    let long: Vec<u32> = (0..16 * 40 + 4).map(|index| 5 + index * 7 % 100).collect();
    let all = encode(&[&[9], &[], &long]);
    assert_eq!(all.len(), 1 + long.len());
    for start in (16..16 * 39).step_by(16) {
        assert_eq!(
            all[1 + start..][2..18],
            encode(&[&long[start..start + 20]])[2..18]
        );
    }
}

#[test]
fn the_first_layer_of_deberta_alone_gives_a_text_the_same_vectors_in_any_batch() {
    let fixture = Fixture::new("deberta-v2");
    let settings = EncoderSettings {
        layers: Some(1),
        ..Default::default()
    };
    let params = Params::stored(Tensors::new(), Backend::cpu(Precision::F32));
    let encoder = Encoder::load(&fixture.pretrained, &settings, &params).unwrap();
    let encode = |texts: &[&[u32]]| {
        encoder
            .encode(texts, &mut Pass::inference())
            .unwrap()
            .to_vec2::<f32>()
            .unwrap()
    };
    let (ids, long) = (fixture.ids(), fixture.ids()[0].repeat(9));
    let texts = [ids[1], &[9], ids[0], &long];
    let apart: Vec<_> = texts.iter().flat_map(|text| encode(&[text])).collect();
    assert_eq!(apart.len(), texts.concat().len());
    assert_eq!(encode(&texts), apart);
}

#[test]
fn variants_of_deberta_that_are_not_implemented_are_refused() {
    let pretrained = Fixture::new("deberta-v2").pretrained;
    let changes = serde_json::json!({
        "pos_att_type": "c2p", "relative_attention": false, "talking_head": true, "conv_act": "tanh",
        "conv_kernel_size": 2, "embedding_size": 12, "position_buckets": 40,
    });
    for (field, value) in changes.as_object().unwrap() {
        let copy = tempfile::tempdir().unwrap();
        pretrained.copy_to(copy.path()).unwrap();
        let path = copy.path().join("config.json");
        let mut config: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        config[field] = value.clone();
        std::fs::write(path, config.to_string()).unwrap();
        let error = load_error(copy.path());
        assert!(error.contains(field), "{error}");
    }
}

fn load_error(folder: &Path) -> String {
    let params = Params::stored(Tensors::new(), Backend::cpu(Precision::F32));
    let loaded = Pretrained::fetch(&Source::Folder(folder.into()), &|_| {})
        .and_then(|found| Encoder::load(&found, &Default::default(), &params));
    loaded.err().unwrap().to_string()
}

#[test]
fn a_broken_encoder_folder_names_its_fault() {
    let config = std::fs::read_to_string(folder("bert").join("config.json")).unwrap();
    let cases = [
        (
            "model.safetensors",
            "cut".into(),
            "model.safetensors is damaged",
        ),
        ("tokenizer.json", "{}".into(), "tokenizer.json is damaged"),
        (
            "config.json",
            config.replace("\"bert\"", "\"gpt2\""),
            "model_type is \"gpt2\"",
        ),
        (
            "config.json",
            config.replace("\"num_attention_heads\": 3", "\"num_attention_heads\": 0"),
            "config.json is damaged",
        ),
        (
            "config.json",
            config.replace("37", "38"),
            "model.safetensors is damaged",
        ),
    ];
    for (file, content, message) in cases {
        let copy = tempfile::tempdir().unwrap();
        Fixture::new("bert")
            .pretrained
            .copy_to(copy.path())
            .unwrap();
        std::fs::write(copy.path().join(file), content).unwrap();
        let error = load_error(copy.path());
        assert!(error.contains(message), "{error}");
    }
}
