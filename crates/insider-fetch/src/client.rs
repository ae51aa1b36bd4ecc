//! Makes one request at a time: paced, limited, retried, and cancellable.

use std::collections::BTreeMap;
use std::io::Read;
use std::net::IpAddr;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use tipoff_core::Stage;
use ureq::http::Uri;

use crate::reply::{Meaning, Reply};
use crate::{Error, FetchParams};

const ATTEMPTS: u32 = 4;
/// A service that asks for a longer wait is not asked again in this run.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A service is given up after so many requests in a row have failed.
const FAILURES_IN_A_ROW: u32 = 5;
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Service {
    Sec,
    French,
    Tiingo,
    Csrc,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Size {
    /// Only the start is wanted, which has a submission's header.
    Header,
    /// Likewise, with the form that comes before any exhibits.
    Filing,
    Page,
    Archive,
}

impl Size {
    fn bytes(self) -> u64 {
        match self {
            Self::Header => 256 << 10,
            Self::Filing => 4 << 20,
            Self::Page => 16 << 20,
            Self::Archive => 256 << 20,
        }
    }
}

pub(crate) struct Request {
    pub service: Service,
    pub origin: &'static str,
    pub path: String,
    pub size: Size,
}

impl Request {
    /// Where it is on the service itself, whatever the mirror.
    pub fn url(&self) -> String {
        format!("{}{}", self.origin, self.path)
    }
}

/// Why one request gave nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Miss {
    Absent,
    Failed(String),
}

impl std::fmt::Display for Miss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Absent => "the service does not have it",
            Self::Failed(reason) => reason,
        })
    }
}

pub(crate) struct Mirror {
    base: String,
    is_loopback: bool,
}

impl Mirror {
    pub fn of(params: &FetchParams) -> Result<Option<Self>, Error> {
        let Some(base) = &params.base_url else { return Ok(None) };
        // A URL may hold a password, so it is not repeated.
        let refuse = |need| Error::param("FetchParams::base_url", need, format_args!("another"));
        let uri = base.parse::<Uri>().ok().filter(|uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !base.contains(['?', '#', '@'])
        });
        let uri = uri.ok_or_else(|| refuse("an http or https URL with no query or password"))?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        if params.tiingo_key.is_some() && !is_loopback && uri.scheme_str() != Some("https") {
            return Err(refuse("https or on this machine, as the key to Tiingo goes there"));
        }
        Ok(Some(Self { base: base.trim_end_matches('/').into(), is_loopback }))
    }
}

#[derive(Default)]
struct State {
    last_start: Option<Instant>,
    /// How many times the service has asked for fewer requests.
    throttles: u32,
    failures: u32,
    closed: Option<String>,
}

pub(crate) struct Client<'a> {
    params: &'a FetchParams,
    agent: ureq::Agent,
    mirror: Option<Mirror>,
    states: BTreeMap<Service, State>,
    pub requests: usize,
}

impl<'a> Client<'a> {
    pub fn new(params: &'a FetchParams) -> Result<Self, Error> {
        let mirror = Mirror::of(params)?;

        let mut config = ureq::Agent::config_builder()
            .user_agent(params.contact.trim())
            .http_status_as_error(false)
            // They are followed here, where they are paced and kept to their host.
            .max_redirects(0);
        if mirror.as_ref().is_some_and(|mirror| mirror.is_loopback) {
            config = config.proxy(None);
        }
        Ok(Self {
            params,
            agent: config.build().into(),
            mirror,
            states: BTreeMap::new(),
            requests: 0,
        })
    }

    /// The body and what `accept` makes of it. `accept` refuses an error that came with status 200.
    pub fn get<T>(
        &mut self,
        request: &Request,
        stage: &Stage,
        accept: &dyn Fn(&[u8]) -> Result<T, String>,
    ) -> Result<Result<(T, Vec<u8>), Miss>, Error> {
        let service = request.service;
        if let Some(reason) = &self.state(service).closed {
            return Ok(Err(Miss::Failed(reason.clone())));
        }
        let base = self.mirror.as_ref().map_or(request.origin, |mirror| &mirror.base).to_owned();
        let (mut url, mut reason, mut was_throttled) =
            (format!("{base}{}", request.path), String::new(), false);
        let mut pause = Duration::ZERO;
        for attempt in 0..ATTEMPTS {
            wait(pause, stage)?;
            pause = Duration::from_millis(500 << attempt);
            let (meaning, body) = match self.send(request, &url, stage)? {
                Ok(reply) => (reply.meaning(service), reply.body),
                Err(meaning) => (meaning, Vec::new()),
            };
            reason = match meaning {
                Meaning::Content => match accept(&body) {
                    Ok(value) => return Ok(self.answered(service, Ok((value, body)))),
                    Err(problem) if service == Service::Tiingo => {
                        return self.failed(service, &problem);
                    }
                    Err(problem) => problem,
                },
                Meaning::Absent => return Ok(self.answered(service, Err(Miss::Absent))),
                Meaning::Redirect(target) => {
                    let Some(target) = within(&base, &target) else {
                        return self.failed(
                            service,
                            "it redirects to another host, which is not followed",
                        );
                    };
                    (url, pause) = (target, Duration::ZERO);
                    "it redirects too often".into()
                }
                Meaning::Throttled(asked) => {
                    // The SEC's block may look the same, and requests during it prolong it.
                    let is_last = attempt + 1 == ATTEMPTS || (asked.is_none() && was_throttled);
                    (pause, was_throttled) = (asked.unwrap_or(Duration::from_secs(5)), true);
                    self.state(service).throttles += 1;
                    if is_last || pause > LONGEST_WAIT {
                        let minutes = pause.as_secs().div_ceil(60).max(10);
                        let reason =
                            format!("too many requests; run this again in {minutes} minutes");
                        return self.close(service, &reason, Error::Blocked { minutes });
                    }
                    continue;
                }
                Meaning::Blocked => return Err(Error::Blocked { minutes: 10 }),
                Meaning::Undeclared => return Err(Error::Undeclared),
                Meaning::Passing(reason) => reason,
                Meaning::Refused(reason) => return self.failed(service, &reason),
                Meaning::Closed(reason) => {
                    return self.close(service, &reason, Error::Unreachable(reason.clone()));
                }
            };
        }
        self.failed(service, &reason)
    }

