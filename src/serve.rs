//! `ontide serve`

use std::{net::ToSocketAddrs, path::Path, time::Duration};

use anyhow::{Context, Result};
use ontide_runtime::Runtime;
use ontide_store::Sqlite;
use tokio::{net::TcpSocket, sync::oneshot};

use crate::settings::UsageError;

/// Workers reconnect all at once after a restart.
const BACKLOG: u32 = 4096;
/// How long a client that has stalled in mid-request may hold up a shutdown.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) fn serve(listen: &str, db: &Path) -> Result<()> {
    let address = listen.to_socket_addrs().ok().and_then(|addresses| addresses.min());
    let address = address.ok_or_else(|| UsageError(format!("'{listen}' is not an address such as 127.0.0.1:8080")))?;
    if !address.ip().is_loopback() {
        let reason =
            "the server has no accounts, so it listens on loopback only; put a proxy that signs users in before it";
        return Err(UsageError(format!("cannot listen on {listen}: {reason}")).into());
    }
    // One core is left to the commit thread.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().saturating_sub(1).max(1));
    let executor =
        tokio::runtime::Builder::new_multi_thread().worker_threads(threads).thread_name("http").enable_all().build()?;
    executor.block_on(async {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        let listener = socket.bind(address).and_then(|()| socket.listen(BACKLOG));
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let runtime = Runtime::start(Sqlite::open(db)?)?;
        let asked_to_stop = stop_signal()?;
        tracing::info!("serving {} at http://{}/engine-rest", db.display(), listener.local_addr()?);
        let (stop, stopped) = oneshot::channel();
        let impatient = async {
            asked_to_stop.await;
            tracing::info!("shutting down");
            let _ = stop.send(());
            tokio::time::sleep(SHUTDOWN_PATIENCE).await;
        };
        tokio::select! {
            served = ontide_server::serve(listener, runtime, async { drop(stopped.await) }) => Ok(served?),
            () = impatient => Ok(()),
        }
    })
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
