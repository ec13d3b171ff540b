//! The grid and its reports.

use std::fs;

use experiments::grid::Run;
use experiments::table::{Row, Table};
use serde_json::json;

#[test]
fn a_run_is_done_once_for_each_setting_and_resumes_its_work() {
    let grid = tempfile::tempdir().unwrap();
    let run = |epochs| Run::new(grid.path(), "baseline", json!({ "epochs": epochs }));
    let killed = run(1).complete::<u32>(|work| {
        fs::create_dir(work)?;
        fs::write(work.join("checkpoint"), "7")?;
        run(1).complete::<u32>(|_| panic!("two workers took one run"))?;
        anyhow::bail!("killed")
    });
    assert_eq!(killed.unwrap_err().to_string(), "killed");
    assert_eq!(run(1).result::<u32>().unwrap(), None);

    let resume =
        |work: &std::path::Path| Ok(fs::read_to_string(work.join("checkpoint"))?.parse::<u32>()?);
    run(1).complete(resume).unwrap();
    run(1).complete::<u32>(|_| panic!("done twice")).unwrap();
    assert_eq!(run(1).result().unwrap(), Some(7));
    assert_eq!(run(2).result::<u32>().unwrap(), None);
}

#[test]
fn reports_give_means_and_sample_deviations_of_the_finished_runs() {
    let row = |condition: &str, scores: &[f64]| Row {
        system: "<a & b>".into(),
        condition: condition.into(),
        seeds: (1..=scores.len() as u64).collect(),
        scores: scores.iter().map(|&score| vec![score]).collect(),
    };
    let table = Table {
        measures: vec!["Full"],
        rows: vec![
            row("three", &[28.0, 30.0, 32.0]),
            row("one", &[31.0]),
            row("none", &[]),
        ],
    };
    let markdown = table.to_string();
    for cells in [
        "| three | 3 | 30.0 (2.0) |",
        "| one | 1 | 31.0 |",
        "| none | 0 | - |",
    ] {
        assert!(markdown.contains(cells), "{markdown}");
    }
    assert_eq!(
        table.to_json()["rows"][0]["summaries"],
        json!([{ "mean": 30.0, "deviation": 2.0 }])
    );
    let svg = experiments::plot::svg(&table);
    assert_eq!(svg.matches("<circle").count(), 2);
    assert!(
        svg.contains("&lt;a &amp; b&gt;") && !svg.contains("NaN"),
        "{svg}"
    );
}
