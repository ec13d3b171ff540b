//! Downloading from a hub that the test itself serves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use tensor_core::{Pretrained, Source};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const IS_CLIENT: &str = "TSUMUGI_TEST_HUB_CLIENT";

/// Serves one repository, and notes the name of each file that is asked for.
fn serve(listener: TcpListener, folder: &Path, asked: &Mutex<Vec<String>>) {
    for mut stream in listener.incoming().map(Result::unwrap) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(request) = head.first() else {
            continue;
        };
        let file = request
            .split(' ')
            .nth(1)
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap();
        asked.lock().unwrap().push(file.into());
        // No commit comes with a 404, as from some mirrors, so the client cannot cache it.
        let (status, body) = match std::fs::read(folder.join(file)) {
            Ok(body) => (
                format!("200 OK\r\nETag: \"{file}\"\r\nX-Repo-Commit: {COMMIT}"),
                body,
            ),
            Err(_) => ("404 Not Found".into(), Vec::new()),
        };
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        if request.starts_with("GET") {
            stream.write_all(&body).unwrap();
        }
    }
}

#[test]
fn only_what_is_needed_is_downloaded_and_a_cached_model_costs_no_request() {
    // The client is configured by the environment, so the test runs itself as a child.
    if std::env::var_os(IS_CLIENT).is_some() {
        Pretrained::fetch(&Source::parse("tiny/deberta"), &|file| println!("<{file}>")).unwrap();
        return;
    }
    let (served, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/encoders/deberta-v3");
    let files = ["config.json", "spm.model", "pytorch_model.bin"];
    for file in files {
        std::fs::copy(fixture.join(file), served.path().join(file)).unwrap();
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let asked = Arc::new(Mutex::new(Vec::new()));
    let (folder, log) = (served.path().to_owned(), Arc::clone(&asked));
    std::thread::spawn(move || serve(listener, &folder, &log));
    let downloads = || {
        let output = Command::new(std::env::current_exe().unwrap())
            .arg("--nocapture")
            .env_remove("HF_HUB_OFFLINE")
            .envs([
                (IS_CLIENT, "1"),
                ("HF_ENDPOINT", &endpoint),
                ("NO_PROXY", "127.0.0.1"),
            ])
            .env("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
            .env("HF_HUB_CACHE", cache.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let printed = String::from_utf8(output.stdout).unwrap();
        let names = printed.split("<tiny/deberta/").skip(1);
        names
            .map(|rest| rest.split('>').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(downloads(), files);
    assert!(std::mem::take(&mut *asked.lock().unwrap()).contains(&"model.safetensors".into()));
    assert!(downloads().is_empty());
    assert!(asked.lock().unwrap().is_empty());
}