    fn state(&mut self, service: Service) -> &mut State {
        self.states.entry(service).or_default()
    }

    fn answered<T>(&mut self, service: Service, answer: T) -> T {
        self.state(service).failures = 0;
        answer
    }

    fn failed<T>(&mut self, service: Service, reason: &str) -> Result<Result<T, Miss>, Error> {
        self.state(service).failures += 1;
        match self.state(service).failures {
            FAILURES_IN_A_ROW.. => self.close(service, reason, Error::Unreachable(reason.into())),
            _ => Ok(Err(Miss::Failed(self.scrubbed(reason)))),
        }
    }

    /// Asks `service` for nothing more. Without the SEC there is no market, so that ends the run.
    fn close<T>(
        &mut self,
        service: Service,
        reason: &str,
        fatal: Error,
    ) -> Result<Result<T, Miss>, Error> {
        let reason = self.scrubbed(reason);
        self.state(service).closed = Some(reason.clone());
        if service == Service::Sec { Err(fatal) } else { Ok(Err(Miss::Failed(reason))) }
    }

    /// A service may quote the key that it refuses.
    fn scrubbed(&self, text: &str) -> String {
        self.params.tiingo_key.iter().fold(text.into(), |text, key| text.replace(&key.0, "[key]"))
    }

    /// Waits for the request's turn, and then for its reply while `stage` may cancel.
    fn send(
        &mut self,
        request: &Request,
        url: &str,
        stage: &Stage,
    ) -> Result<Result<Reply, Meaning>, Error> {
        let rate = self.params.rate / if request.service == Service::Sec { 1.0 } else { 4.0 };
        let state = self.state(request.service);
        let gap = Duration::from_secs_f64(1.25_f64.powi(state.throttles.min(8) as i32) / rate);
        wait(
            state.last_start.map_or(Duration::ZERO, |last| gap.saturating_sub(last.elapsed())),
            stage,
        )?;
        state.last_start = Some(Instant::now());
        self.requests += 1;

        let seconds =
            u64::from(self.params.timeout) * if request.size == Size::Archive { 20 } else { 1 };
        let config =
            self.agent.get(url).config().timeout_global(Some(Duration::from_secs(seconds)));
        let patience = Some(Duration::from_secs(self.params.timeout.into()));
        let mut call = config.timeout_connect(patience).timeout_recv_response(patience).build();
        match (request.service, &self.params.tiingo_key) {
            (Service::Tiingo, Some(key)) => {
                call = call.header("Authorization", format!("Token {}", key.0))
            }
            (Service::Csrc, _) => call = call.header("Referer", format!("{}/", request.origin)),
            _ => {}
        }
        let ((sender, receiver), size) = (channel(), request.size);
        let work = move || drop(sender.send(receive(call.call(), size)));
        if let Err(cause) = std::thread::Builder::new().spawn(work) {
            return Ok(Err(Meaning::Passing(cause.to_string())));
        }
        loop {
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => stage.advance(0)?,
                reply => {
                    return Ok(reply
                        .unwrap_or_else(|_| Err(Meaning::Refused("the reply is damaged".into()))));
                }
            }
        }
    }
}

fn receive(
    response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    size: Size,
) -> Result<Reply, Meaning> {
    let response = response.map_err(|cause| Meaning::Passing(cause.to_string()))?;
    let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let (status, retry_after, location) =
        (response.status().as_u16(), header("retry-after"), header("location"));
    // The limit is on what the body unpacks to.
    let (mut body, limit) = (Vec::new(), size.bytes());
    let read = response.into_body().into_reader().take(limit + 1).read_to_end(&mut body);
    read.map_err(|cause| Meaning::Passing(format!("the reply broke off: {cause}")))?;
    if body.len() as u64 > limit && !matches!(size, Size::Header | Size::Filing) {
        return Err(Meaning::Refused(format!(
            "the reply is over the limit of {} MiB",
            limit >> 20
        )));
    }
    Ok(Reply { status, retry_after, location, body })
}

/// The URL that a redirect names, if it is on the host of `base`.
fn within(base: &str, target: &str) -> Option<String> {
    let base: Uri = base.parse().ok()?;
    let origin = format!("{}://{}", base.scheme_str()?, base.authority()?);
    let path = target.strip_prefix(&origin).unwrap_or(target);
    (path.starts_with('/') && !path.starts_with("//")).then(|| format!("{origin}{path}"))
}

fn wait(time: Duration, stage: &Stage) -> Result<(), Error> {
    let start = Instant::now();
    loop {
        stage.advance(0)?;
        match time.checked_sub(start.elapsed()) {
            Some(left) if !left.is_zero() => std::thread::sleep(left.min(POLL)),
            _ => return Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_redirect_stays_on_its_host() {
        let within = |target| super::within("https://a.example/mirror", target);
        assert_eq!(within("/x").as_deref(), Some("https://a.example/x"));
        assert_eq!(within("https://a.example/y").as_deref(), Some("https://a.example/y"));
        for other in [
            "//b.example/x",
            "https://a.example.b.example/",
            "https://a.example@b.example/",
            "http://a.example/",
        ] {
            assert_eq!(within(other), None, "{other}");
        }
    }
}
