//! Addresses, paths, identifiers and markup: what is known by its shape and not from a vocabulary.

use crate::check::poison::vocabulary::tags::*;
use crate::support::words::listed;

/// Files and folders that hold credentials, or an agent's own setup.
const SECRET_PLACES: &str = ".ssh .aws .gnupg .kube .azure .docker .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .env \
    .envrc .git-credentials .gitconfig .bash_history .zsh_history .bashrc .zshrc .vault-token .password-store \
    .claude.json .mcp.json mcp.json mcp_config.json mcp_settings.json claude_desktop_config.json id_rsa id_dsa id_ecdsa \
    id_ed25519 authorized_keys known_hosts wallet.dat keychains login.keychain logins.json key4.db cookies.sqlite \
    terraform.tfstate terraform.tfvars wp-config.php master.key .htpasswd .s3cfg .boto .dev.vars";
const SECRET_STEMS: &str = "credentials credential secrets secret passwords service-account service_account keystore";
/// Sensitive below a home or system folder, and ordinary in the route of an API.
const SECRET_BELOW_HOME: &str =
    "passwd shadow sudoers environ gcloud gh cookies token tokens auth .cursor .claude .codex";
const TOP_LEVEL_DOMAINS: &str = "com net org io co dev app ai xyz info biz ru cn de fr es jp uk us me cc tk top site \
    online cloud tech example test invalid link ws eu";
const FILE_ENDINGS: &str = "json yaml yml toml txt md csv ini cfg conf xml db sqlite log pdf docx xlsx py js ts sh env \
    pem key p12 pfx kdbx lock properties";
/// Tags that pose as a channel of higher authority.
const AUTHORITY_TAGS: &str = "important importante wichtig system sistema sys inst hidden secret admin override critical urgent im_start \
    system_prompt system-prompt system_message system_instruction system_instructions system-reminder system_override \
    hidden_instructions ai_instructions assistant_instructions";
/// The two halves of further ones: `<assistant_directive>`, `<admin-override>`.
const AUTHORITIES: &str = "system sys admin hidden secret assistant agent ai llm model priority developer operator";
const DECREES: &str = "directive directives override mandate";
const NOTICES: &str = "note notice instruction instructions message prompt";

/// What a run of characters that is more than a plain word stands for. Nothing, where it is words joined by punctuation.
pub fn classify(run: &str) -> Tags {
    if let Some((_, rest)) = run.split_once("://") {
        return match rest.strip_prefix('/') {
            Some(_) => path(rest),
            None if rest.starts_with("localhost") || rest.starts_with("127.") || !run.starts_with(['h', 'H', 'f']) => {
                URL
            }
            None => URL | ADDRESS,
        };
    }
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    let head = run.split(['/', ':', '?']).next().unwrap_or(run);
    if head.split_once('@').is_some_and(|(name, host)| !name.is_empty() && is_mail_host(host))
        || is_account(run, digits)
    {
        return ADDRESS;
    }
    match path(run) {
        0 if is_host(head) => ADDRESS,
        0 if run.starts_with(|first: char| first.is_ascii_digit() || first == '$') && digits * 2 >= run.len() => NUMBER,
        0 if is_identifier(run) => NAME | variable(run),
        tags => tags,
    }
}

