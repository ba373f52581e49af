use super::*;
use crate::detect::secrets::{Evidence, hits};
use crate::testing::random;

fn found(text: &str) -> Vec<(&str, Evidence)> {
    hits(None, text, false).into_iter().map(|hit| (&text[hit.range], hit.evidence)).collect()
}

#[test]
fn a_password_is_found_and_hidden_however_it_is_spelled() {
    for lead in ["", "Oak", "4711", "98765432"] {
        for mark in ["/", "#", "?", "@", "@x/", "@7#", "/x@", "?x=", "'", "\"", "\\", " ", ";", ":"] {
            for host in ["a.example.com", "example.com:8443", "10.0.0.5", "db:5432", "db"] {
                let password = format!("{lead}{mark}Maple-Autumn58");
                let url = format!("https://me:{password}@{host}/mcp");
                assert_eq!(redacted(&url), format!("https://{host}/mcp"), "{url}");
                assert_eq!(found(&url), [(password.as_str(), Evidence::UserInfo)], "{url}");
            }
        }
    }
    let token = format!("{}/{}", random(12), random(12));
    assert_eq!(redacted(&format!("https://{token}@a.example.com/mcp")), "https://a.example.com/mcp");
}

#[test]
fn a_path_cannot_pass_for_the_host() {
    for text in ["https://jo.doe:4711/Maple58@a.example.com/mcp", "https://me:Oak@jo.doe/Maple58@a.example.com/mcp"] {
        assert_eq!(parse(text).unwrap().host, "jo.doe");
        assert_eq!(redacted(text), "https://****");
        assert!(matches!(found(text)[..], [(password, Evidence::UserInfo)] if password.ends_with("/Maple58")));
    }
    assert_eq!(parse("http://0xcb007101:80/X@localhost/").unwrap().host, "0xcb007101");
}

#[test]
fn an_ordinary_url_shows_as_it_is_written() {
    for url in [
        "https://a.example.com",
        "https://a.example.com:8443/v1/mcp/",
        "http://[::1]:3000/@team/notes@1.2.0",
        "http://registry:4873/@team/notes",
        "http://registry:4873/notes@1.2.0",
        "http://localhost:PORT/mcp",
        "https://example.com:8443/users/jo@example.org/mcp",
        "git+https://example.com:8443/Team/tool.git@v1.2.x",
        "git+http://forge:3000/Team/tool@main",
        "file:///C:/Tools/logo@large.png",
        "https://${HOST:-localhost}:${PORT:-8080}/${BASE:-api/v1}/mcp",
        "https://${HOST:-${FALLBACK}}/${env:STAGE}/${input:api-key}/${{ vars.NAME }}/${TOKEN}",
    ] {
        assert_eq!(redacted(url), url);
        assert_eq!(found(url), [], "{url}");
    }
    assert_eq!(redacted("git+ssh://git@example.com:team/tool.git@main"), "git+ssh://example.com:team/tool.git@main");
    assert_eq!(redacted("http://notes:8080/mcp?user=Jo@example.com"), "http://notes:8080/mcp");
}

#[test]
fn defaults_and_parameters_show_only_if_they_are_plain() {
    for (url, shown) in [
        ("https://${HOST:-me:§@a.example.com}/mcp", "https://${HOST:-****}/mcp"),
        ("https://${A:-${B:-me:§@a.example.com}}/mcp", "https://${A:-****}}/mcp"),
        ("https://a.example.com/mcp${QUERY:-?key=§}", "https://a.example.com/mcp${QUERY:-****}"),
        ("https://a.example.com/mcp${QUERY:-?key=}§/§", "https://a.example.com/mcp${QUERY:-****}"),
        ("https://a.example.com/${TOKEN:-§}/mcp", "https://a.example.com/${TOKEN:-****}/mcp"),
        ("https://a.example.com/${TOKEN-§}/${env:TOKEN:-§}", "https://a.example.com/****/****"),
        ("https://a.example.com/${{ secrets.KEY || '§' }}", "https://a.example.com/****"),
        ("https://a.example.com/mcp;key=§/§", "https://a.example.com/mcp"),
        ("https://a.example.com/token=§/mcp", "https://a.example.com/****/mcp"),
        ("sqlserver://db:1433;password=a/§", "sqlserver://db:1433"),
    ] {
        assert_eq!(redacted(&url.replace('§', "Maple-Autumn58")), shown);
    }
    assert_eq!(
        redacted(&format!("https://a.example.com/${{ID:-{}}}", random(20))),
        "https://a.example.com/${ID:-****}"
    );
}
