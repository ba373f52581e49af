//! What each gap does to the verdict. Nothing else decides that.

use std::collections::HashSet;

use crate::model::Project;
use crate::support::gap::{Cause, Gap};
use crate::support::problem::Problem;

/// A gap in anything live fails the change that adds it, edits it or makes it live. Without a base, all is new.
pub fn judge(project: &Project, base: Option<&Project>) -> Vec<Problem> {
    let before = base.iter().flat_map(|base| &base.gaps);
    let old: HashSet<_> = before.clone().map(|gap| (gap.cause, gap.version, gap.live)).collect();
    let live_paths: HashSet<&str> = project.gaps.iter().filter(|gap| gap.live).map(|gap| &*gap.path).collect();
    let judge = |gap: &Gap| {
        // A capture that a change breaks no longer shows that it is one.
        let was_capture =
            || base.and_then(|base| base.file(&gap.path)).is_some_and(|file| !file.sample && !file.captures.is_empty());
        let live = gap.live
            || gap.cause != Cause::StrayBytes
                && project.file(&gap.path).is_none_or(|file| file.captures.is_empty())
                && was_capture();
        let is_old = gap.version.is_some()
            && (old.contains(&(gap.cause, gap.version, true)) || old.contains(&(gap.cause, gap.version, live)));
        let fails = match gap.cause {
            Cause::StrayBytes | Cause::NotSupplied => false,
            Cause::StraySubmodule if base.is_none() => false,
            _ => live && !is_old,
        };
        let is_other_code = !live && is_old && matches!(gap.cause, Cause::Submodule | Cause::StraySubmodule);
        let is_said_of_live_use = !gap.live && gap.cause == Cause::Syntax && live_paths.contains(&*gap.path);
        let message =
            if is_old && live && !fails { format!("{} (as in the base)", gap.message) } else { gap.message.clone() };
        let problem =
            Problem { path: gap.path.clone(), position: gap.position, message, fatal: fails, cause: Some(gap.cause) };
        (!is_other_code && !is_said_of_live_use).then_some(problem)
    };
    let unfetched =
        before.filter(|gap| gap.cause == Cause::NotFetched && project.file(&gap.path).is_some()).map(|gap| Problem {
            cause: Some(gap.cause),
            ..Problem::warning(
                &gap.path,
                "the base's version is not in this clone, so all that is in the file counts as new",
            )
        });
    project.gaps.iter().filter_map(judge).chain(unfetched).collect()
}
