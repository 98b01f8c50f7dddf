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
    /// Let the store act, run this, and hang up in place of the reply.
    LoseReply(Box<dyn FnOnce()>),
}

/// Is given each request's first line and headers, in lower case.
type Rule = Box<dyn FnMut(&str) -> Treatment + Send>;

pub struct Proxy {
    pub port: u16,
    rule: Arc<Mutex<Rule>>,
    granted: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            port: listener.local_addr().unwrap().port(),
            rule: Arc::new(Mutex::new(Box::new(|_| Treatment::Pass))),
            granted: Arc::default(),
        };
        let (rule, granted, store_port) = (proxy.rule.clone(), proxy.granted.clone(), SHARED.s3_port);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (rule, granted) = (rule.clone(), granted.clone());
                std::thread::spawn(move || relay(client, store_port, &rule, &granted));
            }
        });
        proxy
    }

    pub fn set(&self, rule: impl FnMut(&str) -> Treatment + Send + 'static) {
        *self.rule.lock().unwrap() = Box::new(rule);
    }

    /// How many requests with this start the store has granted. One that it failed by itself is rightly sent again.
    pub fn granted(&self, start: &str) -> usize {
        self.granted.lock().unwrap().iter().filter(|request| request.starts_with(start)).count()
    }

    pub fn location(&self, prefix: &str) -> Location {
        Location::bucket(&format!("s3://terra/{prefix}"), SHARED.environment(self.port)).unwrap()
    }
}

fn relay(mut client: TcpStream, store_port: u16, rule: &Mutex<Rule>, granted: &Mutex<Vec<String>>) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(&client), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let lower = head.to_lowercase();
    let length = lower.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;

    let treatment = rule.lock().unwrap()(&lower);
    if let Treatment::Answer(status) = treatment {
        return write!(client, "HTTP/1.1 {status} -\r\nETag: \"1\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }
    let (mut store, mut reply) = (TcpStream::connect(("127.0.0.1", store_port))?, Vec::new());
    store.write_all(&[format!("{}\r\nConnection: close\r\n\r\n", head.trim_end()).as_bytes(), &body].concat())?;
    store.read_to_end(&mut reply)?;
    if reply.starts_with(b"HTTP/1.1 200") {
        granted.lock().unwrap().push(lower);
    }
    match treatment {
        Treatment::LoseReply(meanwhile) => meanwhile(),
        _ => client.write_all(&reply)?,
    }
    Ok(())
}
