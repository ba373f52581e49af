//! Launchers that fetch a package, and where each takes it from.

use super::options::{Options, after};
use super::{Ecosystem, Package, Program, container};
use crate::support::syntax::Text;
use crate::support::words::listed;

struct Launcher {
    /// Programs, each with its subcommand.
    spellings: &'static [(&'static str, &'static str)],
    ecosystem: Ecosystem,
    takes_value: fn(&str) -> bool,
    /// Flags that name the package, so that the first positional is only a command in it.
    package_flags: &'static str,
    positional_is_package: fn(&str) -> bool,
}

const NPX_SWITCHES: &str = "-y --yes --no --no-install -q --quiet -s --silent --offline --prefer-offline \
    --prefer-online --ignore-scripts --legacy-peer-deps --force --strict-ssl --ignore-existing --no-update-notifier";
const NODE_VALUES: &str = "-p --package --allow-build --reporter --cwd --env-file --registry --minimum-release-age --ca \
    --cafile -C --dir";
const DENO_VALUES: &str = "-c --config --cert --conditions --ext --import-map --location --preload --require --seed \
    --minimum-dependency-age";
const UV_VALUES: &str = "--from -w --with --with-editable --with-requirements -c --constraints -b --build-constraints \
    --overrides --env-file -p --python --python-platform --index --default-index -i --index-url --extra-index-url -f \
    --find-links --index-strategy --keyring-provider -P --resolution --prerelease --fork-strategy --exclude-newer \
    --link-mode -C --config-setting --cache-dir --color --allow-insecure-host --directory --project --config-file \
    --torch-backend --extra --no-extra --group --no-group --only-group --python-preference";
const PIPX_VALUES: &str =
    "--spec --with --python --python-args --pip-args -i --index-url --fetch-python --cooldown --backend";
const GO_VALUES: &str = "-C -exec -tags -ldflags -gcflags -mod -modfile -overlay -p";
const DOTNET_VALUES: &str = "--source --add-source --configfile --framework -a --arch -v --verbosity --version";
const REGISTRY_FLAGS: &str =
    "--registry --index --default-index -i --index-url --extra-index-url --find-links --source --add-source";

fn uv_takes_value(flag: &str) -> bool {
    listed(UV_VALUES, flag) || flag.ends_with("-package")
}

fn is_remote(word: &str) -> bool {
    ["npm:", "jsr:", "http://", "https://"].iter().any(|prefix| word.starts_with(prefix))
}

const NPX: Launcher = Launcher {
    spellings: &[("npx", ""), ("npm", "exec"), ("npm", "x")],
    ecosystem: Ecosystem::Npm,
    takes_value: |flag| !listed(NPX_SWITCHES, flag),
    package_flags: "-p --package",
    positional_is_package: |_| true,
};

const LAUNCHERS: &[Launcher] = &[
    NPX,
    Launcher {
        spellings: &[("pnpm", "dlx"), ("pnpx", ""), ("yarn", "dlx"), ("bunx", ""), ("bun", "x")],
        takes_value: |flag| listed(NODE_VALUES, flag),
        ..NPX
    },
    Launcher {
        spellings: &[("deno", "run"), ("deno", "x")],
        takes_value: |flag| listed(DENO_VALUES, flag),
        positional_is_package: is_remote,
        ..NPX
    },
    Launcher {
        spellings: &[("uvx", ""), ("uv", "tool run")],
        ecosystem: Ecosystem::PyPi,
        takes_value: uv_takes_value,
        package_flags: "--from",
        ..NPX
    },
    Launcher {
        spellings: &[("uv", "run")],
        ecosystem: Ecosystem::PyPi,
        takes_value: uv_takes_value,
        package_flags: "",
        positional_is_package: is_remote,
    },
    Launcher {
        spellings: &[("pipx", "run")],
        ecosystem: Ecosystem::PyPi,
        takes_value: |flag| listed(PIPX_VALUES, flag),
        package_flags: "--spec",
        ..NPX
    },
    Launcher {
        spellings: &[("go", "run")],
        ecosystem: Ecosystem::Go,
        takes_value: |flag| listed(GO_VALUES, flag),
        package_flags: "",
        positional_is_package: |word| word.contains('@'),
    },
    Launcher {
        spellings: &[("dnx", ""), ("dotnet", "dnx"), ("dotnet", "tool exec")],
        ecosystem: Ecosystem::NuGet,
        takes_value: |flag| listed(DOTNET_VALUES, flag),
        package_flags: "",
        ..NPX
    },
];

