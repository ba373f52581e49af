//! HTTP requests, as both HTTP transports make them.

use std::time::Instant;

use serde_json::Value;
use ureq::http::{HeaderName, HeaderValue, Method, Request, Response, header};
use ureq::{Agent, AsSendBody, Body};
use url::Url;

use super::error::RpcError;
use super::framing::{self, Bounded};
use super::{Endpoint, Error, Headers, time_left};
use crate::support::protocol::{METHOD_NOT_FOUND, SESSION_HEADER};

const EVENT_STREAM: &str = "text/event-stream";
const MAX_ERROR_BYTES: usize = 1 << 20;

pub struct Http {
    agent: Agent,
    pub endpoint: Endpoint,
}

impl Http {
    pub fn new(endpoint: &Endpoint) -> Self {
        Self { agent: crate::support::http::agent(endpoint.is_loopback()), endpoint: endpoint.clone() }
    }

    /// Gives only a response with a status of success.
    pub fn post(&self, url: &Url, message: &Value, headers: &Headers, by: Instant) -> Result<Response<Body>, Error> {
        let request = Request::post(url.as_str())
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, "application/json, text/event-stream");
        successful(self.run(request.body(message.to_string()), headers, by)?, headers, message.get("id"))
    }

    /// Opens an event stream, which is read no longer than until `by`.
    pub fn listen(&self, headers: &Headers, by: Instant) -> Result<Body, Error> {
        let request = Request::get(self.endpoint.url.as_str()).header(header::ACCEPT, EVENT_STREAM);
        let body = successful(self.run(request.body(()), headers, by)?, headers, None)?.into_body();
        if !is_event_stream(&body) {
            return Err(Error::Protocol("the server did not open an event stream".to_owned()));
        }
        Ok(body)
    }

    pub fn delete(&self, headers: &Headers, by: Instant) -> Result<(), Error> {
        let request = Request::builder().method(Method::DELETE).uri(self.endpoint.url.as_str());
        self.run(request.body(()), headers, by).map(drop)
    }

    fn run(
        &self,
        request: ureq::http::Result<Request<impl AsSendBody>>,
        headers: &Headers,
        deadline: Instant,
    ) -> Result<Response<Body>, Error> {
        let mut request = request.map_err(ureq::Error::Http)?;
        for (name, value) in &self.endpoint.headers {
            request.headers_mut().entry(name).or_insert_with(|| value.clone());
        }
        for (name, value) in headers {
            let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
                return Err(Error::Protocol("the server asks for a header that is not valid in HTTP".to_owned()));
            };
            request.headers_mut().insert(name, value);
        }
        let request = self.agent.configure_request(request).timeout_global(Some(time_left(deadline)?)).build();
        Ok(self.agent.run(request)?)
    }
}

pub fn is_event_stream(body: &Body) -> bool {
    body.mime_type().is_some_and(|kind| kind.trim().eq_ignore_ascii_case(EVENT_STREAM))
}

fn successful(response: Response<Body>, sent: &Headers, id: Option<&Value>) -> Result<Response<Body>, Error> {
    match response.status().as_u16() {
        200..=299 => Ok(response),
        300..=399 => {
            let location = response.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
            Err(Error::Redirected(location.and_then(|to| to.split(['?', '#']).next()).map(|to| format!("to {to}"))))
        }
        status @ (401 | 403) => Err(Error::Unauthorized(status)),
        status => {
            let body = Bounded::new(response.into_body().into_reader(), MAX_ERROR_BYTES).rest().unwrap_or_default();
            let reply = framing::messages(&body).pop().unwrap_or_default();
            // A rate limit or an outage is no verdict on the request, whatever its body says.
            let answers_request = matches!(status, 400 | 404 | 422) && id.is_some() && reply.get("id") == id;
            let error = RpcError::of(&reply);
            let is_unknown_method = error.as_ref().is_some_and(|error| error.code == METHOD_NOT_FOUND);
            let in_session = sent.iter().any(|(name, _)| name == SESSION_HEADER);
            Err(match error {
                _ if status == 404 && in_session && !is_unknown_method => Error::SessionEnded,
                Some(error) if answers_request => Error::Rejected(error),
                error => Error::Status(status, error),
            })
        }
    }
}
