//! Lends our HTTP client to AWS's credential chain, so that only one TLS library is built.

use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        http::{
            HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
            SharedHttpConnector, http_client_fn,
        },
        orchestrator::{HttpRequest, HttpResponse},
        result::ConnectorError,
    },
};
use aws_smithy_types::body::SdkBody;
use reqwest::{RequestBuilder, Url};

use crate::protocol::client;

pub fn client() -> SharedHttpClient {
    http_client_fn(|settings, _| SharedHttpConnector::new(Connector { timeouts: settings.clone() }))
}

#[derive(Debug)]
struct Connector {
    /// The chain keeps these short where it only tries an address, as for instance credentials.
    timeouts: HttpConnectorSettings,
}

impl Connector {
    fn prepare(&self, request: HttpRequest) -> Result<RequestBuilder, BoxError> {
        let url = Url::parse(request.uri())?;
        let mut builder = client::builder(&url)?;
        if let Some(timeout) = self.timeouts.connect_timeout() {
            builder = builder.connect_timeout(timeout);
        }
        if let Some(timeout) = self.timeouts.read_timeout() {
            builder = builder.read_timeout(timeout);
        }
        let (head, body) = request.try_into_http1x()?.into_parts();
        let body = body.bytes().ok_or("the request's body is a stream")?.to_vec();
        Ok(builder.build()?.request(head.method, url).headers(head.headers).body(body))
    }
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        match self.prepare(request) {
            Ok(request) => HttpConnectorFuture::new(send(request)),
            Err(error) => HttpConnectorFuture::ready(Err(ConnectorError::user(error))),
        }
    }
}

async fn send(request: RequestBuilder) -> Result<HttpResponse, ConnectorError> {
    let response = request.send().await.map_err(connector_error)?;
    let status = response.status().into();
    let headers = response.headers().clone().try_into();
    let body = response.bytes().await.map_err(connector_error)?;
    let mut response = HttpResponse::new(status, SdkBody::from(body));
    *response.headers_mut() =
        headers.map_err(|error| ConnectorError::other(Box::new(error), None))?;
    Ok(response)
}

/// The chain decides by the kind of error whether to try again.
fn connector_error(error: reqwest::Error) -> ConnectorError {
    if error.is_timeout() {
        ConnectorError::timeout(error.into())
    } else {
        ConnectorError::io(error.into())
    }
}
