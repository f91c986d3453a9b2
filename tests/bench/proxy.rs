//! Stands where AWS's network would: it speaks TLS, adds 4 ms to each call, and counts calls and capacity.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path as UrlPath, Query, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use club_office::local::DataFolder;
use futures_util::FutureExt;
use serde_json::{Value, json};
use shared::platform::files::Files;
use shared::platform::secrets::Secrets;
use tests::capacity;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::server::TlsStream;

const NETWORK: Duration = Duration::from_millis(4);
const SYSTEM_ROOTS: &str = "/etc/ssl/certs/ca-certificates.crt";

struct Call {
    started: Instant,
    ended: Instant,
    is_read: bool,
    /// The request and its reply, parsed only after the timing.
    bodies: [Bytes; 2],
}

/// What a request asked of AWS.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub waits: usize,
    pub read_units: f64,
    pub write_units: f64,
}

struct Upstream {
    store_url: String,
    client: reqwest::Client,
    files: Arc<dyn Files>,
    secrets: Arc<dyn Secrets>,
    calls: Mutex<Vec<Call>>,
}

pub struct Proxy {
    pub url: String,
    /// The system's roots and the proxy's own, so that each contender loads a real bundle.
    pub roots: PathBuf,
    pub own_root: PathBuf,
    upstream: Arc<Upstream>,
}

impl Proxy {
    /// Serves the folder's database, and its files and secrets as S3 and Secrets Manager would.
    pub async fn start(
        folder: &DataFolder,
        files: Arc<dyn Files>,
        secrets: Arc<dyn Secrets>,
        servers: &mut JoinSet<()>,
    ) -> Self {
        let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (store, front, data) = (bind().await, bind().await, &folder.path);
        let store_url = format!("http://{}", store.local_addr().unwrap());
        let url = format!("https://{}", front.local_addr().unwrap());
        let client = shared::platform::web::client_builder().timeout(Duration::from_secs(120)).build().unwrap();
        let upstream = Arc::new(Upstream { store_url, client, files, secrets, calls: Mutex::default() });
        let routes = Router::new().route("/", post(json_call)).route("/{bucket}/", get(list_objects));
        let routes = routes.route("/{bucket}/{*path}", any(object));
        let routes = routes.layer(DefaultBodyLimit::disable()).with_state(upstream.clone());
        servers.spawn(dynoxide::server::serve_on(store, folder.database.clone()).map(drop));
        servers.spawn(axum::serve(TlsListener::new(front, acceptor(data)), routes).into_future().map(drop));
        let (roots, own_root) = (data.join("roots.pem"), data.join("root.pem"));
        std::fs::write(&roots, [std::fs::read(SYSTEM_ROOTS).unwrap(), std::fs::read(&own_root).unwrap()].concat())
            .unwrap();
        Self { url, roots, own_root, upstream }
    }

    /// The usage since the last call of this.
    pub fn take_usage(&self) -> Usage {
        let calls = std::mem::take(&mut *self.upstream.calls.lock().unwrap());
        let (mut usage, mut depths) = (Usage::default(), Vec::<usize>::new());
        for call in &calls {
            let before = calls.iter().zip(&depths).filter(|(earlier, _)| earlier.ended <= call.started);
            depths.push(before.map(|(_, depth)| *depth).max().unwrap_or(0) + 1);
            let [request, reply] = call.bodies.each_ref().map(|body| serde_json::from_slice(body).unwrap_or_default());
            let units = capacity::units(&request, &reply);
            *(if call.is_read { &mut usage.read_units } else { &mut usage.write_units }) += units;
        }
        Usage { waits: depths.into_iter().max().unwrap_or(0), ..usage }
    }
}

impl Upstream {
    async fn finish(&self, started: Instant, is_read: bool, bodies: [Bytes; 2]) {
        // Tokio's timer rounds up to a millisecond.
        tokio::task::spawn_blocking(|| std::thread::sleep(NETWORK)).await.unwrap();
        self.calls.lock().unwrap().push(Call { started, ended: Instant::now(), is_read, bodies });
    }
}

