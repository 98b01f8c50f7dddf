//! Blocking calls to one prefix of a bucket, through object_store.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::OnceLock;

use bytes::Bytes;
use object_store::aws::AmazonS3;
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutMode, UpdateVersion};
use tokio::runtime::Runtime;

use super::if_found;
use super::s3_settings::{RetryPolicy, S3Settings};

/// S3's error code, which object_store passes on only within the text of the reply.
const NO_SUCH_BUCKET_CODE: &str = "NoSuchBucket";

pub struct S3Client {
    prefix: Path,
    /// Gives up within seconds, because somebody is waiting.
    interactive: AmazonS3,
    /// Goes on trying for minutes.
    uploader: AmazonS3,
}

pub struct FetchedObject {
    pub bytes: Bytes,
    pub etag: String,
}

pub struct ListedObject {
    /// Its path below the prefix.
    pub name: String,
    /// When it was written, in Unix time by the store's clock.
    pub written_seconds: i64,
}

/// The condition that an object still has this entity tag.
pub fn if_still(etag: &str) -> PutMode {
    PutMode::Update(UpdateVersion { e_tag: Some(etag.to_owned()), version: None })
}

impl S3Client {
    /// `url` is `s3://BUCKET/PREFIX`, and `variables` are from the environment. Nothing is sent yet.
    pub fn connect(url: &str, variables: &BTreeMap<String, String>) -> io::Result<Self> {
        let settings = S3Settings::new(variables)?;
        let bucket_and_prefix = url.trim_start_matches("s3://");
        let (bucket, prefix) = bucket_and_prefix.split_once('/').unwrap_or((bucket_and_prefix, ""));
        Ok(Self {
            prefix: Path::parse(prefix).map_err(io::Error::other)?,
            interactive: settings.connect(bucket, RetryPolicy::INTERACTIVE)?,
            uploader: settings.connect(bucket, RetryPolicy::UPLOAD)?,
        })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(Path::from(name).parts()).collect()
    }

    pub fn get(&self, name: &str) -> io::Result<FetchedObject> {
        let store = self.interactive.clone();
        let path = self.path(name);
        run(async move {
            let object = store.get(&path).await?;
            let etag = object.meta.e_tag.clone().unwrap_or_default();
            Ok(FetchedObject { bytes: object.bytes().await?, etag })
        })
    }

    pub fn size(&self, name: &str) -> io::Result<u64> {
        let store = self.interactive.clone();
        let path = self.path(name);
        run(async move { Ok(store.head(&path).await?.size) })
    }

    pub fn put(&self, name: &str, bytes: Bytes) -> io::Result<()> {
        let store = self.uploader.clone();
        let path = self.path(name);
        run(async move { store.put(&path, bytes.into()).await })?;
        Ok(())
    }

    /// The new entity tag, or `None` if the condition did not hold.
    pub fn put_if(&self, name: &str, bytes: Bytes, condition: PutMode) -> io::Result<Option<String>> {
        let store = self.interactive.clone();
        let path = self.path(name);
        match run(async move { store.put_opts(&path, bytes.into(), condition.into()).await }) {
            Ok(put) => Ok(Some(put.e_tag.unwrap_or_default())),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn delete(&self, name: &str) -> io::Result<()> {
        let store = self.interactive.clone();
        let path = self.path(name);
        run(async move { store.delete(&path).await })
    }

    /// The objects directly in a folder.
    pub fn list(&self, folder: &str) -> io::Result<Vec<ListedObject>> {
        let store = self.interactive.clone();
        let path = self.path(folder);
        let listing = run(async move { store.list_with_delimiter(Some(&path)).await })?;
        let mut objects = Vec::new();
        for object in listing.objects {
            if let Some(file_name) = object.location.filename() {
                let name = if folder.is_empty() { file_name.to_owned() } else { format!("{folder}/{file_name}") };
                objects.push(ListedObject { name, written_seconds: object.last_modified.timestamp() });
            }
        }
        Ok(objects)
    }

    /// Some object under the prefix whose name passes `test`, from the first page of them.
    pub fn first_name(&self, test: impl Fn(&str) -> bool) -> io::Result<Option<String>> {
        let store = self.interactive.clone();
        let prefix = format!("{}/", self.prefix).trim_start_matches('/').to_owned();
        let prefix_length = prefix.len();
        let page = run(async move { store.list_paginated(Some(&prefix), PaginatedListOptions::default()).await });
        let page = if_found(page)?.ok_or_else(no_such_bucket)?;
        let mut names = page.result.objects.iter().filter_map(|object| object.location.as_ref().get(prefix_length..));
        Ok(names.find(|name| !name.is_empty() && test(name)).map(str::to_owned))
    }
}

/// Runs a request on a runtime of our own, so that it does not matter what thread the caller is on.
fn run<T: Send + 'static>(request: impl Future<Output = object_store::Result<T>> + Send + 'static) -> io::Result<T> {
    let (sender, receiver) = crossbeam_channel::bounded(1);
    runtime()?.spawn(async move { sender.send(request.await).ok() });
    let result = receiver.recv().map_err(io::Error::other)?;
    result.map_err(to_io_error)
}

fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let built =
        RUNTIME.get_or_init(|| tokio::runtime::Builder::new_multi_thread().thread_name("s3").enable_all().build());
    built.as_ref().map_err(|error| io::Error::other(error.to_string()))
}

fn no_such_bucket() -> io::Error {
    io::Error::other("no such bucket; make it first")
}

fn to_io_error(error: object_store::Error) -> io::Error {
    use object_store::Error::{AlreadyExists, NotFound, PermissionDenied, Precondition, Unauthenticated};
    let text = error.to_string();
    if text.contains(NO_SUCH_BUCKET_CODE) {
        return no_such_bucket();
    }
    match error {
        NotFound { .. } => ErrorKind::NotFound.into(),
        AlreadyExists { .. } | Precondition { .. } => ErrorKind::AlreadyExists.into(),
        PermissionDenied { .. } | Unauthenticated { .. } => {
            io::Error::new(ErrorKind::PermissionDenied, "access denied; check the AWS_* keys and the bucket's policy")
        }
        _ => {
            // The useful part, such as "connection refused", is often left out of the error's own text.
            let root_cause = root_cause(&error).to_string();
            io::Error::other(if text.contains(&root_cause) { text } else { format!("{text}: {root_cause}") })
        }
    }
}

fn root_cause(mut error: &dyn std::error::Error) -> &dyn std::error::Error {
    while let Some(source) = error.source() {
        error = source;
    }
    error
}
