//! One scan, from inputs to findings.

mod sessions;

use crate::discover::Input;
use crate::model::Project;

pub fn load(inputs: Vec<Input>) -> Project {
    let (code, inputs): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|input| crate::source::wants(&input.path));
    let mut project = Project::default();
    (project.files, project.problems) = crate::source::read(code);
    for (file, problem) in inputs.iter().map(crate::read::file) {
        project.files.extend(file);
        project.problems.extend(problem);
    }
    project.files.sort_by(|a, b| a.path().cmp(b.path()));
    sessions::group(&mut project);
    project
}
