//! The functions' connections to AWS. The SDK's own connector cannot be told which key exchange to offer first, and
//! takes P-384, whose three handshakes are a quarter of a cold start's CPU.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use axum::http::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::{Client, connect};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use rustls::crypto::ring::kx_group;
use rustls::{CipherSuite, ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tower::BoxError;
use tower::timeout::Timeout;
use tower::util::BoxCloneSyncService;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const USUAL_IDLE_TIME: Duration = Duration::from_secs(50);

static TLS: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let mut provider = crate::platform::web::crypto();
    // Every TLS 1.3 server must take P-256 (RFC 8446 §9.1), so it never costs a second round trip.
    provider.kx_groups = vec![kx_group::SECP256R1, kx_group::X25519, kx_group::SECP384R1];
    // Processors have instructions for SHA-256, and none for the SHA-384 of the first suite.
    provider.cipher_suites.sort_by_key(|suite| suite.suite() != CipherSuite::TLS13_AES_128_GCM_SHA256);
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    Arc::new(builder.expect("ring has TLS 1.2 and 1.3").with_root_certificates(roots).with_no_client_auth())
});

#[derive(Clone, Debug)]
pub struct Connector(Client<BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>, SdkBody>);

impl Default for Connector {
    fn default() -> Self {
        Self::keeping_idle_for(USUAL_IDLE_TIME)
    }
}

impl Connector {
    /// A connection that AWS closed while the function was frozen fails the next request that takes it.
    pub fn keeping_idle_for(idle_time: Duration) -> Self {
        let mut tcp = connect::HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let https = Timeout::new(HttpsConnector::from((tcp, TLS.clone())), CONNECT_TIMEOUT);
        let mut client = Client::builder(TokioExecutor::new());
        Self(client.pool_timer(TokioTimer::new()).pool_idle_timeout(idle_time).build(BoxCloneSyncService::new(https)))
    }
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let client = self.0.clone();
        HttpConnectorFuture::new(async move {
            let request = request.try_into_http1x().map_err(|error| ConnectorError::user(error.into()))?;
            // As I/O, a broken or refused connection is retried.
            let response = client.request(request).await.map_err(|error| ConnectorError::io(error.into()))?;
            HttpResponse::try_from(response.map(SdkBody::from_body_1_x))
                .map_err(|error| ConnectorError::other(error.into(), None))
        })
    }
}

/// A client that sends every request through one connector.
pub fn client_of(connector: impl HttpConnector + 'static) -> SharedHttpClient {
    let connector = SharedHttpConnector::new(connector);
    http_client_fn(move |_, _| connector.clone())
}
