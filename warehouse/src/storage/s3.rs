//! Blocking calls to one prefix of a bucket, through object_store.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, PutMode, RetryConfig};
use tokio::runtime::Runtime;

/// With no credentials, object_store asks the cloud's metadata address for some. This setting allows that.
const INSTANCE_ROLE: &str = "TERRA_S3_INSTANCE_ROLE";

const NO_BUCKET: &str = "no such bucket; make it first";

pub struct Client {
    prefix: Path,
    /// Gives up within seconds, because somebody is waiting.
    quick: AmazonS3,
    /// For uploads, which a long load depends on.
    patient: AmazonS3,
}

/// Runs a request on a runtime of our own, so that it does not matter what thread the caller is on.
fn run<T: Send + 'static>(request: impl Future<Output = object_store::Result<T>> + Send + 'static) -> io::Result<T> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let runtime =
        RUNTIME.get_or_init(|| tokio::runtime::Builder::new_multi_thread().thread_name("s3").enable_all().build());
    let (answer, answered) = crossbeam_channel::bounded(1);
    runtime
        .as_ref()
        .map_err(|error| io::Error::other(error.to_string()))?
        .spawn(async move { answer.send(request.await).ok() });
    answered.recv().map_err(io::Error::other)?.map_err(|error| {
        use object_store::Error::{AlreadyExists, NotFound, PermissionDenied, Precondition, Unauthenticated};
        match error {
            error if error.to_string().contains("NoSuchBucket") => io::Error::other(NO_BUCKET),
            NotFound { .. } => ErrorKind::NotFound.into(),
            AlreadyExists { .. } | Precondition { .. } => ErrorKind::AlreadyExists.into(),
            PermissionDenied { .. } | Unauthenticated { .. } => io::Error::new(
                ErrorKind::PermissionDenied,
                "access denied; check the AWS_* keys and the bucket's policy",
            ),
            error => {
                let root = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
                let (text, root) = (error.to_string(), root.map(ToString::to_string).unwrap_or_default());
                io::Error::other(if text.contains(&root) { text } else { format!("{text}: {root}") })
            }
        }
    })
}

/// Fails unless the settings lead somewhere other than the metadata address, or allow it.
fn require_credentials(settings: &BTreeMap<String, String>) -> io::Result<()> {
    let ways: [&[&str]; 4] = [
        &["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"],
        &["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"],
        &["AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"],
        &["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"],
    ];
    let has = |names: &&[&str]| names.iter().all(|&name| settings.contains_key(name));
    if ways.iter().any(has) || is_on(settings, "AWS_SKIP_SIGNATURE") || is_on(settings, INSTANCE_ROLE) {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or {INSTANCE_ROLE}=true to use the role of \
         this cloud machine, or AWS_SKIP_SIGNATURE=true for a public bucket"
    )))
}

fn is_on(settings: &BTreeMap<String, String>, name: &str) -> bool {
    settings.get(name).is_some_and(|value| ["1", "true", "on", "yes", "y"].contains(&value.to_lowercase().as_str()))
}

