//! What a description leaves for its author to add.

use std::collections::BTreeSet;

use khcoder_log::{Gap, Language, Log, project_gaps};

/// What a reader would still need in order to reproduce `logs`: one line for each place in
/// KH Coder where the author can look it up.
pub fn checklist(logs: &[Log], language: Language) -> Vec<String> {
    let mut places: Vec<(String, BTreeSet<Gap>)> = Vec::new();
    for gap in logs.iter().flat_map(Log::gaps) {
        let place = gap.whereabouts(language);
        match places.iter_mut().find(|(known, _)| *known == place) {
            Some((_, gaps)) => gaps.extend([gap]),
            None => places.push((place, [gap].into())),
        }
    }
    let line = |what: &str, place: &str| format!("{place}{}{what}", language.pick("：", ": "));
    let of_analyses = places.iter().map(|(place, gaps)| {
        let list = |if_used: bool| {
            let gaps = gaps.iter().filter(|gap| gap.if_used == if_used);
            let labels: Vec<_> = gaps.map(|gap| gap.label(language)).collect();
            Some(labels.join(language.pick("、", ", "))).filter(|list| !list.is_empty())
        };
        let optional =
            list(true).map(|list| language.pick("使った場合は", "if used, ").to_owned() + &list);
        let lists: Vec<_> = list(false).into_iter().chain(optional).collect();
        line(&lists.join(language.pick("。", "; ")), place)
    });
    let of_project = project_gaps(logs)
        .into_iter()
        .map(|(what, place)| line(what.get(language), place.get(language)));
    of_analyses.chain(of_project).collect()
}
