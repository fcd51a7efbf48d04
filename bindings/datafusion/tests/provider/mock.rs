//! An Iceberg REST catalog on loopback. Its tables are all the one that pyiceberg wrote.

use std::fs::read_to_string;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use lakescan_datafusion::TableOptions;

use crate::support::location;

/// Sees each request's route first, and may give the status with which it fails.
type Hook = Box<dyn FnMut(&str) -> Option<u16> + Send>;

#[derive(Default)]
pub struct State {
    /// The requests, from their `/v1/` on.
    pub routes: Vec<String>,
    pub hook: Option<Hook>,
    /// Whether the tables are still at their first commit.
    pub early: bool,
}

pub struct Mock {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

fn load(early: bool) -> String {
    let folder = std::fs::read_dir(location("iceberg") + "/metadata").unwrap();
    let files = folder.map(|entry| entry.unwrap().path().display().to_string());
    let mut files = Vec::from_iter(files.filter(|file| file.ends_with(".metadata.json")));
    files.sort();
    let file = &files[if early { 1 } else { files.len() - 1 }];
    let metadata = read_to_string(file).unwrap();
    format!(r#"{{"metadata-location": "{file}", "metadata": {metadata}}}"#)
}

fn answer(route: &str, early: bool) -> Option<String> {
    let body = match route.split(['?', '&']).next().unwrap() {
        "config" => "{}",
        "namespaces" if !route.contains("parent=") => r#"{"namespaces": [["sales"]]}"#,
        "namespaces" if route.contains("%1F") => r#"{"namespaces": []}"#,
        "namespaces" => r#"{"namespaces": [["sales", "eu"]]}"#,
        "namespaces/sales/tables" => r#"{"identifiers": [{"name": "orders"}]}"#,
        "namespaces/sales%1Feu/tables" => r#"{"identifiers": [{"name": "v1.2"}]}"#,
        "namespaces/sales/tables/orders" | "namespaces/sales%1Feu/tables/v1.2" => &load(early),
        _ => return None,
    };
    Some(body.to_owned())
}

impl State {
    fn reply(&mut self, route: &str) -> (u16, String) {
        self.routes.push(route.to_owned());
        let error = |message| format!(r#"{{"error": {{"message": "{message}"}}}}"#);
        if let Some(status) = self.hook.as_mut().and_then(|hook| hook(route)) {
            return (status, error("not today"));
        }
        answer(route, self.early).map_or((404, error("no such thing")), |body| (200, body))
    }
}

impl Mock {
    /// It serves until the program ends.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let route = head[0].split(' ').nth(1).unwrap();
                let route = route.strip_prefix("/v1/").unwrap();
                let (status, body) = shared.lock().unwrap().reply(route);
                let headers = format!("Connection: close\r\nContent-Length: {}", body.len());
                write!(client, "HTTP/1.1 {status} -\r\n{headers}\r\n\r\n{body}").unwrap();
            }
        });
        Self { url, state }
    }

    pub fn options() -> TableOptions {
        let options = TableOptions::default().set("allow_local_files", true);
        options.set("max_retries", 0)
    }

    /// Fails the requests whose route holds `part`.
    pub fn refuse(&self, part: &'static str, status: u16) {
        let hook = move |route: &str| route.contains(part).then_some(status);
        self.state.lock().unwrap().hook = Some(Box::new(hook));
    }

    /// Those since the last call.
    pub fn routes(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().routes)
    }
}
