//! Academic Japanese, in the plain past.
//!
//! A clause ends in a verb stem that goes on with 「、」 and closes with 「た。」.

use khcoder_log::Language::Japanese;
use khcoder_log::{Choice, Key, Method, Value};

use super::facts::{Facts, Range};
use super::label;
use super::plan::{Group, Plan, Scope, Turn};

pub(super) fn paragraph(plan: Plan) -> String {
    let name = |group: &Group| {
        let name = group.kind.name(Japanese);
        if group.size > 1 {
            format!("複数の{name}")
        } else {
            name
        }
    };
    let mut text = format!(
        "KH Coderを用いて{}を行った。",
        list(plan.groups.iter().map(name))
    );
    for (scope, facts) in plan.sections {
        text += &lead(&scope);
        text.extend(sentences(facts));
    }
    text
}

fn lead(scope: &Scope) -> String {
    match scope {
        Scope::All(1) => String::new(),
        Scope::All(_) => "いずれの分析でも、".into(),
        Scope::Groups(groups) => {
            let names = list(groups.iter().map(|group| group.kind.name(Japanese)));
            let has_several = groups.iter().any(|group| group.size > 1);
            format!("{names}では{}、", if has_several { "いずれも" } else { "" })
        }
        Scope::Member(kind, turn) => {
            let turn = match turn {
                Turn::First => "最初",
                Turn::Another => "別",
                Turn::Last => "最後",
            };
            format!("{turn}の{}では、", kind.name(Japanese))
        }
    }
}

pub(super) fn sentences(mut facts: Facts) -> Vec<String> {
    let clauses = facts.sentences(selection, edge_type, clause, 3);
    let mut sentences: Vec<_> = clauses
        .iter()
        .map(|clauses| clauses.join("、") + "た。")
        .collect();
    if !facts.unused.is_empty() {
        let opening = if sentences.is_empty() {
            ""
        } else {
            "なお、"
        };
        let names = list(facts.unused.iter().map(|&key| option_name(key).into()));
        sentences.push(format!("{opening}{names}は用いなかった。"));
    }
    sentences
}

fn selection(facts: &mut Facts) -> Vec<String> {
    let range = |range, counter| match range {
        Range::From(min) => format!("{min}{counter}以上"),
        Range::To(max) => format!("{max}{counter}以下"),
        Range::Between(min, max) => format!("{min}{counter}以上{max}{counter}以下"),
    };
    let limits = [
        facts
            .take_range(Key::MinFrequency, Key::MaxFrequency)
            .map(|r| format!("出現回数が{}", range(r, "回"))),
        facts
            .take_range(Key::MinDocuments, Key::MaxDocuments)
            .map(|r| format!("出現する文書数が{}", range(r, ""))),
    ];
    let limits = limits
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("かつ");
    let clauses = [
        facts
            .take(Key::Unit)
            .map(|unit| format!("集計単位は{unit}とし")),
        facts
            .take_count(Key::Sampling)
            .map(|cases| format!("文書は{cases}件を目安に無作為抽出し")),
        (!limits.is_empty()).then(|| format!("分析対象は{limits}の語に限定し")),
        facts
            .take(Key::DocumentUnit)
            .map(|unit| format!("文書数は{unit}を単位として数え")),
        facts
            .take(Key::PartsOfSpeech)
            .map(|names| format!("品詞は{}を用い", names.text(Japanese))),
    ];
    clauses.into_iter().flatten().collect()
}

fn edge_type(facts: &mut Facts) -> Option<String> {
    let item = item(facts);
    let other = match facts.take_choice(Key::EdgeType)? {
        Choice::WordsVariables => variable(facts.take(Key::Variable).as_ref()),
        _ => item.into(),
    };
    Some(format!("{item}と{other}の共起関係を取り上げ"))
}

