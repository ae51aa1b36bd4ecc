//! What a reply means.

use std::time::Duration;

use crate::client::Service;

pub(crate) struct Reply {
    pub status: u16,
    pub retry_after: Option<String>,
    pub location: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Meaning {
    /// It may be what was asked for.
    Content,
    Redirect(String),
    Absent,
    /// Too many requests, with the wait that the service asks for.
    Throttled(Option<Duration>),
    Blocked,
    Undeclared,
    /// It may work in a moment.
    Passing(String),
    /// This request will not work.
    Refused(String),
    /// No request to the service will.
    Closed(String),
}

impl Reply {
    pub fn meaning(&self, service: Service) -> Meaning {
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(8192)]).to_lowercase();
        let says = |words: &[&str]| words.iter().any(|words| start.contains(words));
        let is_page =
            start.trim_start().starts_with("<!doctype") || start.trim_start().starts_with("<html");
        let is_error = self.status >= 400;
        let wait = self.retry_after.as_deref().and_then(wait);
        match (service, self.status) {
            (_, 429) | (_, 403 | 503) if wait.is_some() => Meaning::Throttled(wait),
            (Service::Sec, _)
                if (is_error || is_page) && says(&["request rate threshold exceeded"]) =>
            {
                Meaning::Blocked
            }
            (Service::Sec, _) if (is_error || is_page) && says(&["undeclared automated tool"]) => {
                Meaning::Undeclared
            }
            (Service::Sec, 403) if says(&["<code>accessdenied</code>"]) => Meaning::Absent,
            (_, 404 | 410) => Meaning::Absent,
            (Service::Tiingo, 401 | 403 | 429) => Meaning::Closed(self.described()),
            // Its errors may come with status 200, as text or as JSON.
            (Service::Tiingo, 200)
                if start.trim_start_matches('"').starts_with("error") || says(&["\"detail\""]) =>
            {
                if says(&["not found"]) {
                    Meaning::Absent
                } else if says(&["allocation", "limit", "quota", "token", "credential"]) {
                    Meaning::Closed(self.described())
                } else {
                    Meaning::Refused(self.described())
                }
            }
            (_, 200) => Meaning::Content,
            (_, 429) => Meaning::Throttled(None),
            (_, 301..=303 | 307 | 308) => {
                Meaning::Redirect(self.location.clone().unwrap_or_default())
            }
            (_, 408 | 500..=599) => Meaning::Passing(self.described()),
            _ => Meaning::Refused(self.described()),
        }
    }

    /// The status, and the service's own words unless they are a page.
    fn described(&self) -> String {
        match str::from_utf8(&self.body).map(str::trim) {
            Ok(text) if (1..400).contains(&text.len()) && !text.starts_with('<') => {
                format!("status {}: {}", self.status, text.replace(char::is_control, " "))
            }
            _ => format!("status {}", self.status),
        }
    }
}

/// `Retry-After` is a number of seconds or a date.
fn wait(header: &str) -> Option<Duration> {
    let until = || {
        let moment = jiff::fmt::rfc2822::parse(header).ok()?.timestamp();
        Some(jiff::Timestamp::now().duration_until(moment).try_into().unwrap_or_default())
    };
    header.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(service: Service, status: u16, retry_after: Option<&str>, body: &str) -> Meaning {
        Reply {
            status,
            retry_after: retry_after.map(String::from),
            location: None,
            body: body.into(),
        }
        .meaning(service)
    }

    #[test]
    fn a_403_has_three_meanings_and_a_200_may_be_an_error() {
        let sec = |status, body| meaning(Service::Sec, status, None, body);
        assert_eq!(
            sec(403, "<html>Your Request Originates from an Undeclared Automated Tool"),
            Meaning::Undeclared
        );
        assert_eq!(sec(403, "<html>Request Rate Threshold Exceeded"), Meaning::Blocked);
        assert_eq!(sec(403, "<Error><Code>AccessDenied</Code></Error>"), Meaning::Absent);
        assert_eq!(sec(200, "<!DOCTYPE html>Request Rate Threshold Exceeded"), Meaning::Blocked);
        assert_eq!(sec(200, "<SEC-DOCUMENT>Request Rate Threshold Exceeded"), Meaning::Content);
        let tiingo = |body| meaning(Service::Tiingo, 200, None, body);
        assert_eq!(tiingo("Error: Ticker 'X' not found"), Meaning::Absent);
        assert!(matches!(tiingo("Error: over your hourly request allocation"), Meaning::Closed(_)));
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |header| meaning(Service::Sec, 429, Some(header), "");
        assert_eq!(wait("7"), Meaning::Throttled(Some(Duration::from_secs(7))));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Meaning::Throttled(Some(Duration::ZERO)));
        assert_eq!(wait("soon"), Meaning::Throttled(None));
    }
}
