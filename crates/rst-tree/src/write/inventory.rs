//! The relations that an rs3 header declares. Editors offer no others.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::{Document, RelationType};

/// The satellite and the multinuclear relations of well-known schemes.
const SCHEMES: [(&str, &str); 5] = [
    // GUM
    (
        "adversative-antithesis adversative-concession attribution-negative attribution-positive \
         causal-cause causal-result context-background context-circumstance contingency-condition \
         elaboration-additional elaboration-attribute evaluation-comment explanation-evidence \
         explanation-justify explanation-motivation mode-manner mode-means organization-heading \
         organization-phatic organization-preparation purpose-attribute purpose-goal \
         restatement-partial topic-question topic-solutionhood",
        "adversative-contrast joint-disjunction joint-list joint-other joint-sequence \
         restatement-repetition same-unit",
    ),
    // Mann and Thompson's, as extended in RSTTool
    (
        "antithesis background cause circumstance concession condition elaboration enablement \
         evaluation evidence interpretation justify means motivation otherwise preparation \
         purpose restatement result solutionhood summary unconditional unless",
        "conjunction contrast disjunction joint list restatement-mn sequence",
    ),
    // GUM's classes
    (
        "adversative attribution causal context contingency elaboration evaluation explanation \
         mode organization purpose restatement topic",
        "adversative joint restatement same-unit",
    ),
    // RST-DT's classes
    (
        "attribution background cause comparison condition contrast elaboration enablement \
         evaluation explanation manner-means summary temporal topic-change topic-comment",
        "cause comparison condition contrast evaluation explanation joint same-unit temporal \
         textual-organization topic-change topic-comment",
    ),
    // RST-DT's relations, without suffixes
    (
        "analogy antithesis attribution attribution-negative background cause circumstance \
         comment comparison concession conclusion condition consequence contingency definition \
         elaboration-additional elaboration-general-specific elaboration-object-attribute \
         elaboration-part-whole elaboration-process-step elaboration-set-member enablement \
         evaluation evidence example explanation-argumentative hypothetical interpretation manner \
         means otherwise preference problem-solution purpose question-answer reason restatement \
         result rhetorical-question statement-response summary temporal-after temporal-before \
         temporal-same-time topic-drift topic-shift",
        "cause-result comment-topic contrast disjunction inverted-sequence list proportion \
         same-unit sequence textualorganization topic-comment",
    ),
];

/// The document's own inventory or else the closest scheme, then whatever else it uses.
pub fn relations_to_declare(document: &Document) -> Vec<RelationType> {
    let used: BTreeSet<_> = document
        .tree()
        .nodes()
        .iter()
        .filter_map(|node| Some((node.relation.as_deref()?, node.is_joint_nucleus())))
        .collect();
    let own = &document.annotations().relations;
    let mut declared: Vec<_> = own
        .iter()
        .map(|it| (it.name.as_str(), it.multinuclear))
        .collect();
    if declared.is_empty() {
        let schemes = SCHEMES.iter().map(|(satellite, multinuclear)| {
            let satellite = satellite.split(' ').map(|name| (name, false));
            satellite
                .chain(multinuclear.split(' ').map(|name| (name, true)))
                .collect::<BTreeSet<_>>()
        });
        let closest = schemes.min_by_key(|scheme| Reverse(scheme.intersection(&used).count()));
        declared.extend(closest.into_iter().flatten());
    }
    let mut known: BTreeSet<_> = declared.iter().copied().collect();
    declared.extend(used.into_iter().filter(|&relation| known.insert(relation)));
    for edge in &document.annotations().secondary_edges {
        let name = edge.relation.as_str();
        if !known.contains(&(name, true)) && known.insert((name, false)) {
            declared.push((name, false));
        }
    }
    let owned = |(name, multinuclear): (&str, bool)| RelationType {
        name: name.into(),
        multinuclear,
    };
    declared.into_iter().map(owned).collect()
}
