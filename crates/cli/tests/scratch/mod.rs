//! Runs the real binary in a folder of its own.

#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");

pub struct Scratch(pub TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        Self(folder)
    }

    /// Copies a file or folder of the fixtures here.
    pub fn copy(&self, fixture: &str, to: &str) {
        copy(&Path::new(FIXTURES).join(fixture), &self.0.path().join(to));
    }

    /// Runs a line of `sh`, in which `$TSUMUGI` is the binary.
    pub fn shell(&self, script: &str) -> Outcome {
        let mut command = Command::new("sh");
        command
            .current_dir(&self.0)
            .args(["-ec", script])
            .env("TSUMUGI", env!("CARGO_BIN_EXE_tsumugi"));
        finish(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
            "",
        )
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tsumugi"));
        command
            .current_dir(&self.0)
            .args(arguments.split(' '))
            .env("COLUMNS", "40");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        finish(self.start(arguments), "")
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        return fs::copy(from, to).map(drop).unwrap();
    }
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

#[track_caller]
pub fn assert_says(outcome: &Outcome, status: i32, message: &str) {
    assert!(
        outcome.status == status && outcome.stderr.contains(message),
        "{}",
        outcome.stderr
    );
}

pub fn finish(mut child: Child, stdin: &str) -> Outcome {
    child
        .stdin
        .take()
        .unwrap()
        .write_all(stdin.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

pub fn json(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap()
}
