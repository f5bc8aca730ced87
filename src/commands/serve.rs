//! `labelprune serve`

use crate::options::Cutting;
use crate::{Result, tables};
use clap::Args;
use labelprune_io::{Error, Reader};
use labelprune_server::Service;
use std::net::TcpListener;
use std::path::PathBuf;

/// Answer over HTTP: a JSON API, Annif's API, and a page to try the model
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune serve model.lp --port 8080")]
pub struct Serve {
    /// The model, from train or tag. Its file's stem is its id in Annif's API
    pub model: PathBuf,
    /// The address to listen on. There are no passwords: whoever can reach it can ask
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    pub host: String,
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    pub port: u16,
    /// On loopback, also answer requests addressed to this name, as a proxy may send. Repeatable
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// Which labels to emit, unless a request says.
    #[command(flatten)]
    pub cutting: Cutting,
}

impl Serve {
    /// Serves until SIGTERM or Ctrl-C, and gives its messages to `log`.
    pub fn run(&self, reader: Reader, log: fn(&str)) -> Result<()> {
        let project = self.model.file_stem().unwrap_or_default().to_string_lossy().into();
        let service = Service::new(
            tables::copy_model(&self.model)?,
            project,
            self.cutting.cut()?,
            self.cutting.dropped(reader)?,
        )?;
        let failed = |cause| Error::System {
            action: "listen on",
            file: format!("{} port {}", self.host, self.port),
            cause,
        };
        let listener = TcpListener::bind((self.host.as_str(), self.port)).map_err(failed)?;
        Ok(labelprune_server::serve(service, listener, &self.allow_host, rayon::current_num_threads(), log)
            .map_err(failed)?)
    }
}