pub fn read(name: String, word: &Text, arguments: &[Text]) -> Program {
    let (packages, registries) = (Vec::new(), Vec::new());
    let mut program = Program {
        name,
        word: word.clone(),
        arguments: arguments.to_vec(),
        packages,
        registries,
        container: None,
        call: None,
    };
    if listed("docker podman nerdctl finch", &program.name) {
        container::read(&mut program, arguments);
        return program;
    }
    for launcher in LAUNCHERS {
        let spellings = launcher.spellings.iter().filter(|(name, _)| *name == program.name);
        if let Some(options) = spellings.clone().find_map(|(_, subcommand)| launcher.options(subcommand, arguments)) {
            launcher.fill(&mut program, &options);
            break;
        }
    }
    program
}

impl Launcher {
    /// Flags may stand before the subcommand and after it.
    fn options<'a>(&self, subcommand: &str, arguments: &'a [Text]) -> Option<Options<'a>> {
        let global = Options::read(arguments, self.takes_value);
        if subcommand.is_empty() {
            return Some(global);
        }
        let own = Options::read(after(global.rest, subcommand)?, self.takes_value);
        Some(Options { flags: [global.flags, own.flags].concat(), rest: own.rest })
    }

    fn fill(&self, program: &mut Program, options: &Options) {
        let mut specs: Vec<Text> = options.named(self.package_flags).map(|flag| flag.value.clone()).collect();
        let mut positional = options.rest.first().map(Text::trimmed).filter(|word| (self.positional_is_package)(word));
        program.arguments = options.rest[usize::from(positional.is_some())..].to_vec();
        program.call = match (program.name.as_str(), options.named("-c --call --shell-mode").next()) {
            ("npx" | "npm", Some(flag)) => Some(flag.value.clone()),
            ("pnpm" | "pnpx", Some(_)) => positional.take_if(|_| !specs.is_empty()),
            _ => None,
        };
        if specs.is_empty() {
            specs.extend(positional);
        }
        if self.ecosystem == Ecosystem::PyPi {
            specs.extend(options.named("--with -w").map(|flag| flag.value.clone()));
        }
        let offline = options.named("--no --no-install --offline").next().is_some();
        let prefers_installed = listed("npx npm bunx bun", &program.name);
        let packages = specs.iter().filter(|spec| !spec.is_empty()).map(|spec| Package::parse(self.ecosystem, spec));
        program.packages = packages.map(|package| Package { offline, prefers_installed, ..package }).collect();
        // `dnx` reads its own flags after the package too.
        let trailing = Options::read(&program.arguments, self.takes_value);
        let version = options.named("--version").chain(trailing.named("--version")).next();
        if let ([package], Some(flag), Ecosystem::NuGet) = (&mut program.packages[..], version, self.ecosystem) {
            let spec = Text::standing_for(&format!("{}@{}", package.name, flag.value), &package.spec.place());
            *package = Package { spec: package.spec.clone(), ..Package::parse(self.ecosystem, &spec) };
        }
        let own = trailing.named(REGISTRY_FLAGS).filter(|_| self.ecosystem == Ecosystem::NuGet);
        let scoped = options.flags.iter().filter(|flag| flag.name.ends_with(":registry"));
        program.registries = options.named(REGISTRY_FLAGS).chain(scoped).chain(own).cloned().collect();
    }
}