async fn json_call(State(upstream): State<Arc<Upstream>>, mut headers: HeaderMap, body: Bytes) -> Response {
    let started = Instant::now();
    let target = headers["x-amz-target"].to_str().unwrap();
    let is_read = capacity::is_read(target);
    let (status, reply) = if target.ends_with("GetSecretValue") {
        let id = serde_json::from_slice::<Value>(&body).unwrap()["SecretId"].take();
        let secret = upstream.secrets.get(id.as_str().unwrap().split_once('/').unwrap().1).await.unwrap();
        match secret {
            Some(secret) => (StatusCode::OK, json!({ "SecretString": secret }).to_string().into()),
            None => (StatusCode::BAD_REQUEST, r#"{"__type":"ResourceNotFoundException"}"#.into()),
        }
    } else {
        headers.remove("content-length");
        let body = [br#"{"ReturnConsumedCapacity":"TOTAL","#, &body[1..]].concat();
        let reply = upstream.client.post(&upstream.store_url).headers(headers).body(body).send().await.unwrap();
        (reply.status(), reply.bytes().await.unwrap())
    };
    upstream.finish(started, is_read, [body, reply.clone()]).await;
    (status, [("content-type", "application/x-amz-json-1.0")], reply).into_response()
}

async fn object(
    State(upstream): State<Arc<Upstream>>,
    UrlPath((_, path)): UrlPath<(String, String)>,
    method: Method,
    body: Bytes,
) -> Response {
    let (started, files) = (Instant::now(), &upstream.files);
    let missing = (StatusCode::NOT_FOUND, "<Error><Code>NoSuchKey</Code></Error>");
    let reply = match method {
        Method::PUT => files.put(&path, body.into()).await.map(IntoResponse::into_response),
        Method::DELETE => files.delete(&path).await.map(IntoResponse::into_response),
        _ => files.get(&path).await.map(|found| found.ok_or(missing).into_response()),
    };
    upstream.finish(started, true, Default::default()).await;
    reply.unwrap()
}

async fn list_objects(State(upstream): State<Arc<Upstream>>, Query(query): Query<HashMap<String, String>>) -> String {
    let started = Instant::now();
    let paths = upstream.files.list(&query["prefix"]).await.unwrap();
    let contents: Vec<_> = paths.iter().map(|path| format!("<Contents><Key>{path}</Key></Contents>")).collect();
    upstream.finish(started, true, Default::default()).await;
    format!("<ListBucketResult>{}</ListBucketResult>", contents.concat())
}

/// An RSA certificate, as AWS's endpoints have, under a root that lasts a day.
fn acceptor(folder: &Path) -> TlsAcceptor {
    for arguments in [
        "-subj /CN=root -keyout root.key -out root.pem -addext keyUsage=keyCertSign",
        "-subj /CN=proxy -keyout proxy.key -out proxy.pem -CA root.pem -CAkey root.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    ] {
        let arguments = "req -x509 -newkey rsa:2048 -nodes -days 1".split(' ').chain(arguments.split_whitespace());
        let made = std::process::Command::new("openssl").args(arguments).current_dir(folder).output().expect("openssl");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    }
    let chain = vec![CertificateDer::from_pem_file(folder.join("proxy.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(folder.join("proxy.key")).unwrap();
    #[expect(deprecated, reason = "it takes the one TLS provider that the workspace has")]
    let builder = ServerConfig::builder();
    Arc::new(builder.with_no_client_auth().with_single_cert(chain, key).unwrap()).into()
}

/// Handshakes run side by side, as they would on separate servers.
struct TlsListener(SocketAddr, tokio::sync::mpsc::UnboundedReceiver<(TlsStream<TcpStream>, SocketAddr)>);

impl TlsListener {
    fn new(listener: TcpListener, acceptor: TlsAcceptor) -> Self {
        let (address, (ready, connections)) = (listener.local_addr().unwrap(), tokio::sync::mpsc::unbounded_channel());
        tokio::spawn(async move {
            while let Ok((stream, peer)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let (handshake, ready) = (acceptor.accept(stream), ready.clone());
                tokio::spawn(async move { handshake.await.map(|stream| ready.send((stream, peer)).is_ok()) });
            }
        });
        Self(address, connections)
    }
}

impl axum::serve::Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        self.1.recv().await.expect("the proxy's port")
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        Ok(self.0)
    }
}
