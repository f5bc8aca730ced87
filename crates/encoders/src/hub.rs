//! Fetches an encoder's files from the Hugging Face Hub, with the settings of its Python client.

use crate::description::{
    CONFIG_FILE, Files, MODULES_FILE, POOLING_FILE, READING_FILE, TOKENIZER_FILE, WEIGHTS_FILE,
};
use crate::home::{self, variable};
use crate::unusable;
use labelprune_core::{Result, Watch};
use labelprune_system::PendingFile;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

const ENDPOINT: &str = "https://huggingface.co";
/// As in sentence-transformers, a name with no owner is one of theirs.
const USUAL_OWNER: &str = "sentence-transformers";
const CONNECT_TIME: Duration = Duration::from_secs(20);
/// A mirror may fetch a large file itself before it answers.
const ANSWER_TIME: Duration = Duration::from_secs(300);
const PIECE: u64 = 1 << 16;

fn python_home() -> Option<PathBuf> {
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(home::all_caches()?.join("huggingface")))
}

fn token() -> Option<String> {
    let saved = || fs::read_to_string(python_home()?.join("token")).ok();
    variable("HF_TOKEN").or_else(saved).map(|token| token.trim().into())
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

/// How long the Hub may be silent, before its answer or within it.
fn patience() -> Duration {
    let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.trim().parse::<u32>().ok());
    seconds.filter(|&seconds| seconds > 0).map_or(ANSWER_TIME, |seconds| Duration::from_secs(seconds.into()))
}

/// Whether the Hub allows an owner or a model to be called this. It is then safe in a URL and in a path.
fn is_plain(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_alphanumeric())
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        && !part.contains("--")
}

#[allow(
    deprecated,
    reason = "the default provider is a large C library, which would add minutes to each build"
)]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_connect(Some(CONNECT_TIME))
        .timeout_recv_response(Some(patience()))
        .timeout_per_read(Some(patience()))
        .user_agent(concat!("labelprune/", env!("CARGO_PKG_VERSION")))
        .build()
        .into()
}

/// A model on the Hub. Its files are fetched once, when they are first asked for.
pub struct Repository<'a> {
    /// `owner/model`.
    name: String,
    /// Where its files are kept, if there is a cache.
    folder: Option<PathBuf>,
    agent: Agent,
    watch: &'a dyn Watch,
}

impl<'a> Repository<'a> {
    pub fn named(given: &str, watch: &'a dyn Watch) -> Result<Self> {
        let (owner, model) = given.split_once('/').unwrap_or((USUAL_OWNER, given));
        if !is_plain(owner) || !is_plain(model) {
            return Err(unusable("there is no such folder, and a model on the Hub is named as owner/model"));
        }
        let cached = home::cache("encoders").filter(|folder| home::make_private(folder).is_ok());
        Ok(Self {
            name: format!("{owner}/{model}"),
            folder: cached.map(|all| all.join(format!("{owner}--{model}"))),
            agent: agent(),
            watch,
        })
    }

    /// Its folder in the Python client's cache, if all of it is there.
    pub fn held_by_python(&self) -> Option<PathBuf> {
        let cache =
            variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(python_home()?.join("hub")))?;
        let own = cache.join(format!("models--{}", self.name.replace('/', "--")));
        let folder = own.join("snapshots").join(fs::read_to_string(own.join("refs/main")).ok()?.trim());
        let needed = [CONFIG_FILE, MODULES_FILE, POOLING_FILE, READING_FILE, TOKENIZER_FILE, WEIGHTS_FILE];
        needed.iter().all(|name| folder.join(name).is_file()).then_some(folder)
    }

    /// The Hub's answer with a file, unless the model has none of this name.
    fn request(&self, name: &str) -> Result<Option<Response<Body>>> {
        let remedy = "check the network, or give a folder that holds the model";
        if is_offline() {
            return Err(unusable(
                "it is not downloaded yet, and HF_HUB_OFFLINE is set; give a folder that holds the model",
            ));
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.into());
        let mut request =
            self.agent.get(format!("{}/{}/resolve/main/{name}", endpoint.trim_end_matches('/'), self.name));
        // The agent does not pass this header on when it is redirected.
        if let Some(token) = token() {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request
            .call()
            .map_err(|error| unusable(format!("the Hub cannot be reached ({error}); {remedy}")))?;
        match response.status() {
            StatusCode::OK => Ok(Some(response)),
            StatusCode::NOT_FOUND if name != CONFIG_FILE => Ok(None),
            status @ (StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                Err(unusable(format!(
                    "there is no such folder, and the Hub has no model {} that you may read ({status} for {name}); \
                 check the name, or set HF_TOKEN for a private one",
                    self.name
                )))
            }
            status => Err(unusable(format!("the Hub answered {status} for {name}; try again later"))),
        }
    }

    /// The whole of a body.
    fn receive(&self, body: &mut Body, name: &str) -> Result<Vec<u8>> {
        let cut_off =
            |why: String| unusable(format!("the download of {name} was cut off ({why}); try again"));
        self.watch.begin(&format!("downloading {name}"), body.content_length().unwrap_or(0));
        let is_unsized = body.content_length().is_none();
        let mut reader = body.as_reader();
        let mut bytes = Vec::new();
        loop {
            let read = reader.by_ref().take(PIECE).read_to_end(&mut bytes);
            match read.map_err(|error| cut_off(error.to_string()))? {
                0 => break,
                read => self.watch.advance(read as u64)?,
            }
        }
        // Where no length was announced, only the content tells a whole file from part of one.
        if is_unsized && !is_whole(name, &bytes) {
            return Err(cut_off("its end is missing".into()));
        }
        Ok(bytes)
    }
}

fn is_whole(name: &str, bytes: &[u8]) -> bool {
    match name {
        WEIGHTS_FILE => safetensors::SafeTensors::deserialize(bytes).is_ok(),
        _ => serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok(),
    }
}

/// Saves a file, whole or not at all.
fn keep(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    home::make_private(folder)?;
    let mut pending = PendingFile::private(folder)?;
    pending.file().write_all(bytes)?;
    pending.file().sync_all()?;
    pending.persist(&folder.join(name))
}

impl Files for Repository<'_> {
    fn find(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let kept_name = name.replace('/', "--");
        if let Some(folder) = &self.folder {
            if folder.join(&kept_name).is_file() {
                return Ok(Some(fs::read(folder.join(kept_name))?));
            }
            // The weights are fetched last, so once they are here a file that is not does not exist.
            if folder.join(WEIGHTS_FILE).is_file() {
                return Ok(None);
            }
        }
        let Some(mut response) = self.request(name)? else { return Ok(None) };
        let bytes = self.receive(response.body_mut(), name)?;
        if let Some(folder) = &self.folder {
            keep(folder, &kept_name, &bytes)?;
        }
        Ok(Some(bytes))
    }
}
