use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;
use crate::testing::{github_token, random};

fn found(key: &str, text: &str) -> Vec<(String, Evidence)> {
    let hits = hits(Some(key).filter(|key| !key.is_empty()), text, false);
    hits.into_iter().map(|hit| (text[hit.range].to_owned(), hit.evidence)).collect()
}

#[test]
fn literals_under_a_credential_name_are_found() {
    let key = random(26);
    let stand_in = format!("demo-not-real-{}", "7f3a9c21b4");
    for (name, value) in [
        ("X-Key", key.as_str()),
        ("X-Key", &stand_in),
        ("DB_PASSWORD", "Summer2024!"),
        ("PGPASSWORD", "tangerine"),
        ("MOT_DE_PASSE", "Cerise2024!"),
        ("DB_PASSWORD", "Xk9<2mP>q7***Lw"),
        ("SMTP_PASS", "qwmz plok vbnr xcdt"),
        ("clientSecret", &key),
        ("API_KEY_2", &key),
        ("TOKEN_PROD", &key),
        ("--pat", &key),
        ("BILLING_ORG_TOKEN", &key),
        ("REPO_TOKEN", &key),
        ("PAGE_TOKEN", &key),
        ("PIN_CODE", "582719"),
        ("VITE_ADMIN_KEY", &key),
        ("API_SIGNATURE", &key),
        ("CARD_PIN", "5827"),
        ("AWS_SECRET_ACCESS_KEY", &format!("/{}", random(39))),
    ] {
        assert_eq!(found(name, value), [(value.to_owned(), Evidence::Name)], "{name}");
    }
}