impl Client {
    /// `url` is `s3://BUCKET/PREFIX`, and `settings` are environment variables. Nothing is sent yet.
    pub fn connect(url: &str, settings: &BTreeMap<String, String>) -> io::Result<Self> {
        require_credentials(settings)?;
        let endpoint =
            ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"].iter().find_map(|&name| settings.get(name));
        match endpoint.map(|endpoint| (endpoint, endpoint.split_once("://").map(|(scheme, _)| scheme))) {
            None | Some((_, Some("https"))) => {}
            Some((_, Some("http"))) if is_on(settings, "AWS_ALLOW_HTTP") => {}
            Some((endpoint, Some("http"))) => {
                return Err(io::Error::other(format!(
                    "{endpoint} is not encrypted; set AWS_ALLOW_HTTP=true to use it"
                )));
            }
            Some((endpoint, _)) => {
                return Err(io::Error::other(format!("the endpoint {endpoint} must start with https://")));
            }
        }
        // This fails only if a provider is there already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let place = url.trim_start_matches("s3://");
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        // Reading the system's certificates takes tens of milliseconds, and a small container may have none.
        let is_plain = endpoint.is_some_and(|url| url.starts_with("http:")) && !settings.contains_key("AWS_ROLE_ARN");
        let build = |timeout: &str, max_retries, retry_seconds| {
            let defaults = AmazonS3Builder::new()
                .with_disable_bulk_delete(true)
                .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "10 minutes")
                .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), timeout)
                .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::NoSystemCertificates), is_plain.to_string())
                .with_retry(RetryConfig {
                    max_retries,
                    retry_timeout: Duration::from_secs(retry_seconds),
                    ..Default::default()
                });
            let known = settings.iter().filter_map(|(name, value)| Some((name.to_lowercase().parse().ok()?, value)));
            let builder = known.fold(defaults, |builder, (key, value)| builder.with_config(key, value));
            builder.with_bucket_name(bucket).build().map_err(io::Error::other)
        };
        let prefix = Path::parse(prefix).map_err(io::Error::other)?;
        Ok(Self { prefix, quick: build("20 seconds", 5, 30)?, patient: build("3 minutes", 15, 400)? })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(Path::from(name).parts()).collect()
    }

    /// An object and its entity tag.
    pub fn get(&self, name: &str) -> io::Result<(Bytes, String)> {
        let (store, path) = (self.quick.clone(), self.path(name));
        run(async move {
            let object = store.get(&path).await?;
            let tag = object.meta.e_tag.clone().unwrap_or_default();
            Ok((object.bytes().await?, tag))
        })
    }

    pub fn size(&self, name: &str) -> io::Result<u64> {
        let (store, path) = (self.quick.clone(), self.path(name));
        run(async move { Ok(store.head(&path).await?.size) })
    }

    pub fn put(&self, name: &str, bytes: Bytes) -> io::Result<()> {
        let (store, path) = (self.patient.clone(), self.path(name));
        run(async move { store.put(&path, bytes.into()).await.map(drop) })
    }

    /// The new entity tag, or `None` if the condition did not hold.
    pub fn put_if(&self, name: &str, bytes: Bytes, condition: PutMode) -> io::Result<Option<String>> {
        let (store, path) = (self.quick.clone(), self.path(name));
        match run(async move { store.put_opts(&path, bytes.into(), condition.into()).await }) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
            put => Ok(Some(put?.e_tag.unwrap_or_default())),
        }
    }

    pub fn delete(&self, name: &str) -> io::Result<()> {
        let (store, path) = (self.quick.clone(), self.path(name));
        run(async move { store.delete(&path).await })
    }

    /// The objects directly in a folder, each with when it was written, in seconds by the store's clock.
    pub fn list(&self, folder: &str) -> io::Result<Vec<(String, i64)>> {
        let (store, path) = (self.quick.clone(), self.path(folder));
        let listing = run(async move { store.list_with_delimiter(Some(&path)).await })?;
        let entry = |object: &object_store::ObjectMeta| {
            let name = format!("{folder}/{}", object.location.filename()?);
            Some((name.trim_start_matches('/').to_owned(), object.last_modified.timestamp()))
        };
        Ok(listing.objects.iter().filter_map(entry).collect())
    }

    /// Some object under the prefix whose name passes `test`, from the first page of them.
    pub fn first_name(&self, test: impl Fn(&str) -> bool) -> io::Result<Option<String>> {
        let (store, prefix) = (self.quick.clone(), format!("{}/", self.prefix).trim_start_matches('/').to_owned());
        let skipped = prefix.len();
        let page = run(async move { store.list_paginated(Some(&prefix), PaginatedListOptions::default()).await });
        let page = super::if_found(page)?.ok_or_else(|| io::Error::other(NO_BUCKET))?;
        let names = page.result.objects.iter().filter_map(|object| object.location.as_ref().get(skipped..));
        Ok(names.filter(|name| !name.is_empty()).find(|name| test(name)).map(str::to_owned))
    }
}
