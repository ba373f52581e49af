use super::flows::{Judgement, report, says};
use crate::check::rules::{Check, Rule};
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard};
use crate::support::severity::Severity::{High, Low};

pub static RULE: Rule = Rule {
    code: "I03",
    name: "request-forgery",
    summary: "A tool's argument decides which host an HTTP request goes to.",
    why: "A model fills in the argument, and any text that the model has read can steer it. That text can then \
          reach internal services, or have the request and its credentials sent to a host of its own.",
    levels: &[
        (High, "Nothing tests the host on the way."),
        (Low, "The host is tested on the way, or fetching any URL is the tool's stated job."),
    ],
    fix: "Fix the host in the code, or compare it with an allow list before the request.",
    silent: "A value that only fills the path or query of a fixed host. It needs `--source`.",
    cwe: 918,
    owasp: 5,
    checks: &[Check::Project(|project, sink| report(&JUDGEMENT, project, sink))],
};

static JUDGEMENT: Judgement = Judgement {
    hazard: Hazard::Host,
    severity: High,
    target: "the host of an HTTP request",
    stated_job: (fetches_any_url, "Refuse private and loopback addresses, also after a redirect."),
};

fn fetches_any_url(tool: &Tool, flow: &Flow) -> bool {
    const VERBS: &str = "fetch fetches scrape crawl browse download retrieve read get load request extract convert";
    let about = format!("{} {}", tool.name, tool.description());
    let is_named_so = says(&tool.name, "fetch scrape crawl browse download curl http url webpage");
    let is_described_so = says(&about, VERBS) && says(&about, "url uri link web webpage website page http");
    flow.leads && (is_named_so || is_described_so)
}

#[cfg(test)]
mod tests {
    use super::super::flows::on_python;
    use super::*;

    fn judge(body: &str) -> Vec<crate::support::severity::Severity> {
        on_python("I03", "status(site: str)", "Shows the state of a shop.", body)
    }

    #[test]
    fn an_argument_in_the_host_is_high() {
        assert_eq!(judge("httpx.get(f'https://{site}/status')"), [High]);
        assert_eq!(
            judge("if not site.startswith('https://'): return\nwith httpx.Client() as c: c.post(url=site)"),
            [High]
        );
    }

    #[test]
    fn a_check_or_the_stated_job_is_low() {
        assert_eq!(judge("if site not in SHOPS: raise Bad\nhttpx.get(f'https://{site}/status')"), [Low]);
        assert_eq!(on_python("I03", "fetch(url: str)", "Fetches a web page.", "httpx.get(url)"), [Low]);
    }

    #[test]
    fn a_fixed_host_is_silent() {
        assert_eq!(judge("httpx.get(f'https://api.example.com/shops/{site}')"), []);
        assert_eq!(judge("httpx.get(f'{BASE}{site}')"), []);
        assert_eq!(judge("httpx.Client(base_url=BASE).get(site)"), []);
    }
}
