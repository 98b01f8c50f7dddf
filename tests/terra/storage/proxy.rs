//! A proxy on loopback that makes the shared store misbehave.

use std::io::{self, BufRead, BufReader, Write};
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
        let headers = read_headers(&mut reader)?;
        let body = read_body(&mut reader, &headers)?;
        let request = headers.to_lowercase();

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
        // SeaweedFS now and then keeps the connection open for two minutes, so the reply must say where it ends.
        let mut reader = BufReader::new(&store);
        let reply_headers = read_headers(&mut reader)?;
        let reply_body = if headers.starts_with("HEAD") { Vec::new() } else { read_body(&mut reader, &reply_headers)? };
        let reply = [reply_headers.into_bytes(), reply_body].concat();
        if reply.starts_with(b"HTTP/1.1 200") {
            self.granted.lock().unwrap().push(headers.to_lowercase());
        }
        Ok(reply)
    }
}

/// With the first line, and the empty one that ends them.
fn read_headers(reader: &mut impl BufRead) -> io::Result<String> {
    let mut headers = String::new();
    while reader.read_line(&mut headers)? > "\r\n".len() {}
    Ok(headers)
}

/// As it was sent. Only XML comes in chunks, so the last chunk is not mistaken for data.
fn read_body(reader: &mut impl BufRead, headers: &str) -> io::Result<Vec<u8>> {
    let headers = headers.to_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if headers.contains("transfer-encoding: chunked") {
        while !body.ends_with(b"\r\n0\r\n\r\n") && reader.read_until(b'\n', &mut body)? > 0 {}
    }
    Ok(body)
}
