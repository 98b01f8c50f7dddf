//! A running `terra serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::Terra;

/// Far above any reply, where ureq's own limit is not.
const MAX_BODY_BYTES: u64 = 1 << 30;

/// Stopped when it is dropped.
pub struct Server {
    pub child: Child,
    /// With no slash at the end.
    pub url: String,
    /// That of the operator's link: it opens the status details and the metrics, but no private theme.
    pub operator_token: String,
    /// The line that it printed about the console.
    pub console_line: String,
    agent: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> serde_json::Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Terra {
    pub fn serve(&self, arguments: &[&str]) -> Server {
        Server::start(&mut self.command(&[&["serve", "--listen", "127.0.0.1:0"], arguments].concat()))
    }
}

impl Server {
    /// Waits until the server says where it listens.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line.strip_prefix("Serving on ")?.trim_end_matches('/').to_owned()));
        let url = url.expect("the server stopped before it listened");
        let operator_token = lines.next().unwrap().split_once("?token=").unwrap().1.to_owned();
        let console_line = lines.next().unwrap();
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { url, operator_token, console_line, child, agent }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.get_with(path, &[])
    }

    pub fn get_with(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        self.send("GET", path, headers, &[])
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = if matches!(method, "POST" | "PUT" | "PATCH") {
            self.agent.run(request.body(body).unwrap())
        } else {
            self.agent.run(request.body(()).unwrap())
        };
        let (head, mut body) = response.unwrap().into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.with_config().limit(MAX_BODY_BYTES).read_to_vec().unwrap(),
        }
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> serde_json::Value {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", String::from_utf8_lossy(&reply.body));
        serde_json::from_slice(&reply.body).unwrap()
    }

    /// `/api/status`, with its details.
    #[track_caller]
    pub fn status(&self) -> serde_json::Value {
        self.json(&format!("/api/status?token={}", self.operator_token))
    }

    #[track_caller]
    pub fn metrics(&self) -> String {
        let reply = self.get(&format!("/metrics?token={}", self.operator_token));
        assert_eq!(reply.status, 200);
        String::from_utf8(reply.body).unwrap()
    }

    /// The reading of one metric, named with its labels.
    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        let metrics = self.metrics();
        let reading = metrics.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
        reading.unwrap_or_else(|| panic!("no {name} in {metrics}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
