//! The tab-separated dependency format.

use std::fmt;

use crate::{Document, Role};

pub fn write(document: &Document, out: &mut fmt::Formatter) -> fmt::Result {
    let tree = document.tree();
    let mut sentence = 0;
    for (unit, dependency) in tree.dependencies().into_iter().enumerate() {
        sentence += usize::from(unit == 0 || document.units()[unit].starts_sentence);
        let (text, height) = (document.unit_line(unit), dependency.height);
        let head = dependency.head.map_or(0, |head| head + 1);
        let node = &tree.nodes()[dependency.node];
        let relation = node.relation.as_deref().unwrap_or("ROOT");
        let suffix = match node.role {
            Role::Root => "",
            Role::Nucleus => "_m",
            Role::Satellite => "_r",
        };
        let id = unit + 1;
        writeln!(
            out,
            "{id}\t{text}\t{height}\t_\t_\tsid={sentence}\t{head}\t{relation}{suffix}\t_\t_"
        )?;
    }
    Ok(())
}