fn clause(facts: &Facts, key: Key, value: &Value) -> String {
    let (item, text) = (item(facts), value.text(Japanese));
    match (key, value) {
        (Key::Variable, _) => format!("{}を用い", variable(Some(value))),
        (Key::Coefficient, _) => format!("共起の強さの指標には{}を用い", measure(value)),
        (Key::TopEdges, _) => format!("描画する共起関係は上位{text}本とし"),
        (Key::MinCoefficient, _) => format!("係数が{text}以上の共起関係を描画し"),
        (Key::Standardize, _) => "係数を標準化し".into(),
        (Key::DarkerLines, _) => "強い共起関係ほど濃い線で描画し".into(),
        (Key::ThickerLines, _) => "強い共起関係ほど太い線で描画し".into(),
        (Key::Subgraphs, Value::On) => "サブグラフを検出し".into(),
        (Key::Subgraphs, Value::Choice(Choice::EdgeBetweenness)) => {
            "媒介性に基づいてサブグラフを検出し".into()
        }
        (Key::Subgraphs, _) => format!("{text}に基づいてサブグラフを検出し"),
        (Key::Centrality, _) => format!("{text}中心性によって{item}を色分けし"),
        (Key::Correlation, _) => "共起パターンの変化を相関に基づく色分けで示し".into(),
        (Key::SpanningTreeOnly, _) => "最小スパニングツリーだけを描画し".into(),
        (Key::DistinctiveWords, Value::On) => format!("差異が顕著な{item}を分析に用い"),
        // 「まで」 keeps these true when there were fewer words than the limit.
        (Key::DistinctiveWords, _) => format!(
            "差異が顕著な{item}の上位{text}{}までを分析し",
            counter(facts)
        ),
        (Key::DistantLabels, Value::On) => format!("ラベルは原点から離れた{item}にのみ表示し"),
        (Key::DistantLabels, _) => {
            format!(
                "ラベルは原点から離れた{item}の上位{text}{}までに表示し",
                counter(facts)
            )
        }
        (Key::Scaling, _) => format!("{text}スコアによって布置し"),
        (Key::Zoom, _) => format!("原点付近を拡大係数{text}で拡大し"),
        (Key::AxisX, _) => format!("横軸には成分{text}を示し"),
        (Key::AxisY, _) => format!("縦軸には成分{text}を示し"),
        (Key::Linkage, _) => format!("クラスターの併合には{text}を用い"),
        (Key::MdsMethod, Value::Choice(Choice::Kruskal | Choice::Sammon)) => {
            format!("布置の計算には{text}の方法を用い")
        }
        (Key::MdsMethod, Value::Choice(Choice::Classical)) => {
            format!("布置の計算には古典的方法（{text}）を用い")
        }
        (Key::MdsMethod, _) => format!("布置の計算には{text}を用い"),
        (Key::Distance, _) => format!("{item}の間の距離は{}によって求め", measure(value)),
        (Key::Dimensions, _) => format!("{item}を{text}次元に布置し"),
        (Key::RandomStarts, _) => "ランダムスタートを繰り返してより良い解を探索し".into(),
        (Key::Steps, Value::Steps(rough, fine)) => {
            format!("学習回数は前段階を{rough}回、後段階を{fine}回とし")
        }
        (Key::Clusters, Value::Choice(Choice::Auto)) => "クラスター数は自動設定（Auto）とし".into(),
        (Key::Clusters, _) if facts.method == Some(Method::Som) => {
            format!("ノードを{text}個のクラスターに分け")
        }
        (Key::AdjacentClusters, _) => "クラスター化には隣接クラスターの設定を用い".into(),
        (Key::Bubbles, _) => format!("出現回数の多い{item}ほど大きな円で示すバブルプロットを用い"),
        (Key::BubbleSize, _) => format!("バブルの大きさは{text}%とし"),
        _ => format!("{}は{text}とし", label(key, Japanese)),
    }
}

/// What an option is called when it was not used.
fn option_name(key: Key) -> &'static str {
    match key {
        Key::Standardize => "係数の標準化",
        Key::DarkerLines => "共起の強さに応じた線の濃淡",
        Key::ThickerLines => "共起の強さに応じた線の太さの変更",
        Key::Correlation => "相関に基づく色分け",
        Key::SpanningTreeOnly => "最小スパニングツリーだけの描画",
        Key::DistinctiveWords => "差異が顕著な語への絞り込み",
        Key::DistantLabels => "原点から離れた語のみのラベル表示",
        Key::Zoom => "原点付近の拡大",
        Key::Clusters => "クラスターへの分割",
        Key::AdjacentClusters => "隣接クラスターの設定",
        _ => label(key, Japanese),
    }
}

fn item(facts: &Facts) -> &'static str {
    if facts.of_codes { "コード" } else { "語" }
}

fn counter(facts: &Facts) -> &'static str {
    if facts.of_codes { "個" } else { "語" }
}

fn variable(value: Option<&Value>) -> String {
    match value {
        Some(Value::Name(name)) => format!("外部変数「{name}」"),
        _ => "外部変数".into(),
    }
}

fn measure(value: &Value) -> String {
    let noun = if *value == Value::Choice(Choice::Euclid) {
        "距離"
    } else {
        "係数"
    };
    format!("{value}{noun}")
}

fn list(items: impl Iterator<Item = String>) -> String {
    match items.collect::<Vec<_>>().as_slice() {
        [first, second] => format!("{first}と{second}"),
        items => items.join("、"),
    }
}
