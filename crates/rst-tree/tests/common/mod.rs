//! Shorthand for writing trees in tests and comparing them.

// Each test file compiles this module and uses part of it.
#![allow(dead_code)]

use rst_tree::{Document, Error, Format, Irregularity, Role, read_bytes};

pub const TREE_FORMATS: [Format; 5] = [
    Format::Json,
    Format::Rs3,
    Format::Rs4,
    Format::Dis,
    Format::Rsd,
];

pub fn read(source: impl AsRef<[u8]>) -> Document {
    read_bytes(source.as_ref(), "test")
        .unwrap()
        .documents
        .remove(0)
}

pub fn irregularities(source: &str) -> Vec<Irregularity> {
    let notices = read_bytes(source.as_bytes(), "test").unwrap().notices;
    notices.iter().map(|notice| notice.irregularity).collect()
}

pub fn refusal(source: impl AsRef<[u8]>) -> String {
    let error: Error = read_bytes(source.as_ref(), "test").unwrap_err();
    error.to_string()
}

/// An rs3 file whose body starts on line 2, one element a line. A row is `id parent relname
/// content`, with `-` for nothing; the content `span` or `multinuc` makes it a group.
pub fn rs3(rows: &[&str]) -> String {
    let header = r#"<rel name="cause" type="rst"/><rel name="result" type="rst"/>
        <rel name="list" type="multinuc"/><rel name="joint" type="multinuc"/>
        <rel name="contrast" type="rst"/><rel name="contrast" type="multinuc"/>"#;
    rs3_with_header(&header.replace('\n', ""), rows)
}

pub fn rs3_with_header(relations: &str, rows: &[&str]) -> String {
    let mut xml = format!("<rst><header><relations>{relations}</relations></header><body>\n");
    for row in rows {
        let [id, parent, relation, content] = row.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        let link = if parent == "-" {
            String::new()
        } else {
            format!(r#" parent="{parent}" relname="{relation}""#)
        };
        xml += &match content {
            "span" | "multinuc" => format!("<group id=\"{id}\" type=\"{content}\"{link}/>\n"),
            _ => format!("<segment id=\"{id}\"{link}>{content}</segment>\n"),
        };
    }
    xml + "</body></rst>\n"
}

/// The tree in brackets: `(cause>A B)` has the satellite A, and `(list=A list=B)` two nuclei.
pub fn brackets(document: &Document) -> String {
    fn node(document: &Document, tree: &rst_tree::Tree, index: usize) -> String {
        let own = &tree.nodes()[index];
        let sign = if own.role == Role::Satellite {
            ">"
        } else {
            "="
        };
        let label = own
            .relation
            .as_ref()
            .map_or(String::new(), |name| format!("{name}{sign}"));
        if tree.is_leaf(index) {
            return label + document.unit_text(own.start);
        }
        let children: Vec<_> = tree
            .children(index)
            .map(|it| node(document, tree, it))
            .collect();
        format!("{label}({})", children.join(" "))
    }
    node(document, &document.tree().simplified(), 0)
}

pub fn unit_texts(document: &Document) -> Vec<&str> {
    (0..document.units().len())
        .map(|unit| document.unit_text(unit))
        .collect()
}