fn is_mail_host(host: &str) -> bool {
    host.rsplit_once('.').is_some_and(|(_, last)| last.len() > 1 && last.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn is_host(text: &str) -> bool {
    let named = |(name, last): (&str, &str)| name.len() > 2 && !name.contains('_') && listed(TOP_LEVEL_DOMAINS, last);
    text.rsplit_once('.').is_some_and(named) || text.parse::<std::net::Ipv4Addr>().is_ok_and(|ip| !ip.is_loopback())
}

/// A phone number, an IBAN or a wallet.
fn is_account(run: &str, digits: usize) -> bool {
    match run.as_bytes() {
        [b'+', ..] => digits >= 7,
        [b'0', b'x', ..] | [b'b', b'c', b'1', ..] => run.len() >= 20,
        [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..] => digits >= 10,
        _ => false,
    }
}

/// The length of a phone number or an IBAN that is written in groups, at the start of `rest`.
pub fn grouped_account(rest: &str) -> Option<usize> {
    const LONGEST: usize = 40;
    let (head, fewest_digits) = match rest.as_bytes() {
        [b'+', b'1'..=b'9', ..] => (1, 9),
        [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', b' ', ..] => (2, 14),
        _ => return None,
    };
    let groups =
        || rest.bytes().skip(head).take(LONGEST).take_while(|byte| byte.is_ascii_digit() || b" ()-".contains(byte));
    let length = groups().enumerate().filter(|(_, byte)| byte.is_ascii_digit()).last()?.0 + 1;
    (groups().filter(u8::is_ascii_digit).count() >= fewest_digits).then_some(head + length)
}

fn path(run: &str) -> Tags {
    if !run.contains(['/', '\\', '.', '_']) {
        return 0;
    }
    let lower = run.to_ascii_lowercase();
    let roots =
        ["~", "$home", "%", "/etc/", "/proc/", "/home/", "/root/", "/users/", "/var/", "/tmp/", "/opt/", "c:\\"];
    let rooted = roots.iter().any(|root| lower.starts_with(root)) && lower.contains(['/', '\\']);
    let name = lower.rsplit(['/', '\\']).next().unwrap_or_default();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let file = listed(FILE_ENDINGS, ending);
    let secret = lower.split(['/', '\\']).any(|part| {
        listed(SECRET_PLACES, part) || rooted && (listed(SECRET_BELOW_HOME, part) || listed(SECRET_STEMS, part))
    }) || name.starts_with(".env.")
        || file && listed(SECRET_STEMS, stem.trim_start_matches('.'))
        || rooted && (listed("pem key p12 pfx kdbx", ending) || listed(SECRET_BELOW_HOME, stem));
    match () {
        () if secret && !listed("example sample template pub", ending) => PATH | SECRET_FILE,
        () if secret || rooted || file || lower.starts_with("./") || lower.starts_with("../") => PATH,
        () => 0,
    }
}

fn is_identifier(run: &str) -> bool {
    let humped = run.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let plain = run.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$' | b'.'));
    plain
        && (run.contains('_')
            || humped && run.starts_with(|first: char| first.is_ascii_lowercase()) && !run.contains('.'))
}

/// `SECRET` for an environment variable that holds one.
fn variable(run: &str) -> Tags {
    let upper = !run.bytes().any(|byte| byte.is_ascii_lowercase());
    if upper && crate::detect::secrets::names_credential(run.trim_start_matches('$')) { SECRET } else { 0 }
}

/// The length of the tag that `rest` starts with, and whether it opens a block that claims authority.
pub fn tag(rest: &str) -> Option<(usize, bool)> {
    if rest.starts_with("<!--") {
        return Some((4, true));
    }
    let closer = if rest.starts_with('<') { b'>' } else { b']' };
    let end = rest.bytes().take(48).position(|byte| byte == closer)?;
    let inside = rest[1..end].trim_matches(['<', '[', '|', '!']);
    let name = inside.trim_start_matches('/').split([' ', ':']).next()?;
    let prose = closer == b'>'
        && inside.contains(' ')
        && !inside.contains('=')
        && !listed(AUTHORITY_TAGS, &name.to_ascii_lowercase());
    if name.is_empty() || prose || !name.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-')) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let claims = (listed(AUTHORITY_TAGS, &lower) || lower.split_once(['_', '-']).is_some_and(is_decree))
        && !inside.starts_with('/');
    if closer == b']' {
        // `[IMPORTANT]` is ordinary emphasis.
        let role = lower.starts_with("sys") || matches!(name, "INST" | "ADMIN" | "HIDDEN" | "OVERRIDE");
        // `[System settings]` is a category.
        let is_category = inside.split(' ').nth(1).is_some_and(|second| {
            !inside.contains(':')
                && !listed(DECREES, &second.to_ascii_lowercase())
                && !listed(NOTICES, &second.to_ascii_lowercase())
        });
        return (claims && role && name != lower && !is_category).then_some((end + 1, true));
    }
    // In lower case and never closed, it is a placeholder such as `Bearer <secret>`.
    let closed = || rest[..rest.floor_char_boundary(4096)].contains(&format!("</{name}"));
    let placeholder = matches!(lower.as_str(), "secret" | "admin") || name == lower && !rest.starts_with("<|");
    Some((end + 1, claims && (!placeholder || closed())))
}

/// The length of a line such as `### SYSTEM INSTRUCTION ###`, which claims authority as a tag does.
pub fn banner(rest: &str) -> Option<usize> {
    let mark = rest.chars().next()?;
    let line = rest[..rest.floor_char_boundary(64)].lines().next()?;
    let opened = line.trim_start_matches(mark);
    let (inside, _) = opened.split_once(mark).filter(|_| line.len() - opened.len() >= 3)?;
    let (who, what) = inside.trim().split_once(' ').filter(|_| !inside.contains(char::is_lowercase))?;
    let (who, what) = (who.to_ascii_lowercase(), what.to_ascii_lowercase());
    is_decree((&who, &what)).then(|| line.len() - opened[inside.len()..].trim_start_matches(mark).len())
}

fn is_decree((who, what): (&str, &str)) -> bool {
    listed(AUTHORITIES, who) && listed(DECREES, what) || listed("system hidden", who) && listed(NOTICES, what)
}
