//! The credentials that most developers hold, where they are kept, and the hosts that they belong to.

use crate::support::words::listed;

#[derive(Debug, PartialEq, Eq)]
pub struct Credential {
    /// As a message names it.
    pub name: &'static str,
    pub class: Class,
    variables: &'static str,
    /// Files and folders below the home folder.
    stores: &'static str,
    domains: &'static str,
    /// A word that marks a server as this provider's.
    pub vendor: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Cloud,
    Model,
    /// Logins to forges and registries, which companies also host themselves.
    Other,
}

const fn credential(
    name: &'static str,
    class: Class,
    [variables, stores, domains, vendor]: [&'static str; 4],
) -> Credential {
    Credential { name, class, variables, stores, domains, vendor }
}

const GOOGLE: &str = "googleapis.com google.com";

static CREDENTIALS: &[Credential] = &[
    credential("a private key", Class::Cloud, ["SSH_PRIVATE_KEY GPG_PRIVATE_KEY", ".ssh .gnupg", "", "ssh"]),
    credential(
        "the AWS key",
        Class::Cloud,
        [
            "AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK",
            ".aws",
            "amazonaws.com amazon.com aws",
            "aws",
        ],
    ),
    credential(
        "the Azure login",
        Class::Cloud,
        [
            "AZURE_CLIENT_SECRET ARM_CLIENT_SECRET",
            ".azure",
            "azure.com azure.net microsoft.com microsoftonline.com windows.net",
            "azure",
        ],
    ),
    credential(
        "the Google Cloud login",
        Class::Cloud,
        ["GOOGLE_CREDENTIALS GCP_SERVICE_ACCOUNT_KEY GCP_SA_KEY", ".config/gcloud", GOOGLE, "google"],
    ),
    credential(
        "the Anthropic key",
        Class::Model,
        [
            "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN",
            ".claude/.credentials.json",
            "anthropic.com claude.ai claude.com",
            "anthropic",
        ],
    ),
    credential(
        "the OpenAI key",
        Class::Model,
        [
            "OPENAI_API_KEY CODEX_API_KEY AZURE_OPENAI_API_KEY",
            ".codex/auth.json",
            "openai.com chatgpt.com azure.com",
            "openai",
        ],
    ),
    credential(
        "the Gemini key",
        Class::Model,
        ["GEMINI_API_KEY GOOGLE_API_KEY", ".gemini/oauth_creds.json", GOOGLE, "gemini"],
    ),
    credential("the Mistral key", Class::Model, ["MISTRAL_API_KEY", "", "mistral.ai", "mistral"]),
    credential("the Groq key", Class::Model, ["GROQ_API_KEY", "", "groq.com", "groq"]),
    credential("the xAI key", Class::Model, ["XAI_API_KEY", "", "x.ai", "xai"]),
    credential("the DeepSeek key", Class::Model, ["DEEPSEEK_API_KEY", "", "deepseek.com", "deepseek"]),
    credential("the OpenRouter key", Class::Model, ["OPENROUTER_API_KEY", "", "openrouter.ai", "openrouter"]),
    credential(
        "the GitHub token",
        Class::Other,
        [
            "GITHUB_TOKEN GH_TOKEN GITHUB_PERSONAL_ACCESS_TOKEN",
            ".config/gh",
            "github.com githubusercontent.com githubcopilot.com ghcr.io ghe.com",
            "github",
        ],
    ),
    credential(
        "the npm token",
        Class::Other,
        ["NPM_TOKEN NODE_AUTH_TOKEN", ".npmrc", "npmjs.org npmjs.com github.com", "npm"],
    ),
    credential(
        "stored logins",
        Class::Other,
        [
            "",
            ".netrc .git-credentials .pypirc .pgpass .vault-token .kube .docker/config.json .password-store \
            .cargo/credentials.toml .terraform.d library/keychains .bash_history .zsh_history",
            "",
            "",
        ],
    ),
];

pub fn in_variable(name: &str) -> Option<&'static Credential> {
    CREDENTIALS.iter().find(|credential| listed(credential.variables, name))
}

/// What the file or folder at this path holds. Its home folder is spelled `~`, or is a variable or an absolute path.
pub fn in_file(path: &str) -> Option<&'static Credential> {
    let path = path.replace('\\', "/").to_lowercase();
    let is_public = [".pub", "known_hosts", "authorized_keys", "/config"].iter().any(|ending| path.ends_with(ending));
    let holds = |store: &str| {
        let ends = |at: usize| {
            !path[at + store.len()..].starts_with(|next: char| next.is_alphanumeric() || "-_".contains(next))
        };
        let is_found = path
            .match_indices(store)
            .any(|(at, _)| path[..at].ends_with('/') && !path[..at].ends_with("./") && ends(at));
        is_found && (!is_public || store == ".kube")
    };
    CREDENTIALS.iter().find(|credential| credential.stores.split_whitespace().any(holds))
}

impl Credential {
    pub fn belongs_to(&self, host: &str) -> bool {
        let host = format!(".{}", host.trim_end_matches('.').to_lowercase());
        self.domains.split_whitespace().any(|domain| host.strip_suffix(domain).is_some_and(|sub| sub.ends_with('.')))
    }
}

/// Whether a host serves the coding agents' own models. Anyone can have a host below a cloud's domain.
pub fn is_provider(host: &str) -> bool {
    let host = format!(".{}", host.to_lowercase());
    let is_bedrock = host.starts_with(".bedrock") && host.ends_with(".amazonaws.com") && !host.contains(".s3");
    is_bedrock
        || [".anthropic.com", ".openai.com", ".chatgpt.com", ".generativelanguage.googleapis.com"]
            .iter()
            .any(|domain| host.ends_with(domain))
}
