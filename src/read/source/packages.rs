//! Grouping code into packages, by the manifests above it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::files::{FileId, Sources};
use super::manifest::Manifest;
use super::select::{mentions_sdk, starts_server};

pub struct Package<'a> {
    pub manifest: Option<&'a Manifest>,
    pub files: Vec<FileId>,
    /// The file that stands for its server, if it is one.
    pub main: Option<FileId>,
    /// It is a server, or holds a part of one that another package of the repository starts.
    pub serves: bool,
}

/// The packages that use an MCP SDK, also through a sibling. The others are only parsed where they are imported.
pub fn with_sdk(sources: &Sources) -> Vec<Package<'_>> {
    let mut groups: BTreeMap<_, Vec<FileId>> = BTreeMap::new();
    for (id, file) in sources.files.iter().enumerate() {
        groups.entry((file.manifest, file.language)).or_default().push(id);
    }
    let survey = |((index, _), files): ((Option<usize>, _), Vec<FileId>)| {
        let first = |says: fn(&[u8]) -> bool| {
            files.par_iter().copied().find_first(|file| says(&sources.files[*file].input.bytes))
        };
        let manifest = index.map(|index| &sources.manifests[index]);
        let (user, is_named) = (first(mentions_sdk), manifest.is_some_and(Manifest::names_a_server));
        let uses_sdk = user.is_some() || is_named || manifest.is_some_and(|manifest| manifest.uses_sdk);
        let starter = uses_sdk.then(|| first(starts_server)).flatten();
        let main = starter.or(user.or(files.first().copied()).filter(|_| is_named));
        (index, uses_sdk, starter.is_some(), Package { manifest, files, main, serves: main.is_some() })
    };
    let surveyed: Vec<_> = groups.into_par_iter().map(survey).collect();

    let count = sources.manifests.len();
    let (mut sdk, mut starts, mut is_part) = (vec![false; count], vec![false; count], vec![false; count]);
    for (index, uses_sdk, starts_server, package) in &surveyed {
        let Some(index) = *index else { continue };
        (sdk[index], starts[index]) = (*uses_sdk, *starts_server);
        for needed in sources.needs(index).filter(|_| package.serves) {
            is_part[needed] |= sources.manifests[needed].names_mcp();
        }
    }
    let chosen = surveyed.into_iter().filter_map(|(index, uses_sdk, _, mut package)| {
        let needs_one = |of: &[bool]| index.is_some_and(|index| sources.needs(index).any(|needed| of[needed]));
        package.serves |= needs_one(&starts) || index.is_some_and(|index| is_part[index]);
        (uses_sdk || package.serves || needs_one(&sdk)).then_some(package)
    });
    chosen.collect()
}
