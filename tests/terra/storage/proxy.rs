//! A proxy on loopback that makes the shared store misbehave.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use terra_warehouse::Location;

use super::seaweed::SHARED;

pub enum Treatment {
    Pass,
    /// Answer with this status, and tell the store nothing.
    Answer(u16),
    /// Answer with this status and S3's error code, and tell the store nothing.
    Refuse(u16, &'static str),
    /// Run this, and only then pass the request on.
    Hold(Box<dyn FnOnce()>),
    /// Let the store act, run this, and hang up in place of the reply.
    LoseReply(Box<dyn FnOnce()>),
}

/// Is given each request's first line and headers, in lower case.
type Rule = Box<dyn FnMut(&str) -> Treatment + Send>;

pub struct Proxy {
    pub port: u16,
    relay: Arc<Relay>,
}

/// What the proxy's connections share.
struct Relay {
    store_port: u16,
    rule: Mutex<Rule>,
    /// The requests that the store answered with 200.
    granted: Mutex<Vec<String>>,
}

impl Proxy {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let rule: Rule = Box::new(|_| Treatment::Pass);
        let relay = Arc::new(Relay { store_port: SHARED.s3_port, rule: Mutex::new(rule), granted: Mutex::default() });
        let proxy = Self { port, relay: relay.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let relay = relay.clone();
                std::thread::spawn(move || relay.handle(client));
            }
        });
        proxy
    }

    pub fn set(&self, rule: impl FnMut(&str) -> Treatment + Send + 'static) {
        *self.relay.rule.lock().unwrap() = Box::new(rule);
    }

    /// How many requests with this start the store has granted. One that it failed by itself is rightly sent again.
    pub fn granted(&self, start: &str) -> usize {
        self.relay.granted.lock().unwrap().iter().filter(|request| request.starts_with(start)).count()
    }

    pub fn location(&self, prefix: &str) -> Location {
        Location::bucket(&format!("s3://terra/{prefix}"), SHARED.environment(self.port)).unwrap()
    }
}

impl Relay {
    /// Takes one request, and closes the connection.
    fn handle(&self, mut client: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(&client);
        let mut headers = String::new();
        while reader.read_line(&mut headers)? > "\r\n".len() {}
        let request = headers.to_lowercase();
        let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;

        let treatment = self.rule.lock().unwrap()(&request);
        match treatment {
            Treatment::Pass => client.write_all(&self.forward(&headers, &body)?),
            Treatment::Answer(status) => {
                write!(client, "HTTP/1.1 {status} -\r\nETag: \"1\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            }
            Treatment::Refuse(status, code) => {
                let body = format!("<Error><Code>{code}</Code><Message>As a test</Message></Error>");
                let length = body.len();
                write!(client, "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
            }
            Treatment::Hold(meanwhile) => {
                meanwhile();
                client.write_all(&self.forward(&headers, &body)?)
            }
            Treatment::LoseReply(meanwhile) => {
                self.forward(&headers, &body)?;
                meanwhile();
                Ok(())
            }
        }
    }

    /// Returns the store's whole reply.
    fn forward(&self, headers: &str, body: &[u8]) -> io::Result<Vec<u8>> {
        let mut store = TcpStream::connect(("127.0.0.1", self.store_port))?;
        let closing_headers = format!("{}\r\nConnection: close\r\n\r\n", headers.trim_end());
        store.write_all(&[closing_headers.as_bytes(), body].concat())?;
        let mut reply = Vec::new();
        store.read_to_end(&mut reply)?;
        if reply.starts_with(b"HTTP/1.1 200") {
            self.granted.lock().unwrap().push(headers.to_lowercase());
        }
        Ok(reply)
    }
}