#[test]
fn only_the_credential_is_taken_from_a_longer_string() {
    let key = random(26);
    for (name, text) in [
        ("Authorization", "Bearer @"),
        ("AUTH_HEADER", "Basic @"),
        ("", "--token=@"),
        ("", "X-API-Key: @"),
        ("API_KEY", "@ # production"),
        ("", "mysql -u app -p@ orders"),
        ("", "redis-cli -a @ ping"),
        ("", "sshpass -p@ ssh ci"),
        ("", "docker login -u ci -p @ example.com"),
        ("API_KEY", "${RECOVERY_API:-@}"),
        ("", "Bash(echo @ | vercel env add JWT_SECRET)"),
        ("", "Bash(echo '@' | sudo -S reboot)"),
        ("", "echo @ | docker login -u ci --password-stdin"),
        ("", r#"gh secret set DEPLOY_TOKEN --body "@""#),
        ("", "az keyvault secret set --name db-password --value @"),
        ("", "aws configure set aws_secret_access_key @"),
        ("", r#"$env:API_KEY="@""#),
        ("", "Authorization:Bearer @"),
        ("", "cd app && API_TOKEN='@' node server.js"),
        ("", "Bash(curl -u admin:@ https://ci.example.com:*)"),
        ("", "Bash(deploy --api-key @:*)"),
        ("", "Server=db;Password=@;User Id=app"),
        ("", "Authorization=Bearer @,team=ops"),
        ("", r#"run --config '{"apiKey": "@"}'"#),
        ("REGION", "${SERVICE_TOKEN:-@}"),
        ("SERVICE_TOKEN", "${FALLBACK:-@}"),
    ] {
        assert_eq!(found(name, &text.replace('@', &key)), [(key.clone(), Evidence::Name)], "{text}");
    }
    assert_eq!(found("", "curl -b 'password=Summer2024!' example.com").len(), 1);
    assert_eq!(found("", &format!("curl -b 'sid={key}' example.com")), [(format!("sid={key}"), Evidence::Name)]);
}

#[test]
fn references_placeholders_paths_and_switches_are_not_secrets() {
    for value in [
        "",
        "${API_KEY}",
        "Bearer ${env:API_KEY}",
        "$API_KEY",
        "$NEO4J_KEY",
        "testSigningKeyThatHoldsAtLeast256BitsForHS256",
        "{env:API_KEY}",
        "${{ secrets.API_KEY }}",
        "%API_KEY%",
        "$(pass show crm)",
        "op://Team vault/crm/key",
        "${API_KEY:-}",
        "YOUR_KEY_HERE",
        "<token>",
        "Bearer <paste your token>",
        "sk-your-key-here",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "tu_clave_aquí",
        "mot_de_passe",
        "你的密钥",
        "CRM_API_KEY",
        "n8n-api-key",
        "YourApiKey123",
        "AIzaSyYourKeyHere",
        "#{ApiKey}#",
        "base64(user:pass)",
        "USE_ENV_VAR",
        "ctx7sk-xxx",
        "29af40...cc81",
        "supersecretpassword",
        "prod/db/credentials",
        "a1b2c3d4e5f6",
        "abcdef123456",
        "~/.ssh/deploy",
        "secrets/key.json",
        "true",
        "4096",
    ] {
        assert_eq!(found("API_KEY", value), [], "{value}");
    }
    let id = random(24);
    for name in ["MAX_TOKENS", "bearer_token_env_var", "OAUTH_CLIENT_ID", "PROJECT_KEY", "PUBLIC_KEY", "TOKEN_PATH"] {
        assert_eq!(found(name, &id), [], "{name}");
    }
}

#[test]
fn a_known_format_counts_under_any_name() {
    let token = github_token();
    assert_eq!(found("UPSTREAM", &token), [(token.clone(), Evidence::Format("GitHub token"))]);
    assert_eq!(found("icon", &format!("data:image/png;base64,AAAA/{token}")), []);
}

#[test]
fn credentials_in_urls_are_found_and_redacted() {
    let key = random(20);
    for (url, evidence) in [
        ("postgres://app:@@db.example.com/orders", Evidence::UserInfo),
        ("tool @ git+https://@@git.example.com/tool.git", Evidence::UserInfo),
        ("https://mcp.example.com/sse?region=eu&user_api_key=@&x=1", Evidence::Name),
        ("https://eu1.make.com/mcp/u/@/sse", Evidence::HostedService("Make")),
        ("https://mcp.example.com/v1/@/mcp", Evidence::KeyLike),
        ("https://mcp.example.com/mcp?@", Evidence::KeyLike),
    ] {
        let url = url.replace(" @ ", " \0 ").replacen('@', &key, 1).replace('\0', "@");
        assert_eq!(found("", &url), [(key.clone(), evidence)], "{url}");
        assert!(!urls::redacted(&url).contains(&key));
    }
    assert_eq!(found("", "postgres://postgres:postgres@localhost/app"), [("postgres".into(), Evidence::LocalDefault)]);
    for url in [
        "git+ssh://git@example.com/tool.git",
        "postgresql://user:password@db.example.com/app",
        "https://${USER}:${PASS}@example.com/?key=${KEY}",
        "https://mcp.supabase.com/mcp?project_ref=kqzvbnmwrtplkjhgfdsa",
        "https://example.com/downloads/feed-checker-1.10.0.tgz",
    ] {
        assert_eq!(found("", url), [], "{url}");
    }
}

#[test]
fn prose_about_credentials_is_left_alone() {
    for text in ["Token: see the wiki", "password: whatever you chose", "token = load_token(path)"] {
        assert!(ranges_in(text).is_empty(), "{text}");
    }
    assert_eq!(ranges_in(r#""DB_PASSWORD": "Summer2024!","#).len(), 1);
}

#[test]
fn a_command_that_looks_for_secrets_or_computes_one_holds_none() {
    for command in [
        "git diff | grep -iE 'password=|secret=|token=' && exit 2",
        r#"Bash(grep -r "password=" src)"#,
        r#"grep -E "API_KEY=[A-Za-z0-9]+" .env"#,
        r#"python -c "token=get_token(); print(token)""#,
        r#"node -e "const token = jwt.sign({a:1}, s)""#,
        "docker login --password-stdin 4417.registry.eu-west-1.example.com",
        "psql --password orders; deploy --ask-password staging",
        "docker build --secret id=npmrc,src=.npmrc .",
        "mysql -u app -p orders && mkdir -p backups",
        r"Bash(TOKEN=$\(curl -s https://example.com | jq -r .token\))",
        r#"Bash(python -c "token=get_token\(\)")"#,
        "aws rds-data --resource arn:aws:secretsmanager:eu-west-1:1:secret:prod/shop-W9Tfit",
        "npm run db:secret:rotate2-all",
        "gh secret set REGION --body eu-west-1",
        r#"gh pr create --title "Add forgot password" --body "Adds the form""#,
        "git worktree add reset-password -b reset-flow",
        "gh auth login && mkdir -p components; cargo test login -p gateway; mysql --version && mkdir -pv components",
        "sqlplus -v && go install cmd/tool@latest",
        "curl -s localhost && git checkout -b feat/AB12cd34=x9Kq2LmZx9Kq",
        "echo eu-west-1 | vercel env add REGION; curl -b theme=dark -b jar.txt example.com",
        r#"echo "$PASSWORD" | sudo -S true; echo starting now | sudo -S tee log"#,
        "docker run acme/notes@sha256:1234abcd && npx acme/notes@main",
    ] {
        assert_eq!(found("", command), [], "{command}");
    }
}

#[test]
fn a_drivers_own_address_gives_up_its_password() {
    let key = random(14);
    for address in [
        "app:§@tcp(db.example.com:3306)/shop",
        "app/§@db.example.com:1521/shop",
        "jdbc:oracle:thin:app/§@//db.example.com/shop",
        "Bash(sqlplus -s app/§@db.example.com)",
    ] {
        assert_eq!(found("", &address.replace('§', &key)), [(key.clone(), Evidence::UserInfo)], "{address}");
    }
}

#[test]
fn a_seed_phrase_is_a_secret_unless_it_is_a_sentence_or_a_test_wallets() {
    let phrase = ('a'..='l').map(|letter| format!("{letter}olt")).collect::<Vec<_>>().join(" ");
    for name in ["MNEMONIC", "WALLET_SEED_PHRASE", "SECRET_PHRASE"] {
        assert_eq!(found(name, &phrase), [(phrase.clone(), Evidence::Name)], "{name}");
    }
    for name in ["GREETING", "SEED_TABLES", "SESSION_PROMPT"] {
        assert_eq!(found(name, &phrase), [], "{name}");
    }
    for value in [
        "test ".repeat(11) + "junk",
        "put your twelve word seed phrase right here and keep them safe".into(),
        random(24),
    ] {
        assert_eq!(found("SEED", &value), [], "{value}");
    }
}

#[test]
fn a_credentials_word_does_not_condemn_a_value_of_another_kind() {
    for value in [
        "2031-05-17",
        "2031-05-17T06:12:44.120931Z",
        "17.05.2031",
        "20310517T061244Z",
        "2031-05-17-beta",
        "7.40.1",
        "v3.0.2-rc.1",
        "auth-02.eu1.example.com:8443",
        "10.20.30.40",
        "gpt-4.1-nano-2031-05-17",
        "vendor/Qwen3-235B-A22B",
        "@team/notes-server@2.0.1",
    ] {
        for name in ["ACCESS_TOKEN", "SORTING_KEY", "PASSWORD"] {
            assert_eq!(found(name, value), [], "{name}={value}");
        }
    }
    assert_eq!(found("password", "Mot de passe oublié"), []);
    assert_eq!(found("Authorization", &format!("Basic {}", STANDARD.encode("username:password"))), []);
    for (name, value) in [("LED_PIN", "17"), ("RELEASE_PIN", "20310517"), ("CERT_PIN", &random(24))] {
        assert_eq!(found(name, value), [], "{name}");
    }
    for name in ["NEXT_PUBLIC_MAPS_TOKEN", "VITE_SEARCH_API_KEY", "signature", "thoughtSignature", "nextPageToken"] {
        assert_eq!(found(name, &random(40)), [], "{name}");
    }
}

#[test]
fn base64_hides_no_credential() {
    let wrapped = |blob: String| blob.as_bytes().chunks(76).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n");
    let key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "PRIVATE KEY", random(128));
    for (blob, evidence) in [
        (STANDARD.encode(format!("ci:{}", github_token())), Evidence::Format("GitHub token")),
        (STANDARD.encode(STANDARD.encode(github_token())), Evidence::Format("GitHub token")),
        (wrapped(STANDARD.encode(&key)), Evidence::Format("private key")),
        (STANDARD.encode(format!(r#"{{"apiKey": "{}"}}"#, random(24))), Evidence::Name),
    ] {
        assert_eq!(found("SETTINGS", &blob), [(blob.clone(), evidence)]);
    }
    for (user, count) in [("kind-ci", 0), ("deployer", 1)] {
        let kubeconfig = format!("users:\n- name: {user}\n  user:\n    client-key-data: {}", STANDARD.encode(&key));
        assert_eq!(formats::find(&kubeconfig).len(), count, "{user}");
    }
    assert_eq!(found("SETTINGS", &STANDARD.encode(r#"{"theme": "dark", "apiKey": "YOUR_KEY"}"#)), []);
}

#[test]
fn a_connection_strings_password_is_found_in_any_quoting() {
    for (written, password) in [
        ("Pwd={§}", "Oak;7}}x Elm"),
        ("Password=\"§\"", "Oak\"\";7 Elm"),
        ("Password='§'", "O''ak;7"),
        ("Password = §", "Oak tree 71"),
        ("password=§", "/Oak71"),
    ] {
        for text in ["Server=db;¶;Encrypt=yes", "¶;User Id=app", "jdbc:sqlserver://db;user=app;¶;"] {
            let text = text.replace('¶', &written.replace('§', password));
            assert_eq!(found("", &text), [(password.to_owned(), Evidence::Name)], "{text}");
        }
    }
    for written in ["{dbPass}", "{0}", "${DB_PASS}", "<password>", "", "\"\""] {
        assert_eq!(found("", &format!("Server=db;Password={written};Encrypt=yes")), [], "{written}");
    }
}
