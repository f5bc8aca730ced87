//! Starts the server, and stops it at a signal.

use super::console::{Console, tell};
use super::flags;
use super::signals::{self, Signal};
use labelprune_io::{Error, Reader};
use labelprune_jobs::Result;
use labelprune_jobs::online::OnlineModel;
use labelprune_server::{Server, Service, Shutdown};
use std::net::TcpListener;

/// Serves until SIGTERM or Ctrl-C.
pub(super) fn serve(flags: flags::Serve, console: &Console, reader: Reader) -> Result<()> {
    let project = flags.model.file_stem().unwrap_or_default().to_string_lossy().into();
    let model = OnlineModel::open(&flags.model, &flags.cut.into(), flags.naming.language.as_deref(), reader)?;
    console.tell_notes();
    let failed = |cause| Error::System {
        action: "listen on",
        file: format!("{} port {}", flags.host, flags.port),
        cause,
    };
    let shutdown = Shutdown::default();
    let server = Server {
        listener: TcpListener::bind((flags.host.as_str(), flags.port)).map_err(failed)?,
        host_names: flags.allow_host,
        log: if console.quiet { |_| () } else { |text| tell(text) },
        shutdown: shutdown.clone(),
    };
    signals::handle(&[Signal::Interrupt, Signal::Terminate], move || shutdown.begin()).map_err(failed)?;
    Ok(server.run(Service::new(model, project, rayon::current_num_threads())).map_err(failed)?)
}
